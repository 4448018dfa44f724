// What formulas cost to compile, and how large they may be.
#include "support/suite.hpp"

namespace cayley::test {

namespace {

std::uint64_t kernels_loaded() { return kernel_stats().compiled + kernel_stats().read_from_disk; }

}  // namespace

TEST_CASE("changing a number or a matrix never recompiles", "[fusion]") {
  const auto formula = [](const auto& x, double p, double q) { return q - square(p * hadamard(x, x + q) + p); };
  const auto check = [&](double p, double q, unsigned seed) {
    const Mat a = whole<double>({33, 17}, seed);
    CHECK(same(formula(a, p, q), formula(host(a), p, q)));
  };
  const std::uint64_t at_start = kernels_loaded();
  check(3, 5, 0);
  const std::uint64_t warm = kernels_loaded();
  CHECK(warm - at_start == (current_device().is_gpu() ? 1 : 0));
  for (const double p : {0.0, 1.0, -1.0, 2.0, 0.5}) {
    for (const double q : {0.0, 1.0, 2.0}) check(p, q, 1);
  }
  CHECK(kernels_loaded() == warm);
}

CAYLEY_TEST_ALL("single operations compile nothing", "[fusion]") {
  const auto a = whole<TestType>({33, 17}, 1);
  const std::uint64_t before = kernels_loaded();
  Matrix<TestType> b = sigmoid(a);
  b = log(b);
  b = add_bias(b, Edge::top);
  b = zero_bias(b);
  b = vconcat(a, b);
  b = transpose(b);
  b = 2 * b * transpose(b);
  b = b + b;
  // geam would multiply a complex operand by 1 + 0i, so such a sum with a transpose is a formula.
  b = ComplexElement<TestType> ? adjoint(b) : b - transpose(b);
  b = sum(b, Axis::each_row);
  CHECK(kernels_loaded() == before);
}

TEST_CASE("a large sum of floats is right and compiles nothing, on both routes", "[fusion]") {
  const Reference a = whole({1031, 1021}, 1, Field::real);
  const Reference b = whole({1031, 1021}, 2, Field::real);
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    const Matrix<float> x = upload<float>(a);
    const View<float> y = embedded<float>(b);
    const std::uint64_t before = kernels_loaded();
    const Matrix<float> twice = x + x;
    y = 2 * x - 0.5 * y;
    CHECK(kernels_loaded() == before);
    CHECK(same(twice, 2 * a));
    CHECK(same(y, 2 * a - 0.5 * b));
  }
}

TEST_CASE("a shared part is computed once, or this would take 2^60 steps", "[fusion]") {
  const Mat a = whole<double>({5, 3}, 1);
  const auto doubled = [](auto x) {
    for (int i = 0; i < 60; ++i) x = x + x;
    return x;
  };
  CHECK(same(map(doubled, a), 0x1p60 * host(a)));
}

TEST_CASE("a formula of more matrices than one kernel takes is right", "[fusion]") {
  Expr<double> total = Mat::zeros({9, 5});
  Reference expected = host(total);
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Mat term = whole<double>({9, 5}, seed);
    total = square(term) - total;
    expected = square(host(term)) - expected;
  }
  CHECK(same(total, expected));
}

TEST_CASE("a sum of 100000 terms is right, and compiles few kernels", "[fusion]") {
  constexpr int terms = 100'000;
  const Mat a = whole<double>({7, 3}, 1);
  Expr<double> total = a;
  for (int k = 2; k <= terms; ++k) total = total + k * a;
  const std::uint64_t before = kernels_loaded();
  CHECK(same(total, (terms * (terms + 1.0) / 2) * host(a)));
  CHECK(kernels_loaded() - before < 10);
}

TEST_CASE("a long chain of products does not overflow the stack", "[fusion][large]") {
  const Mat rotation{{0, -1}, {1, 0}};
  Expr<double> power = rotation;
  for (int k = 1; k < 100'001; ++k) power = power * rotation;
  CHECK(same(power, rotation));
}

TEST_CASE("a formula past the limits is refused", "[fusion][errors][large]") {
  const Mat a = Mat::ones({2, 2});
  const auto chain = [&](int length, int start) {
    Expr<double> e = a + start;
    for (int i = 0; i < length; ++i) e = e + a;
    return e;
  };
  CHECK_REFUSED(chain(1'000'001, 0), ShapeError, "operator+", "1000000");

  Expr<double> wide = a;
  for (int start = 1; start <= 5; ++start) wide = hadamard(wide, chain(850'000, start));
  Mat destination = a;
  CHECK_REFUSED(destination = wide, ShapeError, "4000000");
  CHECK(same(destination, a));
}

}  // namespace cayley::test
