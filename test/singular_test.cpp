// Which matrices the solvers accept, and how they refuse the others.
#include <cmath>

#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

/// Pages are judged alike alone and in a batch, but on a GPU by different routines.
template <class T>
std::array<Matrix<T>, 2> alone_and_in_a_batch(const Reference& a) {
  return {upload<T>(a), upload<T>(broadcast(a, {a.rows(), a.cols(), 2 + a.rows() / 32}))};
}

template <class T>
void check_accepted(const char* name, const Reference& values) {
  for (const Matrix<T>& a : alone_and_in_a_batch<T>(values)) {
    CAPTURE(name, a.shape());
    const Matrix<T> b = a.col(0);
    CHECK(inverse_ratios(a, inverse(a)).smaller < ratio_limit);
    CHECK(solve_ratio(a, solve(a, b), b) < ratio_limit);
    CHECK(try_inverse(a).ok.to_host() == std::vector<bool>(a.pages(), true));
  }
}

template <class T>
void check_singular(const char* name, const Reference& values) {
  for (const Matrix<T>& a : alone_and_in_a_batch<T>(values)) {
    CAPTURE(name, a.shape());
    CHECK_REFUSED(inverse(a), SingularMatrix, "inverse", "singular", "rcond");
    // This right-hand side is in the range of a, so the solution alone gives nothing away.
    CHECK_REFUSED(solve(a, a.col(0)), SingularMatrix, "solve", "singular");
    CHECK_REFUSED(right_divide(a.row(0), a), SingularMatrix, "right_divide", "singular");
    const Lu<T> factors = lu(a);
    CHECK_THROWS_AS(factors.solve(a.col(0)), SingularMatrix);
    for (const Attempt<T>& attempt : {try_inverse(a), try_solve(a, a.col(0))}) {
      CHECK(attempt.ok.to_host() == std::vector<bool>(a.pages(), false));
      CHECK(all_nan(attempt.x));
      CHECK(largest(host(attempt.rcond)) <= epsilon<T>);
    }
  }
}

Reference powers_of_ten(const Shape& shape, unsigned seed, double range) {
  return each(uniform(shape, seed, -range, range), [](Complex x) { return std::pow(10, std::round(x.real())); });
}

}  // namespace

CAYLEY_TEST_ALL("a good matrix with a tiny rcond is accepted", "[singular]") {
  using T = TestType;
  constexpr bool is_single = std::same_as<Real<T>, float>;
  const double large = is_single ? 1e15 : 1e100;
  check_accepted<T>("diagonal", {{large, 0}, {0, 1 / large}});

  const Shape shape{50, 50};
  const double range = is_single ? 4 : 20;
  const Reference scales = powers_of_ten({50, 1}, 1, range) * powers_of_ten({1, 50}, 2, range);
  check_accepted<T>("scaled rows and columns", hadamard(scales, gaussian(shape, 3, field_of<T>)));
  check_accepted<T>("Hilbert", hilbert(is_single ? 5 : 10));
}

