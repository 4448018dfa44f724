// A user's own function of each entry.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("map takes matrices, views, expressions, Scalars and numbers", "[map]") {
  using T = TestType;
  const auto a = whole<T>({37, 5, 3}, 1);
  const auto b = whole<T>({6, 38}, 2);
  const Scalar<T> s = whole<T>({1, 1, 3}, 3);
  int calls = 0;
  const Matrix<T> result = map(
      [&](auto x, auto y, auto z, auto n) {
        ++calls;
        for (int i = 0; i < 3; ++i) x += y * z;
        return x / 4 - n;
      },
      a, transpose(b.block(1, 1, 5, 37)), s, 7);
  const Reference products = hadamard(transpose(host(b).block(1, 1, 5, 37)), broadcast(host(s), a.shape()));
  CHECK(same(result, 0.25 * (host(a) + 3 * products) + -7));
  CHECK(calls == 1);
}

CAYLEY_TEST_REAL("select branches, and ignores the side that it does not take", "[map]") {
  const auto z = gaussian<TestType>({131, 67}, 1);
  const auto y = gaussian<TestType>({131, 67}, 2);
  const Reference expected =
      each(host(z), host(y), [](Complex x, Complex w) { return x.real() > 0 ? std::sqrt(x) * w : std::exp(x); });
  CHECK(close_each(map([](auto x, auto w) { return select(x > 0, sqrt(x) * w, exp(x)); }, z, y), expected));
}

CAYLEY_TEST_REAL("comparisons and logic give 0 or 1, as in C++", "[map]") {
  const auto values = upload<TestType>({{-1, 0, 2, infinite, not_a_number}});
  const Matrix<TestType> a = broadcast(values, {5, 5});
  const Matrix<TestType> b = transpose(a);
  const auto bits = [](auto x, auto y) {
    return (x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y) + 16 * (x == y) + 32 * (x != y) + 64 * !x +
           128 * (x && y) + 256 * (x || y);
  };
  CHECK(same(map(bits, a, b), each(host(a), host(b), [&](Complex x, Complex y) { return bits(x.real(), y.real()); })));
}

TEST_CASE("a map may ignore its arguments, change their type, and join other formulas", "[map]") {
  Mat a{{1, 2}, {3, 4}};
  const Matrix<Complex> z{{Complex(3, 4), 0}, {1, Complex(0, -2)}};
  CHECK(same(map([](auto) { return 7; }, a), {{7, 7}, {7, 7}}));
  CHECK(same(map([](auto, auto y) { return y; }, a, Scalar<double>(5)), {{5, 5}, {5, 5}}));
  const Mat real_result = map([](auto x, auto w) { return x * abs(w); }, a, z);
  CHECK(close(real_result, {{5, 0}, {3, 8}}));
  const Scalar<double> captured = sum(a);
  a = map([&](auto x, auto y) { return captured * x + y; }, a, transpose(a)) * Mat::identity(2);
  CHECK(same(a, {{11, 23}, {32, 44}}));
}

TEST_CASE("maps refuse shapes that differ", "[map][errors]") {
  const Mat a = Mat::ones({3, 4});
  const Mat b = Mat::ones({4, 3});
  CHECK_REFUSED(map([](auto x, auto) { return x; }, a, b), ShapeError, "map", "3x4", "4x3");
  CHECK_REFUSED(map_vector([](auto x, auto) { return std::array{x}; }, a, b), ShapeError, "map_vector", "3x4", "4x3");
  CHECK_REFUSED(map_on_host([](double x, double) { return x; }, a, b), ShapeError, "map_on_host", "3x4", "4x3");
}

namespace {

/// For each entry x of a, the vector of value(x, t) for t below `count`, laid out as `map_vector` does.
Reference vectors_of(const Reference& a, Index count, const std::function<Complex(Complex, double)>& value) {
  return Reference::generate({count, a.rows(), a.cols() * a.pages()}, [&](Index t, Index i, Index page) {
    return value(a(i, page % a.cols(), page / a.cols()), static_cast<double>(t));
  });
}

template <class T>
void check_multiples(const Shape& shape, Index count) {
  CAPTURE(shape, count);
  const auto multiples = [&](auto x) {
    std::vector values{x};
    while (std::ssize(values) < count) values.push_back(values.back() + x);
    return values;
  };
  const Reference r = whole(shape, 1, field_of<T>);
  CHECK(same(map_vector(multiples, embedded<T>(r)),
             vectors_of(r, count, [](Complex x, double t) { return (t + 1) * x; })));
}

}  // namespace

