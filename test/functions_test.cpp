// Element functions, against <cmath> and <complex> in long double.
#include <cmath>
#include <numbers>

#include "support/suite.hpp"

namespace cayley::test {

namespace {

template <class T>
using Wide = std::conditional_t<ComplexElement<T>, std::complex<long double>, long double>;

template <class T>
Wide<T> widened(Complex x) {
  if constexpr (ComplexElement<T>) {
    return x;
  } else {
    return x.real();
  }
}

/// Each entry is right to a few units in its last place, or in that of the smallest normal number.
template <class T>
Verdict matches(const Values& got, const Matrix<T>& a, const Matrix<T>& b,
                const std::function<Wide<T>(Wide<T>, Wide<T>)>& function) {
  const Reference expected = each(host(a), host(b), [&](Complex x, Complex y) {
    return Complex(static_cast<T>(function(widened<T>(x), widened<T>(y))));
  });
  return within(got, expected, abs(expected) + std::numeric_limits<Real<T>>::min(), ComplexElement<T> ? 16 : 8);
}

template <class T>
Reference edge_values() {
  using Limits = std::numeric_limits<T>;
  const Reference positive{{0, Limits::denorm_min(), Limits::min(), 1e-20, 1e-5, 0.5, 1, 1.5, 2, 2.5, 3, 40, 89, 711,
                            1e10, Limits::max(), infinite, not_a_number}};
  return hconcat(positive, -positive);
}

/// Ordinary values, followed by the edge values if T is real.
template <class T>
Matrix<T> arguments() {
  const Reference ordinary = gaussian({1, 500}, 1, field_of<T>);
  if constexpr (ComplexElement<T>) {
    return upload<T>(ordinary);
  } else {
    return upload<T>(hconcat(ordinary, edge_values<T>()));
  }
}

}  // namespace

/// Cayley's `formula` of the matrices a and b agrees with `reference` of their entries x and y.
#define CHECK_FUNCTION(formula, reference)                                                                          \
  CHECK(matches<TestType>(formula, a, b, []([[maybe_unused]] Wide<TestType> x, [[maybe_unused]] Wide<TestType> y) { \
    return Wide<TestType>(reference);                                                                               \
  }))

CAYLEY_TEST_ALL("functions of one entry", "[functions]") {
  const auto a = arguments<TestType>();
  const auto& b = a;
  CHECK_FUNCTION(-a, -x);
  CHECK_FUNCTION(abs(a), std::abs(x));
  CHECK_FUNCTION(real(a), std::real(x));
  CHECK_FUNCTION(imag(a), std::imag(x));
  CHECK_FUNCTION(square(a), x * x);
  CHECK_FUNCTION(sqrt(a), std::sqrt(x));
  CHECK_FUNCTION(exp(a), std::exp(x));
  CHECK_FUNCTION(log(a), std::log(x));
  CHECK_FUNCTION(sin(a), std::sin(x));
  CHECK_FUNCTION(cos(a), std::cos(x));
  CHECK_FUNCTION(tan(a), std::tan(x));
  CHECK_FUNCTION(sinh(a), std::sinh(x));
  CHECK_FUNCTION(cosh(a), std::cosh(x));
  CHECK_FUNCTION(tanh(a), std::tanh(x));
  CHECK_FUNCTION(sigmoid(a), 1.0L / (1.0L + std::exp(-x)));
  CHECK_FUNCTION(sigmoid_gradient(a), 0.25L / std::cosh(x / 2.0L) / std::cosh(x / 2.0L));
  CHECK(same(conj(a), conj(host(a))));
}

CAYLEY_TEST_REAL("functions of one real entry", "[functions]") {
  const auto a = arguments<TestType>();
  const auto& b = a;
  CHECK_FUNCTION(arg(a), std::atan2(0.0L, x));
  CHECK_FUNCTION(expm1(a), std::expm1(x));
  CHECK_FUNCTION(log1p(a), std::log1p(x));
  CHECK_FUNCTION(log2(a), std::log2(x));
  CHECK_FUNCTION(log10(a), std::log10(x));
  CHECK_FUNCTION(isnan(a), std::isnan(x));
  CHECK_FUNCTION(asin(a), std::asin(x));
  CHECK_FUNCTION(acos(a), std::acos(x));
  CHECK_FUNCTION(atan(a), std::atan(x));
  CHECK_FUNCTION(erf(a), std::erf(x));
  CHECK_FUNCTION(floor(a), std::floor(x));
  CHECK_FUNCTION(ceil(a), std::ceil(x));
  CHECK_FUNCTION(round(a), std::round(x));
  CHECK(std::signbit((-Matrix<TestType>{{0}}).at(0, 0)));
}

CAYLEY_TEST_REAL("functions of two real entries, on every pair of edge values", "[functions]") {
  const auto values = upload<TestType>(hconcat(edge_values<TestType>(), gaussian({1, 20}, 1, Field::real)));
  const Matrix<TestType> a = broadcast(values, {values.cols(), values.cols()});
  const Matrix<TestType> b = transpose(a);
  CHECK_FUNCTION(a + b, x + y);
  CHECK_FUNCTION(a - b, x - y);
  CHECK_FUNCTION(hadamard(a, b), x * y);
  CHECK_FUNCTION(quotient(a, b), x / y);
  CHECK_FUNCTION(pow(a, b), std::pow(x, y));
  for (const long double y : {0.5, 1.0, 2.0, 3.0, -0.5, -1.0, -2.0, -3.0}) {
    CAPTURE(y);
    CHECK(matches<TestType>(pow(a, y), a, b, [&](long double x, long double) { return std::pow(x, y); }));
  }
  CHECK_FALSE(std::signbit(pow(-Matrix<TestType>{{0}}, 0.5).at(0, 0)));
  CHECK_FUNCTION(pow(2, a), std::exp2(x));
  CHECK_FUNCTION(1 / a, 1 / x);
  CHECK_FUNCTION(atan2(a, b), std::atan2(x, y));
  CHECK_FUNCTION(hypot(a, b), std::hypot(x, y));
  CHECK_FUNCTION(fmin(a, b), std::fmin(x, y));
  CHECK_FUNCTION(fmax(a, b), std::fmax(x, y));
  CHECK_FUNCTION(min(a, b), std::isunordered(x, y) ? not_a_number : std::fmin(x, y));
  CHECK_FUNCTION(max(a, b), std::isunordered(x, y) ? not_a_number : std::fmax(x, y));
  CHECK_FUNCTION(select(a, b, 7), x != 0 ? y : 7);
}

CAYLEY_TEST_REAL("a power that the type can hold is exact", "[functions]") {
  const Matrix<TestType> a = broadcast(Matrix<TestType>{{-10, -7, -3, -2, -0.5, 0, 0.25, 1, 3, 5, 10}}, {9, 11});
  const Matrix<TestType> b = broadcast(transpose(Matrix<TestType>{{0, 1, 2, 3, 4, 5, 6, 7, 8}}), a.shape());
  CHECK(same(pow(a, b), each(host(a), host(b), [](Complex x, Complex y) { return std::pow(x.real(), y.real()); })));
  CHECK(same(pow(Matrix<TestType>{{16, 81, 10'000}}, 0.75), {{8, 27, 1000}}));
}

CAYLEY_TEST_COMPLEX("functions of complex entries", "[functions]") {
  const auto a = arguments<TestType>();
  const auto b = upload<TestType>(0.5 * gaussian(a.shape(), 2, Field::complex));
  CHECK_FUNCTION(arg(a), std::arg(x));
  CHECK_FUNCTION(expm1(a), std::exp(x) - 1.0L);
  CHECK_FUNCTION(log1p(a), std::log(1.0L + x));
  CHECK_FUNCTION(hadamard(a, b), x * y);
  CHECK_FUNCTION(quotient(a, b), x / y);
  CHECK_FUNCTION(pow(a, b), std::pow(x, y));
  CHECK_FUNCTION(pow(a, 2), x * x);
  CHECK_FUNCTION(pow(a, -0.5), std::pow(x, -0.5L));
}

CAYLEY_TEST_COMPLEX("each part of a complex tanh is accurate at every scale, and beside the poles", "[functions]") {
  for (const double re : {0.0, 1e-30, -1e-7, 0.01, -0.7, 3.0, 9.9, -10.1, 18.9, 19.1, -30.0}) {
    for (const double im : {1e-9, -0.5, std::numbers::pi / 2, 3.0, -1e4}) {
      CAPTURE(re, im);
      const auto a = upload<TestType>({{Complex(re, im)}});
      const Reference expected = each(host(a), [](Complex z) { return std::tanh(z); });
      CHECK(close_each(real(tanh(a)), each(expected, [](Complex z) { return z.real(); }), 8));
      CHECK(close_each(imag(tanh(a)), each(expected, [](Complex z) { return z.imag(); }), 8));
    }
  }
}

CAYLEY_TEST_COMPLEX("complex functions on their cuts and at the ends of the range", "[functions]") {
  using Limits = std::numeric_limits<Real<TestType>>;
  const double huge = Limits::max() / 8;
  const double tiny = Limits::min() * 8;
  const auto a = upload<TestType>({{Complex(-4, 0.0), Complex(-4, -0.0), Complex(3 * huge, 4 * huge),
                                    Complex(-3 * tiny, 4 * tiny), Complex(1, 1e-10), Complex(0, -2)}});
  const Matrix<TestType> b = conj(a);
  CHECK_FUNCTION(abs(a), std::abs(x));
  CHECK_FUNCTION(arg(a), std::arg(x));
  CHECK_FUNCTION(sqrt(a), std::sqrt(x));
  CHECK_FUNCTION(log(a), std::log(x));
  CHECK_FUNCTION(quotient(a, b), x / y);

  const auto far = upload<TestType>({{Complex(1000, 1), Complex(-1000, 1)}});
  CHECK(close(tanh(far), {{1, -1}}));
  CHECK(close(sigmoid(far), {{1, 0}}));
  CHECK(same(sigmoid_gradient(far), {{0, 0}}));
  const auto small = upload<TestType>({{Complex(1e-20, -2e-20)}});
  CHECK(close(expm1(small), small));
  CHECK(close(log1p(small), small));
  const Matrix<TestType> zeros{{0, 0}};
  CHECK(same(sqrt(zeros), zeros));
  CHECK(same(log(zeros), {{-infinite, -infinite}}));
  CHECK(same(pow(zeros, Matrix<TestType>{{0, 2}}), {{1, 0}}));
}

CAYLEY_TEST_COMPLEX("abs is right at every exponent", "[functions]") {
  using Limits = std::numeric_limits<Real<TestType>>;
  std::vector<TestType> values;
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent; ++exponent) {
    for (const double slope : {0.0, 1e-9, 1e-3, 0.7, 1.3})
      values.push_back(number<TestType>(std::ldexp(-1.1, exponent), std::ldexp(slope, exponent)));
  }
  const auto a = Matrix<TestType>::from_host(values, {1, std::ssize(values)}, Layout::col_major);
  const Matrix<TestType>& b = a;
  CHECK_FUNCTION(abs(a), std::abs(x));
}

TEST_CASE("the sigmoid neither overflows nor cancels", "[functions]") {
  const Matrix<float> saturated = sigmoid(Matrix<float>{{89, 3212.5F, -1662.7F}});
  CHECK(same(saturated, {{1, 1, 0}}));
  CHECK(close(sigmoid_gradient(Scalar<double>(40)), 4.248354255291589e-18));
}

CAYLEY_TEST_REAL("cast converts each entry", "[functions]") {
  const auto a = gaussian<TestType>({5, 3, 2}, 1);
  CHECK(same(cast<double>(a), a));
  CHECK(same(cast<float>(a), upload<float>(host(a))));
  CHECK(same(cast<Complex>(a), a));
  CHECK(same(cast<TestType>(argmax(a, Axis::each_row)), argmax(host(a), Axis::each_row)));
  const auto z = gaussian<std::complex<TestType>>({5, 3}, 2);
  CHECK(same(cast<std::complex<float>>(z), upload<std::complex<float>>(host(z))));
}

}  // namespace cayley::test