CAYLEY_TEST_ALL("a singular matrix is refused, with or without a zero pivot", "[singular]") {
  using T = TestType;
  const Reference one_to_nine{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  check_singular<T>("1 to 9", one_to_nine);
  check_singular<T>("0.1 to 0.9", {{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}});
  check_singular<T>("4 and 12", {{4, 4}, {12, 12}});
  check_singular<T>("zero", {{0}});
  check_singular<T>("Hilbert 20", hilbert(20));
  for (const Index n : {4, 50, 200}) {
    check_singular<T>("rank n - 1", whole({n, n - 1}, 1, field_of<T>) * whole({n - 1, n}, 2, field_of<T>));
  }
}

CAYLEY_TEST_ALL("no page of rank n - 1 in a large batch slips through", "[singular]") {
  for (const Index n : {3, 8}) {
    const auto a = whole<TestType>({n, n - 1, 2000}, 1);
    const auto b = whole<TestType>({n - 1, n, 2000}, 2);
    CHECK(same(select(try_inverse(a * b).ok, Scalar<double>(1), 0), Reference::constant({1, 1, 2000}, 0)));
  }
}

CAYLEY_TEST_ALL("input that is not finite is a NumericalError", "[singular][errors]") {
  using T = TestType;
  const Reference good = well_conditioned(4, 1, 1, field_of<T>);
  const auto b = upload<T>(good);
  for (const double bad : {not_a_number, infinite}) {
    for (const Matrix<T>& a : alone_and_in_a_batch<T>(good.with({{bad}}, 1, 3))) {
      CAPTURE(bad, a.shape());
      Matrix<T> x = b;
      CHECK_REFUSED(x = inverse(a), NumericalError, "inverse", "NaN");
      CHECK_REFUSED(x = solve(a, b), NumericalError, "solve", "NaN");
      CHECK_REFUSED(x = solve(b, a), NumericalError, "solve", "NaN");
      CHECK_REFUSED(x = right_divide(b, a), NumericalError, "right_divide", "NaN");
      CHECK(same(x, b));
      CHECK_FALSE(try_solve(b, a).ok.to_host().back());
      CHECK(all_nan(try_solve(b, a).x));
      CHECK(all_nan(det(a)));
      CHECK(all_nan(slogdet(a).log_abs));
      CHECK(all_nan(rcond(a)));
      CHECK(all_nan(cofactors(a)));
    }
  }
  const auto tiny = Matrix<T>::constant({1, 1}, std::numeric_limits<Real<T>>::min() * 1024);
  CHECK_REFUSED(solve(tiny, Matrix<T>{{1e10}}), NumericalError, "solve");
  CHECK(inverse_ratios(b, inverse(b)).larger < ratio_limit);
}

CAYLEY_TEST_ALL("bad pages do not spoil good ones", "[singular]") {
  using T = TestType;
  for (const Index n : {3, 40, 200}) {
    CAPTURE(n);
    const Reference good = well_conditioned(n, 5, 1, field_of<T>);
    const Reference rank_deficient = whole({n, n - 1}, 1, field_of<T>) * whole({n - 1, n}, 2, field_of<T>);
    const auto a = upload<T>(good.with(rank_deficient, 0, 0, 1)
                                 .with(Reference::constant({n, n}, 1), 0, 0, 2)
                                 .with({{not_a_number}}, n - 1, 0, 3));
    const auto b = gaussian<T>({n, 2, 5}, 2);
    const Attempt<T> inverted = try_inverse(a);
    const Attempt<T> solved = try_solve(a, b);
    for (const Attempt<T>* attempt : {&inverted, &solved}) {
      CHECK(attempt->ok.to_host() == std::vector<bool>{true, false, false, false, true});
      CHECK(all_nan(attempt->x.page_range(1, 3)));
      CHECK(same(attempt->rcond, rcond(a)));
    }
    for (const Index k : {0, 4}) {
      CHECK(inverse_ratios(a.page(k), inverted.x.page(k)).larger < ratio_limit);
      CHECK(solve_ratio(a.page(k), solved.x.page(k), b.page(k)) < ratio_limit);
    }
    CHECK(same(eval(select(inverted.ok, inverted.x, 0)).page(3), Reference::constant({n, n}, 0)));
    CHECK_REFUSED(inverse(a.page_range(0, 3)), SingularMatrix, "inverse", "page 1");
    CHECK_REFUSED(inverse(a.page_range(3, 2)), NumericalError, "inverse", "page 0");
  }
}

TEST_CASE("SingularMatrix carries the page and its rcond, and the destination is unchanged", "[singular][errors]") {
  Mat a = Mat::identity({20, 20, 30});
  a.page(17) = upload<double>(hilbert(20));
  a.page(29).fill(0);
  const Reference before = host(a);
  try {
    a = inverse(a);
    FAIL("nothing was thrown");
  } catch (const SingularMatrix& error) {
    CHECK(error.page() == 17);
    CHECK(error.rcond() == rcond(a).to_host()[17]);
    CHECK(error.rcond() < epsilon<double>);
  }
  CHECK(same(a, before));
  CHECK(rcond(a.page(29)).value() == 0);
}

TEST_CASE("try_solve accepts exactly what solve does, at the edge of singularity", "[singular][property]") {
  using M = Matrix<float>;
  int accepted = 0;
  int refused = 0;
  for (const auto& [n, first_seed] : {std::pair(3, 250), {3, 1150}, {40, 925}, {131, 1}}) {
    for (int seed = first_seed; seed < first_seed + 30; ++seed) {
      CAPTURE(n, seed);
      M a = M::normal({n, n - 1}, seed) * M::normal({n - 1, n}, seed + 9999);
      a += static_cast<float>(std::pow(10.0, -4 - seed % 30 / 10.0)) * M::normal({n, n}, seed + 77777);
      const M b = M::normal({n, 1}, 5);
      if (try_solve(a, b).ok) {
        ++accepted;
        CHECK_NOTHROW(solve(a, b));
      } else {
        ++refused;
        CHECK_THROWS_AS(solve(a, b), SingularMatrix);
      }
    }
  }
  CHECK(accepted > 10);
  CHECK(refused > 10);
}

}  // namespace cayley::test
