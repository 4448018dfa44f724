// Cholesky's factorization, and triangular systems.
#include <cmath>
#include <random>

#include "support/data.hpp"
#include "support/determinants.hpp"
#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/spectra.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

constexpr std::array all_triangles{Triangle::lower, Triangle::upper, Triangle::unit_lower, Triangle::unit_upper};

/// The triangle of A, with `elsewhere` in each place that is not part of it.
Reference part_of(const Reference& a, Triangle triangle, Complex elsewhere, Complex on_unit_diagonal) {
  const bool is_upper = triangle == Triangle::upper || triangle == Triangle::unit_upper;
  const bool is_unit = triangle == Triangle::unit_lower || triangle == Triangle::unit_upper;
  return Reference::generate(a.shape(), [&](Index i, Index j, Index k) {
    if (i == j) return is_unit ? on_unit_diagonal : a(i, j, k);
    return (i < j) == is_upper ? a(i, j, k) : elsewhere;
  });
}

}  // namespace

CAYLEY_TEST_ALL("cholesky factors, solves and inverts views and batches", "[cholesky]") {
  using T = TestType;
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    for (const Shape shape : {Shape(1, 1), Shape(3, 3, 70), Shape(8, 8), Shape(32, 32, 3), Shape(33, 33, 2),
                              Shape(70, 70, 5), Shape(301, 301)}) {
      CAPTURE(route, shape);
      const View<T> a = embedded<T>(positive_definite(shape.rows, shape.pages, 1, field_of<T>));
      const auto b = gaussian<T>({shape.rows, 3, shape.pages}, 2);
      const Cholesky<T> factor = cholesky(a);
      CHECK(is_cholesky(a, factor.lower()));
      CHECK(same(factor.upper(), adjoint(factor.lower())));
      const Matrix<T> x = factor.solve(b);
      CHECK(solve_ratio(a, x, b) < ratio_limit);
      CHECK(solve_ratio(a, factor.solve(b.page(0)), broadcast(b.page(0), b.shape())) < ratio_limit);
      CHECK(solve_ratio(a.page(0), cholesky(a.page(0)).solve(b), b) < ratio_limit);

      const Matrix<T> inverted = cholesky(a).inverse();
      CHECK(inverse_ratios(a, inverted).larger < ratio_limit);
      CHECK(same(inverted, adjoint(inverted)));
      CHECK(close(factor.slogdet().log_abs, slogdet(a).log_abs, 64));
      CHECK(same(factor.slogdet().sign, Reference::constant({1, 1, shape.pages}, 1)));

      const CholeskyAttempt<T> attempt = try_cholesky(a);
      CHECK(same(attempt.lower, factor.lower()));
      CHECK(same(attempt.solve(b), x));
      CHECK(same(attempt.inverse(), inverted));
    }
  }
}

CAYLEY_TEST_ALL("cholesky is right on both sides of each change of team", "[cholesky]") {
  using T = TestType;
  for (const Index n : {12, 13, 32, 33, 64, 65, 113, 128, 129}) {
    CAPTURE(n);
    const Reference page = positive_definite(n, 1, n, field_of<T>);
    const Index pages = n <= 33 ? 1101 : n <= 65 ? 300 : 2;
    Matrix<T> a = Matrix<T>::zeros({n, n, pages}) + upload<T>(page);
    a.set(n / 2, n / 2, T(0), 0);
    const auto [lower, ok] = try_cholesky(a);
    CHECK(all_nan(lower.page(0)));
    CHECK(std::ranges::count(ok.to_host(), true) == pages - 1);
    CHECK(is_cholesky(a.page(1), lower.page(pages - 1)));
    CHECK(is_cholesky(a.page(1), cholesky(a.page(1)).lower()));
  }
}

CAYLEY_TEST_ALL("cholesky meets its ratios on hard matrices", "[cholesky]") {
  using T = TestType;
  const double tiny = std::numeric_limits<Real<T>>::min() / epsilon<T>;
  for (const Index n : {6, 30, 90}) {
    const Reference plain = positive_definite(n, 1, 1, field_of<T>);
    const Reference units =
        Reference::generate({n, 1}, [](Index i, Index, Index) { return i % 2 == 0 ? 1e-12 : 1e12; });
    const Reference root =
        with_singular_values(n, [](double t) { return std::pow(10 * epsilon<T>, t / 4); }, 2, field_of<T>);
    for (const Reference& values :
         {tiny * plain, 1 / tiny * plain, hadamard(plain, units * transpose(units)), root * adjoint(root)}) {
      CAPTURE(n, values(0, 0));
      const auto a = upload<T>(values);
      const auto b = upload<T>(values.col(1));
      CHECK(is_cholesky(a, cholesky(a).lower()));
      CHECK(solve_ratio(a, cholesky(a).solve(b), b) < ratio_limit);
    }
  }
}

