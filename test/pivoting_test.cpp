// Matrices that partial pivoting loses: by the growth of their entries, or by multipliers that underflow.
#include <cmath>

#include "support/determinants.hpp"
#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

/// Its last column doubles at each step. The entries there are random, so that rounding shows.
Reference wilkinson(Index n, Field field) {
  const Reference lower = 2 * Reference::identity(n) - lower_triangle(Reference::constant({n, n}, 1));
  return lower.with(0.1 * gaussian({n, 1}, 1, field) + 1, 0, n - 1);
}

/// Multiple shooting for a boundary value problem (S. J. Wright, "A collection of problems for which Gaussian
/// elimination with partial pivoting is unstable", 1993). Its condition number is below 20.
Reference shooting(Index n) {
  const Reference step =
      -std::exp(-0.05) * Reference{{std::cosh(0.3), std::sinh(0.3)}, {std::sinh(0.3), std::cosh(0.3)}};
  Reference a = Reference::identity(n).with(Reference::identity(2), 0, n - 2);
  for (Index k = 0; k + 2 < n; k += 2) {
    for (const auto& [i, j] : {std::pair(0, 0), {0, 1}, {1, 0}, {1, 1}}) a(k + 2 + i, k + j) = step(i, j);
  }
  return a;
}

/// An orthogonal matrix whose U doubles from row to row for a while, although no pivot is large.
template <class T>
Matrix<T> with_hidden_growth(Index rows_that_double, Index n) {
  const Reference lower = Reference::generate({n, n}, [&](Index i, Index j, Index) {
    if (i <= j) return i == j ? 1.0 : 0.0;
    return i < rows_that_double ? -0.99 : i == j + 1 ? 0.05 : 0.0;
  });
  return upload<T>(host(qr(upload<double>(lower)).q));
}

/// The page between two harmless ones.
Reference among_others(const Reference& page) {
  const Index n = page.rows();
  return broadcast(Reference::identity(n).with({{0.5}}, n - 1, 0), {n, n, 3}).with(page, 0, 0, 1);
}

template <class T>
void check_solutions(const Matrix<T>& a, const Matrix<T>& b) {
  CAPTURE(b.shape());
  CHECK(solve_ratio(a, solve(a, b), b) < ratio_limit);
  const Attempt<T> attempt = try_solve(a, b);
  CHECK(solve_ratio(a, attempt.x, b) < ratio_limit);
  CHECK(attempt.ok.to_host() == std::vector<bool>(attempt.x.pages(), true));
}

template <class T>
void check_solvers(const Matrix<T>& a) {
  const Index n = a.rows();
  // Partial pivoting does well on the transpose.
  const Reference a_transposed = transpose(host(a));
  const Reference x = transpose(inverse(a_transposed));
  const Reference determinant = det(a_transposed);
  const double limit = n * ratio_limit;

  CHECK(inverse_ratios(a, inverse(a)).larger < ratio_limit);
  CHECK(inverse_ratios(a, try_inverse(a).x).larger < ratio_limit);
  const Reference condition = hadamard(norm(host(a), Norm::one), norm(x, Norm::one));
  CHECK(close_each(rcond(a), each(condition, [](Complex c) { return 1.0 / c; }), limit));
  const auto [sign, log_abs] = slogdet(a);
  CHECK(close(sign, each(determinant, [](Complex d) { return d / std::abs(d); }), limit));
  CHECK(close(log_abs, each(determinant, [](Complex d) { return std::log(std::abs(d)); }), limit));
  if (largest(determinant) < std::numeric_limits<Real<T>>::max()) {
    CHECK(close_each(det(a), determinant, limit));
    CHECK(close(adjugate(a), hadamard(broadcast(determinant, x.shape()), x), limit));
  }

  for (const Shape& shape : {Shape(n, 1), Shape(n, 2, 3), Shape(n, 70)}) check_solutions(a, gaussian<T>(shape, 2));
  const auto b = gaussian<T>({n, 2}, 3);
  CHECK(solve_ratio(a, transpose(right_divide(transpose(b), transpose(a))), b) < ratio_limit);
  const Lu<T> factors = lu(a);
  CHECK(inverse_ratios(a, factors.inverse()).larger < ratio_limit);
  for (int repeat = 0; repeat < 2; ++repeat) CHECK(solve_ratio(a, factors.solve(b), b) < ratio_limit);
  CHECK(close(factors.slogdet().log_abs, log_abs, limit));
}

/// Its square is out of range.
template <class T>
constexpr double large = std::same_as<Real<T>, float> ? 0x1p80 : 0x1p700;

}  // namespace

CAYLEY_TEST_ALL("the growth of the pivots costs no accuracy", "[pivoting]") {
  using T = TestType;
  for (const auto& [route, n] : {std::pair(Route::fastest, 16),
                                 {Route::fastest, 30},
                                 {Route::fastest, 66},
                                 {Route::fastest, 130},
                                 {Route::vendor, 30}}) {
    const OnRoute on(route);
    const Reference page = wilkinson(n, field_of<T>);
    for (const Reference& a : {page, among_others(page)}) {
      CAPTURE(route, a.shape());
      check_solvers(upload<T>(a));
    }
  }
}