CAYLEY_TEST_ALL("map_vector gives T x M x N", "[map]") {
  for (const Shape shape : {Shape{1, 1}, Shape{5, 3}, Shape{1, 300}, Shape{131, 67}, Shape{3, 2, 7}, Shape{0, 3}}) {
    for (const Index count : {1, 3}) check_multiples<TestType>(shape, count);
  }
}

TEST_CASE("map_vector gives long vectors", "[map]") {
  for (const Index count : {2, 17, 64, 500}) check_multiples<double>({37, 11}, count);
  check_multiples<std::complex<float>>({37, 11}, 33);
  check_multiples<double>({1, 70'001}, 2);
}

CAYLEY_TEST_REAL("map_vector gives pairs and tuples", "[map]") {
  using T = TestType;
  const auto a = whole<T>({7, 33}, 1);
  const Reference r = host(a);
  const auto [shifted, squared] =
      map_vector([](auto x, auto s) { return std::pair(std::array{x, x + s}, std::vector{x * x}); }, a, Scalar<T>(5));
  CHECK(same(shifted, vectors_of(r, 2, [](Complex x, double t) { return x + 5 * t; })));
  CHECK(same(squared, vectors_of(r, 1, [](Complex x, double) { return x * x; })));

  const auto [rotated, none, numbers] = map_vector(
      [](auto x) { return std::tuple(std::array{x * Complex(0, 1)}, std::vector<Symbol<T>>(), std::array{0, 1, 2}); },
      transpose(a));
  CHECK(same(rotated, vectors_of(transpose(r), 1, [](Complex x, double) { return x * Complex(0, 1); })));
  CHECK(none.shape() == Shape{0, 33, 7});
  CHECK(same(numbers, vectors_of(transpose(r), 3, [](Complex, double t) { return t; })));
}

CAYLEY_TEST_ALL("map_on_host calls any function, in column-major order", "[map]") {
  using T = TestType;
  const auto a = whole<T>({3, 4, 2}, 1);
  const auto b = whole<T>({4, 3}, 2);
  std::vector<T> seen;
  const Matrix<T> result = map_on_host(
      [&](T x, T y) {
        seen.push_back(x);
        return std::real(x) > 0 ? x : y;
      },
      a, transpose(b));
  CHECK(seen == a.to_host(Layout::col_major));
  CHECK(result.device() == a.device());
  CHECK(same(result, each(host(a), transpose(host(b)), [](Complex x, Complex y) { return x.real() > 0 ? x : y; })));
}

CAYLEY_TEST_REAL("a map reads like the same function of numbers", "[map]") {
  const auto values = upload<TestType>({{-8, 0, 0.5, 4, infinite, not_a_number}});
  const Matrix<TestType> a = broadcast(values, {6, 6});
  const Matrix<TestType> b = transpose(a);
  const auto agrees = [&](const auto& function) { return same(map(function, a, b), map_on_host(function, a, b)); };
  using std::fabs, std::fmax, std::fmin, std::isfinite, std::isinf, std::isnan;
  CHECK(agrees([](auto x, auto y) { return fmax(x, y) - 2 * fmin(fabs(x), y); }));
  CHECK(agrees([](auto x, auto) { return isnan(x) + 2 * isinf(x) + 4 * isfinite(x); }));
  CHECK(agrees([](auto& x, auto& y) { return x += y; }));
  for (const bool flag : {false, true}) {
    CHECK(agrees([&](auto x, auto y) { return (flag && x > y) + 2 * (x || flag) + 4 * (y && flag); }));
  }
}

TEST_CASE("the standard's min and max do not take over", "[map]") {
  using std::max, std::min;
  const Mat a{{1, 4}};
  const Mat b{{3, 2}};
  CHECK(same(min(a, b), {{1, 2}}));
  CHECK(same(max(-a, -b), {{-1, -2}}));
  CHECK(same(map([](auto x, auto y) { return max(x, y) - min(x, y); }, a, b), {{2, 2}}));
  CHECK(all_nan(max(Scalar<double>(1), Scalar<double>(not_a_number))));
}

TEST_CASE("a captured Scalar brings its pages to map_vector", "[map]") {
  const Mat a = whole<double>({3, 2}, 1);
  const Scalar<double> s = whole<double>({1, 1, 4}, 2);
  const auto with = [](auto x, const auto& factor) { return std::array{x, x * factor}; };
  const Mat captured = map_vector([&](auto x) { return with(x, s); }, a);
  CHECK(captured.shape() == Shape{2, 3, 8});
  CHECK(same(captured, map_vector(with, a, s)));
  const auto beside = [&](auto x) { return std::array{x, Symbol<double>(s)}; };
  CHECK_REFUSED(map_vector(beside, Mat::ones({1, 1, 3})), ShapeError, "map_vector", "4");
}

}  // namespace cayley::test