CAYLEY_TEST_ALL("cholesky names the page and the cause, and try_cholesky marks the page", "[cholesky]") {
  using T = TestType;
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    for (const Index n : {4, 40}) {
      CAPTURE(route, n);
      auto a = upload<T>(positive_definite(n, 5, 1, field_of<T>));
      const Matrix<T> good = cholesky(a).lower();
      a.set(0, 1, a.at(0, 1) + static_cast<Real<T>>(std::sqrt(epsilon<T>)), 0);
      CHECK(same(cholesky(a).lower(), good));
      a.set(n - 1, n - 1, T(-1), 4);
      CHECK_REFUSED(cholesky(a), NumericalError, "cholesky", "page 4", "not positive definite");
      a.set(0, n - 1, T(7), 3);
      CHECK_REFUSED(cholesky(a), NumericalError, "cholesky", "page 3", "not symmetric");
      a.set(0, n - 1, number<T>(not_a_number, 0), 2);
      CHECK_REFUSED(cholesky(a), NumericalError, "cholesky", "page 2", "not finite");

      const auto [lower, ok] = try_cholesky(a);
      CHECK(ok.to_host() == std::vector{true, true, false, false, false});
      CHECK(same(lower.page_range(0, 2), good.page_range(0, 2)));
      CHECK(all_nan(lower.page_range(2, 3)));
      CHECK(all_nan(try_cholesky(a).solve(a.page(0)).page_range(2, 3)));
    }
  }
}

CAYLEY_TEST_ALL("a singular matrix that rounding lets through gives no solution", "[cholesky][property]") {
  using T = TestType;
  int factored = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Index n = 2 + seed * seed % 47;
    CAPTURE(seed, n);
    const Reference root = whole({n, n - 1}, seed, field_of<T>);
    const auto a = upload<T>(root * adjoint(root));
    const CholeskyAttempt<T> attempt = try_cholesky(a);
    CHECK(all_nan(attempt.solve(a.col(0))));
    if (!attempt.ok) continue;
    ++factored;
    CHECK_REFUSED(cholesky(a).solve(a.col(0)), SingularMatrix, "solve", "singular");
    CHECK_REFUSED(cholesky(a).inverse(), SingularMatrix, "inverse", "singular");
  }
  CHECK(factored > 10);
}

TEST_CASE("try_cholesky, its solver and kron can be recorded", "[cholesky]") {
  for (const Shape shape : {Shape(4, 4, 9), Shape(50, 50, 9), Shape(300, 300)}) {
    CAPTURE(shape);
    Mat a = Mat::identity({shape.rows, shape.rows, shape.pages});
    const Mat b = Mat::normal({shape.rows, 2, shape.pages}, 1);
    const Mat one{{1}};
    Mat x = b;
    const Graph step = record([&] { x = kron(one, try_cholesky(a).solve(b)); });
    a = upload<double>(positive_definite(shape.rows, shape.pages, 1, Field::real));
    step.run();
    CHECK(solve_ratio(a, x, b) < ratio_limit);
  }
}

TEST_CASE("cholesky takes empty matrices and very many pages, and refuses wrong shapes", "[cholesky]") {
  CHECK(cholesky(Mat()).solve(Mat::zeros({0, 3})).shape() == Shape(0, 3));
  CHECK(cholesky(Mat()).slogdet().log_abs.value() == 0);
  CHECK(try_cholesky(Mat()).ok.value());
  CHECK(cholesky(Mat::identity(2)).solve(Mat::zeros({2, 1, 0})).shape() == Shape(2, 1, 0));
  CHECK_REFUSED(cholesky(Mat::ones({2, 3})), ShapeError, "cholesky", "2x3", "square");
  CHECK_REFUSED(cholesky(Mat::identity(2)).solve(Mat::ones({3, 1})), ShapeError, "solve", "3x1");
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    const Mat a = upload<double>(positive_definite(2, 70001, 1, Field::real));
    const Mat b = Mat::normal({2, 1, 70001}, 2);
    CHECK(solve_ratio(a, cholesky(a).solve(b), b) < ratio_limit);
  }
}

TEST_CASE("a power network has a Cholesky factor, and an indefinite matrix has none", "[cholesky][data]") {
  const auto folder = data_path("matrices/");
  if (!folder) CAYLEY_SKIP("CAYLEY_TEST_DATA is not set");
  const Mat bus = load<double>(*folder + "494_bus.mtx");
  CHECK(is_cholesky(bus, cholesky(bus).lower()));
  CHECK(inverse_ratios(bus, cholesky(bus).inverse()).larger < ratio_limit);
  CHECK_REFUSED(cholesky(load<double>(*folder + "tumorAntiAngiogenesis_2.mtx")), NumericalError,
                "not positive definite");
}

