// LU, inverses and linear systems, judged by their residuals.
#include "support/determinants.hpp"
#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

template <class T>
void check_factors(const ConstView<T>& a) {
  const Lu<T> factors = lu(a);
  const Reference lower = host(factors.lower());
  CHECK(lu_ratio(a, lower, factors.upper(), factors.row_order()) < ratio_limit);
  CHECK(same(upper_triangle(lower), broadcast(Reference::identity(a.rows()), a.shape())));
  CHECK(same(factors.upper(), upper_triangle(host(factors.upper()))));
}

/// Every way to solve with `a` meets the ratios.
template <class T>
void check_solvers(const ConstView<T>& a, Duty duty) {
  const Reference r = host(a);
  const Matrix<T> x = inverse(a);
  const InverseRatios ratios = inverse_ratios(r, x);
  CHECK(ratios.smaller < ratio_limit);
  if (duty == Duty::both_residuals) CHECK(ratios.larger < ratio_limit);

  const auto b = upload<T>(r * gaussian({a.rows(), 3, a.pages()}, 7, field_of<T>));
  CHECK(solve_ratio(r, solve(a, b), b) < ratio_limit);
  CHECK(solve_ratio(r, try_solve(a, b).x, b) < ratio_limit);
  CHECK(solve_ratio(r, lu(a).solve(b.col(0)), b.col(0)) < ratio_limit);
  CHECK(solve_ratio(r, transpose(right_divide(transpose(b), transpose(a))), b) < ratio_limit);
  CHECK(same(a, r));
}

template <class T>
void check_family(const Family& family, Index pages) {
  CAPTURE(family.name, family.matrix.rows(), pages);
  const auto a = upload<T>(broadcast(family.matrix, {family.matrix.rows(), family.matrix.cols(), pages}));
  check_factors<T>(a);

  const bool accepted = try_inverse(a).ok.to_host().back();
  if (family.duty != Duty::answer_or_refuse) REQUIRE(accepted == (family.duty != Duty::refuse));
  if (accepted) {
    check_solvers<T>(a, family.duty);
  } else {
    CHECK_THROWS_AS(inverse(a), SingularMatrix);
    CHECK_THROWS_AS(solve(a, a.col(0)), SingularMatrix);
  }
}

}  // namespace

CAYLEY_TEST_ALL("every family of matrices, alone and in a batch", "[solve]") {
  for (const Index n : {2, 3, 10, 33, 70}) {
    for (const Family& family : families(n, field_of<TestType>, epsilon<TestType>)) {
      for (const Index pages : {1, 3}) check_family<TestType>(family, pages);
    }
  }
}

CAYLEY_TEST_ALL("every family of matrices, at a size that is factored in blocks", "[solve][large]") {
  for (const Family& family : families(200, field_of<TestType>, epsilon<TestType>)) {
    check_family<TestType>(family, 1);
  }
}

CAYLEY_TEST_ALL("batches of every size, from a view", "[solve]") {
  // Pages go one by one when there are fewer than n / 32.
  for (const auto& [n, pages] :
       {std::pair(1, 1), {1, 5}, {4, 1000}, {16, 9}, {17, 9}, {32, 4}, {64, 2}, {65, 2}, {130, 3}, {130, 5}}) {
    CAPTURE(n, pages);
    const View<TestType> a = embedded<TestType>(well_conditioned(n, pages, 1, field_of<TestType>));
    check_factors<TestType>(a);
    check_solvers<TestType>(a, Duty::both_residuals);
    CHECK(close_each(rcond(a), rcond(host(a)), n * ratio_limit));
  }
}

CAYLEY_TEST_ALL("more than 65536 pages are inverted and solved", "[solve]") {
  const auto a = well_conditioned<TestType>(2, 66'000, 1);
  CHECK(inverse_ratios(a, inverse(a)).larger < ratio_limit);
  CHECK(solve_ratio(a, solve(a, transpose(a)), transpose(a)) < ratio_limit);
}

CAYLEY_TEST_ALL("one page pairs with many in a system", "[solve]") {
  const auto a = well_conditioned<TestType>(5, 4, 1);
  const auto b = gaussian<TestType>({5, 2, 4}, 2);
  CHECK(solve_ratio(a.page(1), solve(a.page(1), b), b) < ratio_limit);
  CHECK(solve_ratio(a, solve(a, b.page(1)), b.page(1)) < ratio_limit);
  CHECK(solve_ratio(a.page(1), try_solve(a.page(1), b).x, b) < ratio_limit);
  CHECK(solve_ratio(a, try_solve(a, b.page(1)).x, b.page(1)) < ratio_limit);
}

CAYLEY_TEST_ALL("solvers take expressions, and may overwrite their operands", "[solve][aliasing]") {
  auto a = well_conditioned<TestType>(6, 1, 1);
  auto b = gaussian<TestType>({6, 40}, 2);
  const Reference r = host(a);
  const Reference rhs = host(b);
  b = solve(adjoint(a), -b);
  CHECK(solve_ratio(adjoint(r), b, -rhs) < ratio_limit);
  a.block(0, 0, 6, 6) = inverse(a);
  CHECK(inverse_ratios(r, a).larger < ratio_limit);
}

CAYLEY_TEST_ALL("a factorization does not change when its matrix does", "[solve]") {
  auto a = well_conditioned<TestType>(7, 1, 1);
  const Reference r = host(a);
  const Lu<TestType> factors = lu(a);
  a.fill(0);
  CHECK(inverse_ratios(r, factors.inverse()).larger < ratio_limit);
  CHECK(close(factors.solve(upload<TestType>(r)), Reference::identity(7), 7 * ratio_limit));
  CHECK(close(factors.det(), det(r), 7 * ratio_limit));
  CHECK(close(factors.slogdet().sign, det(r), 7 * ratio_limit));
  CHECK(close(factors.rcond(), rcond(r), 7 * ratio_limit));
}

CAYLEY_TEST_ALL("empty systems have empty answers", "[solve]") {
  using M = Matrix<TestType>;
  CHECK(solve(M(), M::zeros({0, 3})).shape() == Shape{0, 3});
  CHECK(right_divide(M::zeros({3, 0}), M()).shape() == Shape{3, 0});
  CHECK(solve(M::identity(3), M::zeros({3, 0})).shape() == Shape{3, 0});
  CHECK(inverse(M()).shape() == Shape{0, 0});
  CHECK(inverse(M::zeros({3, 3, 0})).shape() == Shape{3, 3, 0});
  CHECK(try_inverse(M()).ok.value());
  CHECK(cofactors(M()).shape() == Shape{0, 0});
  CHECK(lu(M()).upper().shape() == Shape{0, 0});
}

}  // namespace cayley::test
