// A user's program: a product, an inverse, a fused formula, a file and an error.
#include <cayley/cayley.hpp>

#include <iostream>
#include <limits>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

namespace {

bool matches(const char* name, const Mat& result, const Mat& expected) {
  std::cout << name << " on " << result.device().name() << ":\n" << result << '\n';
  return norm(result - expected) < 1e-12;
}

Mat through_file(const Mat& a) {
  cy::save("app.npy", a);
  return cy::load<double>("app.npy");
}

bool refuses_nan() {
  try {
    std::cout << inverse(Mat{{1, 2}, {3, std::numeric_limits<double>::quiet_NaN()}}) << '\n';
    return false;
  } catch (const cy::NumericalError& error) {
    return std::string_view(error.what()).find("not finite") != std::string_view::npos;
  }
}

}  // namespace

int main() {
  const Mat a{{1, 2}, {3, 4}};
  const Mat b{{0, -1}, {5, 2}};
  const auto formula = [](auto x, auto y) { return select(y > 0, x * y + 1, sqrt(x * x * 9)); };

  const bool is_right = matches("product", a * b, {{10, 3}, {20, 5}}) &&
                        matches("inverse", inverse(a), {{-2, 1}, {1.5, -0.5}}) &&
                        matches("formula", cy::map(formula, a, b), {{3, 6}, {16, 9}}) &&
                        matches("file", through_file(a), a) && refuses_nan();
  return is_right ? 0 : 1;
}