CAYLEY_TEST_ALL("growth off the diagonal of U is seen too", "[pivoting]") {
  using T = TestType;
  for (const auto& [rows_that_double, n] : {std::pair(22, 30), {40, 60}, {45, 70}, {45, 130}}) {
    CAPTURE(n);
    const Matrix<T> a = with_hidden_growth<T>(rows_that_double, n);
    CHECK(inverse_ratios(a, inverse(a)).larger < ratio_limit);
    CHECK(close(abs(Matrix<T>(det(a))), 1, n * ratio_limit));
    check_solutions(a, gaussian<T>({n, 1}, 1));
  }
}

TEST_CASE("complete pivoting leaves a small residual where U is ill conditioned", "[pivoting]") {
  const Index n = 52;
  const Reference triangle = 1.9 * Reference::identity(n) - 0.9 * upper_triangle(Reference::constant({n, n}, 1));
  const Reference values = triangle.with(Reference::constant({12, n}, 0), 0, 0).with(wilkinson(12, Field::real), 0, 0);
  const Mat a = upload<double>(values);
  check_solutions<double>(a, a * gaussian<double>({n, 1}, 1));
  CHECK(inverse_ratios(a, inverse(a)).smaller < ratio_limit);
}

TEST_CASE("a long interval of multiple shooting is solved, even where a pivot cancels to zero", "[pivoting]") {
  for (const Index n : {302, 462}) {
    const Mat a = upload<double>(shooting(n));
    const Mat x = Mat::ones({n, 1});
    CHECK(close(solve(a, a * x), x, n));
    CHECK(close(try_solve(a, a * x).x, x, n));
    CHECK(close(det(a), det(eval(transpose(a))), n));
  }
}

CAYLEY_TEST_ALL("a singular matrix whose pivots grow is refused", "[pivoting][singular]") {
  for (const Index n : {40, 130}) {
    const Reference page = wilkinson(n, field_of<TestType>);
    const auto a = upload<TestType>(page.with(page.col(n - 1), 0, n - 2));
    CHECK_REFUSED(solve(a, a.col(0)), SingularMatrix, "singular");
    CHECK_REFUSED(inverse(a), SingularMatrix, "singular");
    CHECK(all_nan(try_solve(a, a.col(0)).x));
  }
}

CAYLEY_TEST_ALL("rows may differ in scale by more than the type's range", "[pivoting][property]") {
  using T = TestType;
  for (const Route route : both_routes) {
    const OnRoute on(route);
    for (const Index n : {2, 4, 6, 14, 50, 130}) {
      CAPTURE(route, n);
      const Reference plain = host(well_conditioned<T>(n, 3, n));
      const auto scales = [&](Index cols) {
        return Reference::generate({n, cols, 3},
                                   [](Index i, Index, Index) { return i % 2 == 0 ? 1 / large<T> : large<T>; });
      };
      const auto a = upload<T>(hadamard(scales(n), plain));
      const Reference b = host(gaussian<T>({n, 1, 3}, 1));
      const auto scaled_b = upload<T>(hadamard(scales(1), b));
      const double limit = static_cast<double>(n) * ratio_limit;

      CHECK(close_each(det(a), det(plain), limit));
      CHECK(close_each(det(a.page(1)), det(plain.page(1)), limit));
      CHECK(close(hadamard(inverse(a), upload<T>(transpose(scales(n)))), inverse(plain), limit));
      CHECK(close(hadamard(adjugate(a), upload<T>(transpose(scales(n)))), adjugate(plain), limit));
      CHECK(close(solve(a, scaled_b), inverse(plain) * b, limit));
      CHECK(close(solve(a.page(1), scaled_b.page(1)), inverse(plain.page(1)) * b.page(1), limit));
    }
  }
}

CAYLEY_TEST_ALL("underflow is seen in sparse and singular matrices too", "[pivoting][determinant]") {
  using T = TestType;
  constexpr double up = large<T>;
  constexpr double down = 1 / up;
  CHECK(same(det(upload<T>({{up, up}, {down, down}})), 0));
  CHECK(same(det(upload<T>({{2 * up, up, 0}, {down, down, 0}, {1, 0, 1}})), 1));
  CHECK(same(solve(upload<T>({{up, 0}, {down, down}}), upload<T>({{up}, {2 * down}})), {{1}, {1}}));
  // A triangle needs no multipliers, and scales would take its middle pivot out of range.
  const auto triangle = upload<T>({{0, 0, down}, {0, down, up}, {1, 1, 1}});
  CHECK(close(slogdet(triangle).log_abs, 2 * std::log(down)));
}

CAYLEY_TEST_ALL("rows that are in range are not levelled for a singular adjugate", "[pivoting][cofactors]") {
  constexpr double big = 0x1p56;
  CHECK(close(adjugate(upload<TestType>({{0, 7, 7}, {0, big, 1}, {0, big, 2}})).at(0, 0), big));
}

}  // namespace cayley::test
