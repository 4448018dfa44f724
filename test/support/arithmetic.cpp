// A Reference's element functions, products and reductions.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "support/eigen_pages.hpp"

namespace cayley::test {

namespace {

bool is_real(const Reference& a) {
  return std::ranges::all_of(a.values(), [](Complex x) { return x.imag() == 0; });
}

using Line = Eigen::Map<const Eigen::VectorXcd, Eigen::Unaligned, Eigen::InnerStride<>>;

/// `function` of each line of entries that a reduction along `axis` combines.
Reference reduce(const Reference& a, std::optional<Axis> axis, const std::function<Complex(const Line&)>& function) {
  const Index page_size = a.rows() * a.cols();
  const auto along = [&](const Shape& result, Index length, Index stride) {
    return Reference::generate(result, [&](Index i, Index j, Index k) {
      const Index start = length == 0 ? 0 : i + j * a.rows() + k * page_size;
      return function(Line(a.values().data() + start, length, Eigen::InnerStride<>(stride)));
    });
  };
  if (!axis) return along({1, 1, a.pages()}, page_size, 1);
  if (axis == Axis::each_column) return along({1, a.cols(), a.pages()}, a.rows(), 1);
  if (axis == Axis::each_row) return along({a.rows(), 1, a.pages()}, a.cols(), a.rows());
  return along({a.rows(), a.cols()}, a.pages(), page_size);
}

}  // namespace

Reference each(const Reference& a, const std::function<Complex(Complex)>& function) {
  Reference result = a;
  for (Complex& value : result.values()) value = function(value);
  return result;
}

Reference each(const Reference& a, const Reference& b, const std::function<Complex(Complex, Complex)>& function) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) throw std::logic_error("the references differ in shape");
  return Reference::generate({a.rows(), a.cols(), paired_pages(a, b)},
                             [&](Index i, Index j, Index k) { return function(a(i, j, k), b(i, j, k)); });
}

Reference operator+(const Reference& a, const Reference& b) { return each(a, b, std::plus<>()); }
Reference operator-(const Reference& a, const Reference& b) { return each(a, b, std::minus<>()); }
Reference hadamard(const Reference& a, const Reference& b) { return each(a, b, std::multiplies<>()); }
Reference operator-(const Reference& a) { return each(a, std::negate<>()); }
Reference operator+(const Reference& a, Complex number) { return a + Reference::constant(a.shape(), number); }
Reference operator-(Complex number, const Reference& a) { return -a + number; }
Reference operator*(Complex number, const Reference& a) { return hadamard(Reference::constant(a.shape(), number), a); }
Reference square(const Reference& a) { return hadamard(a, a); }

Reference conj(const Reference& a) {
  return each(a, [](Complex x) { return std::conj(x); });
}

Reference abs(const Reference& a) {
  return each(a, [](Complex x) { return std::abs(x); });
}

Reference sigmoid(const Reference& a) {
  return each(a, [](Complex x) { return 1.0 / (1.0 + std::exp(-x)); });
}

Reference operator*(const Reference& a, const Reference& b) {
  if (a.cols() != b.rows()) throw std::logic_error("the references cannot be multiplied");
  const bool both_real = is_real(a) && is_real(b);  // A quarter of the work.
  return by_page({a.rows(), b.cols(), paired_pages(a, b)}, [&](Index k) -> Eigen::MatrixXcd {
    if (!both_real) return eigen_page(a, k) * eigen_page(b, k);
    const Eigen::MatrixXd left = eigen_page(a, k).real();
    const Eigen::MatrixXd right = eigen_page(b, k).real();
    return Eigen::MatrixXd(left * right).cast<Complex>();
  });
}

Reference sum(const Reference& a, std::optional<Axis> axis) {
  return reduce(a, axis, [](const Line& line) { return line.sum(); });
}

Reference mean(const Reference& a, std::optional<Axis> axis) {
  return reduce(a, axis, [](const Line& line) { return line.sum() / static_cast<double>(line.size()); });
}

Reference min(const Reference& a, std::optional<Axis> axis) {
  return reduce(a, axis, [](const Line& line) { return line.real().minCoeff<Eigen::PropagateNaN>(); });
}

Reference argmin(const Reference& a, std::optional<Axis> axis) {
  return reduce(a, axis, [](const Line& line) {
    Index first = 0;
    line.real().minCoeff(&first);
    return static_cast<double>(first);
  });
}

Reference max(const Reference& a, std::optional<Axis> axis) { return -min(-a, axis); }
Reference argmax(const Reference& a, std::optional<Axis> axis) { return argmin(-a, axis); }

Reference norm(const Reference& a, Norm kind) {
  if (kind != Norm::frobenius) return max(sum(abs(a), kind == Norm::one ? Axis::each_column : Axis::each_row));
  return reduce(a, {}, [](const Line& line) { return line.norm(); });
}

double largest(const Reference& a) {
  double result = 0;
  for (const Complex value : a.values()) {
    const double magnitude = std::abs(value);
    if (std::isnan(magnitude)) return magnitude;
    result = std::max(result, magnitude);
  }
  return result;
}

}  // namespace cayley::test
