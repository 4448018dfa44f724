// Numbers that stay on the device.
#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("a Scalar is a value with its own arithmetic", "[scalar]") {
  using T = TestType;
  const T x = number<T>(-1.5, 2);
  Scalar<T> s = x;
  const Scalar<T> copy = s;
  CHECK(Scalar<T>().value() == T(0));
  CHECK(T(s) == x);
  CHECK((s == x));
  CHECK(same(-s, -x));
  CHECK(same(2 * s + copy, x * T(3)));
  CHECK(same(1 - s * s, T(1) - x * x));
  CHECK(close(3 / s, T(3) / x));
  CHECK(close(abs(s), std::abs(x)));
  CHECK(close(exp(s), std::exp(x)));
  STATIC_REQUIRE(std::same_as<decltype(abs(s)), Scalar<Real<T>>>);

  s += 1;
  s *= copy;
  s /= 2;
  CHECK(same(s, (x + T(1)) * x / T(2)));
  s = 7;
  CHECK(same(s, 7));
  CHECK(same(copy, x));
}

CAYLEY_TEST_ALL("a Scalar has a value for each page", "[scalar]") {
  using T = TestType;
  const auto values = whole<T>({1, 1, 5}, 1);
  const auto a = whole<T>({3, 4, 5}, 2);
  Scalar<T> s = values;
  CHECK(s.pages() == 5);
  CHECK(s.to_host() == values.to_host(Layout::col_major));
  CHECK(same(Matrix<T>(s), values));
  CHECK(same(s + Scalar<T>(2), host(values) + 2));

  const Reference spread = broadcast(host(values), a.shape());
  CHECK(same(broadcast(s, a.shape()), spread));
  CHECK(same(s * a, hadamard(spread, host(a))));
  CHECK(same(a.page(0) - s, host(a).page(0) - spread));
  s = 1;
  CHECK(s.pages() == 1);
}

TEST_CASE("a Scalar converts, compares and swaps", "[scalar]") {
  const Mat a{{0.5, 0}, {0, -0.5}};
  const double magnitude = abs(det(a));
  CHECK(magnitude == 0.25);
  CHECK((det(a) < 0));
  CHECK((max(det(a), trace(a)) == 0));

  Scalar<double> one = 1;
  Scalar<double> two = 2;
  swap(one, two);
  CHECK(one.value() == 2);
  CHECK(two.value() == 1);
}

TEST_CASE("a Scalar joins matrices of another type", "[scalar]") {
  const Matrix<Complex> z{{Complex(0, 3), 4}};
  CHECK(close(z / norm(z), {{Complex(0, 0.6), 0.8}}));
  const Matrix<float> single = Scalar<double>(0.5) * Matrix<float>{{2, 4}};
  CHECK(same(single, {{1, 2}}));
}

TEST_CASE("a Scalar refuses to lose values", "[scalar][errors]") {
  const Scalar<double> three_pages = sum(Mat::ones({2, 2, 3}));
  CHECK_REFUSED(three_pages.value(), ShapeError, "value", "3");
  CHECK_REFUSED(Scalar<double>(Mat::ones({2, 3})), ShapeError, "Scalar", "2x3");
  CHECK_REFUSED(three_pages * Mat::ones({2, 2, 4}), ShapeError, "operator*", "3", "2x2x4");
}

CAYLEY_TEST_REAL("a comparison of Scalars is a bool on the host, and has a verdict for each page", "[scalar]") {
  const Scalar<TestType> s = 2;
  bool all = s > 1 && s <= s && 3 != s && !(s == 1);
  all &= s < Scalar<double>(2.5);
  CHECK(all);
  auto verdict = s > 1;
  verdict = verdict && s > 5;
  CHECK_FALSE(verdict);
  CHECK(same((s > 1) * Matrix<TestType>{{3, 4}}, {{3, 4}}));
  CHECK((isnan(sqrt(-s)) && isinf(s / 0) && isfinite(s)));

  const Scalar<TestType> pages = Matrix<TestType>::from_host({1, 2, 3}, {1, 1, 3}, Layout::col_major);
  CHECK((pages >= s).to_host() == std::vector{false, true, true});
  CHECK_REFUSED(static_cast<bool>(pages >= s), ShapeError, "1x1x3");
}

TEST_CASE("a Scalar changes precision, and becomes complex, without waiting", "[scalar]") {
  const Scalar<double> exact = whole<double>({1, 1, 3}, 1);
  Scalar<float> single = exact;
  Scalar<Complex> z = single;
  record([&] {
    single += exact;
    z = single;
  }).run();
  CHECK(same(z, 2 * host(exact)));
  STATIC_REQUIRE(!std::is_constructible_v<Scalar<double>, Scalar<Complex>>);
}

CAYLEY_TEST_COMPLEX("a complex number on the host takes a Scalar", "[scalar]") {
  const Matrix<TestType> a{{TestType(0, 2)}};
  Complex z = 1;
  z += trace(a);
  z *= trace(a);
  z -= trace(a);
  z /= trace(a);
  CHECK(z == Complex(0, 2));
}

}  // namespace cayley::test