CAYLEY_TEST_ALL("a triangular solve reads only its triangle, of a view, a transpose or an adjoint", "[triangular]") {
  using T = TestType;
  for (const Shape sides : {Shape(4, 3, 9), Shape(31, 1, 3), Shape(40, 20, 4), Shape(290, 2), Shape(290, 40),
                            Shape(270, 3, 2), Shape(270, 19, 2)}) {
    const Index n = sides.rows;
    const Reference dense =
        1 / static_cast<double>(n) * gaussian({n, n, sides.pages}, 1, field_of<T>) + 2.0 * Reference::identity(n);
    const auto b = gaussian<T>(sides, 2);
    for (const Triangle triangle : all_triangles) {
      const Reference stored = part_of(dense, triangle, not_a_number, not_a_number);
      const auto meant = upload<T>(part_of(dense, triangle, 0, 1));
      for (const Route route : both_routes) {
        const OnRoute scope(route);
        CAPTURE(sides, triangle, route);
        const auto ratio = [&](const Expr<T>& a) { return solve_ratio(meant, solve_triangular(a, b, triangle), b); };
        CHECK(ratio(embedded<T>(stored)) < ratio_limit);
        CHECK(ratio(transpose(embedded<T>(transpose(stored)))) < ratio_limit);
        CHECK(ratio(adjoint(embedded<T>(adjoint(stored)))) < ratio_limit);
      }
    }
  }
}

TEST_CASE("triangular batches of random sizes, pages and columns are solved", "[triangular][property]") {
  std::mt19937 random(1);
  const auto up_to = [&](double most) {
    return static_cast<Index>(std::pow(most, std::generate_canonical<double, 32>(random)));
  };
  const double most_entries = current_device().is_gpu() ? 4e7 : 4e5;
  for (unsigned trial = 0; trial < 120; ++trial) {
    const Index n = trial % 2 == 0 ? up_to(600) : 100 + up_to(200);
    const Index columns = up_to(100);
    const Index pages = up_to(std::max(most_entries / static_cast<double>(n * (n + columns)), 1.0));
    const Triangle triangle = trial % 4 < 2 ? Triangle::lower : Triangle::upper;
    CAPTURE(trial, n, columns, pages);
    const Mat a = Mat::normal({n, n, pages}, trial) / n + 2 * eye;
    const Mat x = Mat::uniform({n, columns, pages}, trial);
    const Mat b = (triangle == Triangle::lower ? lower_triangle(a) : upper_triangle(a)) * x;
    CHECK(largest(host(max(abs(solve_triangular(a, b, triangle) - x)))) < 1e-12);
  }
}

TEST_CASE("solvers name the page of B, and the cause, at the ends of the range", "[cholesky][triangular]") {
  const Mat a = Mat::identity(3);
  Mat b = Mat::ones({3, 1, 4});
  b.set(1, 0, not_a_number, 3);
  CHECK_REFUSED(cholesky(a).solve(b), NumericalError, "solve", "page 3");
  CHECK_REFUSED(solve_triangular(a, b, Triangle::upper), NumericalError, "solve_triangular", "page 3");
  CHECK_REFUSED(lstsq(a, b), NumericalError, "lstsq", "page 3");
  CHECK_REFUSED(cholesky(Mat{{1e-300, 1e100}, {1e100, 1e-300}}), NumericalError, "not positive definite");
  CHECK(all_nan(try_cholesky(Mat{{1e-300}}).solve(Mat{{1e300}})));
  const Matrix<Complex> huge = Complex(1e308, 1e308) * Matrix<Complex>::identity(20);
  CHECK_REFUSED(solve_triangular(huge, huge.col(0), Triangle::lower), NumericalError, "overflows");
}

TEST_CASE("a triangular solve refuses a bad diagonal, and a solution that is not finite", "[triangular]") {
  for (const Index n : {3, 200}) {
    Mat a = Mat::identity({n, n, 4});
    Mat b = Mat::ones({n, 1, 4});
    b.set(1, 0, infinite, 3);
    CHECK_REFUSED(solve_triangular(a, b, Triangle::lower), NumericalError, "solve_triangular", "page 3", "not finite");
    a.set(2, 2, 0, 2);
    CHECK_REFUSED(solve_triangular(a, b, Triangle::upper), SingularMatrix, "solve_triangular", "page 2", "singular");
    a.set(0, 0, infinite, 1);
    CHECK_REFUSED(solve_triangular(a, b, Triangle::lower), NumericalError, "page 1", "not finite");
  }
  CHECK_REFUSED(solve_triangular(Mat::ones({2, 3}), Mat::ones({2, 1}), Triangle::lower), ShapeError, "2x3", "square");
  CHECK(solve_triangular(Mat(), Mat::zeros({0, 3}), Triangle::lower).shape() == Shape(0, 3));
}

}  // namespace cayley::test
