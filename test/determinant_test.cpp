// Determinants, minors, cofactors and adjugates.
#include <cmath>

#include "support/determinants.hpp"
#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

Reference diagonal_matrix(const Reference& row) {
  return Reference::identity(row.cols()).with_diagonal(transpose(row));
}

}  // namespace

CAYLEY_TEST_ALL("det and slogdet agree with Eigen", "[determinant]") {
  for (const auto& [n, pages] : {std::pair(1, 3), {2, 66'000}, {3, 1}, {9, 50}, {40, 1}, {40, 3}, {130, 2}}) {
    CAPTURE(n, pages);
    const auto a = upload<TestType>(1.25 * well_conditioned(n, pages, 1, field_of<TestType>));
    const Reference expected = det(host(a));
    const double limit = n * ratio_limit;
    CHECK(close_each(det(a), expected, limit));
    const auto [sign, log_abs] = slogdet(a);
    CHECK(close(sign, each(expected, [](Complex d) { return d / std::abs(d); }), limit));
    CHECK(close(log_abs, each(expected, [](Complex d) { return std::log(std::abs(d)); }), limit));
  }
}

CAYLEY_TEST_ALL("determinants of empty and singular matrices", "[determinant]") {
  using M = Matrix<TestType>;
  CHECK(same(det(M()), 1));
  CHECK(same(slogdet(M()).log_abs, 0));
  CHECK(same(det(M{{0, 1}, {1, 0}}), -1));
  for (const Index n : {2, 3, 20, 70}) {
    CAPTURE(n);
    M a = M::identity({n, n, 3});
    a.page(1).fill(1);
    CHECK(det(a).to_host() == std::vector<TestType>{1, 0, 1});
    CHECK(same(det(a.page(1)), 0));
    CHECK(slogdet(a).sign.to_host() == std::vector<TestType>{1, 0, 1});
    CHECK(same(slogdet(a.page(1)).log_abs, -infinite));
  }
}

TEST_CASE("a determinant leaves the range only if its value does", "[determinant]") {
  CHECK(close(det(upload<double>(diagonal_matrix({{1e200, 1e200, 1e-200, 1e-200}}))), 1));
  CHECK(close(det(upload<Complex>(diagonal_matrix({{1e-200, 1e-200, 1e200, Complex(0, 1e200)}}))), Complex(0, 1)));
  CHECK(close(det(upload<float>(diagonal_matrix({{1e30, 1e30, 1e-30, 1e-30}}))), 1));
  CHECK(same(det(upload<double>(diagonal_matrix({{1e200, -1e200}}))), -infinite));

  const Mat small = upload<double>(diagonal_matrix(Reference::generate(
      {1, 100}, [](Index, Index j, Index) { return std::pow(10, static_cast<double>(j) / 99 - 4); })));
  CHECK(det(small).value() == 0);
  CHECK(slogdet(small).sign.value() == 1);
  CHECK(std::abs(slogdet(small).log_abs.value() + 805.9047825) < 1e-7);
}

TEST_CASE("a float determinant survives the cancellation that ruins closed forms", "[determinant]") {
  for (const Index pages : {1, 4}) {
    auto a = Matrix<float>::constant({3, 3, pages}, 41927.867F);
    a.diagonal().fill(41932.215F);
    CHECK(std::abs(det(a).to_host().back() / 2.378e6 - 1) < 0.01);
  }
}

CAYLEY_TEST_ALL("minors, cofactors and the adjugate follow their definitions", "[cofactors]") {
  for (const auto& [n, pages] : {std::pair(1, 1), {1, 3}, {2, 1}, {3, 100}, {4, 1}, {9, 3}, {20, 1}}) {
    CAPTURE(n, pages);
    const View<TestType> a = embedded<TestType>(1.25 * well_conditioned(n, pages, 1, field_of<TestType>));
    const Reference expected = minors(host(a));
    CHECK(close(minors(a), expected, n * ratio_limit));
    CHECK(close(cofactors(a), checkerboard(expected), n * ratio_limit));
    CHECK(close(adjugate(a), transpose(checkerboard(expected)), n * ratio_limit));
  }
}

CAYLEY_TEST_ALL("cofactors of small singular matrices", "[cofactors]") {
  using M = Matrix<TestType>;
  CHECK(close(cofactors(M{{1, 2}, {2, 4}}), {{4, -2}, {-2, 1}}));
  CHECK(close(cofactors(M{{5}}), {{1}}));
  CHECK(same(cofactors(M{{0}}), {{1}}));
  CHECK(same(cofactors(M::zeros({3, 3})), M::zeros({3, 3})));
  CHECK(close(cofactors(M{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}), {{-3, 6, -3}, {6, -12, 6}, {-3, 6, -3}}, 3 * ratio_limit));

  // Entries of -1, 0 and 1 give every rank, and zero pivots in every place.
  const Reference signs = each(uniform({4, 4, 500}, 1, -0.8, 0.8), [](Complex x) { return std::round(x.real()); });
  CHECK(close(minors(upload<TestType>(signs)), minors(signs), 4 * ratio_limit));
}

CAYLEY_TEST_ALL("cofactors at rank n - 1 and n - 2, alone and among regular pages", "[cofactors]") {
  constexpr Field field = field_of<TestType>;
  for (const Index n : {3, 20, 70, 300}) {
    const Reference regular = well_conditioned(n, 1, 1, field);
    const Reference zeros = Reference::constant({n, 1}, 0);
    const std::vector<Reference> pages{
        regular,
        regular.with(zeros, 0, n / 2),                                          // a zero pivot in the middle
        regular.with(regular.row(0), n - 1, 0),                                 // a repeated row
        Reference::constant({n, n}, 0).with(Reference::identity(n - 1), 0, 1),  // the shift: n zero pivots
        regular.with(0.3 * regular.col(1) - 0.7 * regular.col(2), 0, 0),        // singular only to rounding
    };
    const Reference rank_n_minus_2 = regular.with(zeros, 0, 0).with(regular.col(1), 0, 2);
    const double limit = static_cast<double>(n) * ratio_limit;

    auto batch = upload<TestType>(broadcast(rank_n_minus_2, {n, n, 6}));
    for (Index k = 0; k < 5; ++k) batch.page(k) = upload<TestType>(pages[k]);
    const auto together = adjugate(batch);
    for (Index k = 0; k < 5; ++k) {
      CAPTURE(n, k);
      const Reference expected = adjugate(host(batch.page(k)));
      CHECK(close(transpose(cofactors(batch.page(k))), expected, limit));
      CHECK(close(together.page(k), expected, limit));
    }
    CHECK(largest(host(cofactors(batch.page(5)))) < limit * epsilon<TestType>);
    CHECK(largest(host(together.page(5))) < limit * epsilon<TestType>);
  }
}

TEST_CASE("a cofactor out of range is infinite or 0, never NaN", "[cofactors]") {
  const auto cofactors_of_diagonal = [](const Reference& row) {
    return cofactors(upload<double>(diagonal_matrix(row)));
  };
  CHECK(same(cofactors_of_diagonal({{1e200, 1e200, -1e200}}), diagonal_matrix({{-infinite, -infinite, infinite}})));
  CHECK(same(cofactors_of_diagonal({{1e-200, 1e-200, 1e-200}}), Reference::constant({3, 3}, 0)));
  CHECK(same(cofactors_of_diagonal({{1e200, 0, 1e200}}), diagonal_matrix({{0, infinite, 0}})));
  // Here only the determinant, or only the inverse, is out of range.
  CHECK(close_each(cofactors_of_diagonal({{1e200, 1e200}}), diagonal_matrix({{1e200, 1e200}})));
  CHECK(close_each(cofactors_of_diagonal({{1e-200, 1e-200}}), diagonal_matrix({{1e-200, 1e-200}})));
  CHECK(close(cofactors_of_diagonal({{1e-310, 2}}), diagonal_matrix({{2, 1e-310}})));
}

}  // namespace cayley::test
