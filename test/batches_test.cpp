// Batches of small pages, which a GPU solves and multiplies with kernels of Cayley's own.
#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <random>

#include "support/determinants.hpp"
#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

/// The first and the last size of each kernel, and the first size that none takes.
std::vector<Index> edge_sizes() {
  if (!current_device().is_gpu()) return {2, 9};
  return {2,  3,  4,  5,  6,  7,  8,  9,  12, 13, 16, 17, 20, 21,  24,
          25, 28, 29, 32, 33, 40, 41, 48, 49, 64, 65, 96, 97, 128, 129};
}

/// Enough to fill a block, and to leave the last one partly empty.
Index pages_for(Index n) { return n <= 4 ? 135 : n <= 16 ? 19 : 3; }

template <class T>
Reference flags(const Attempt<T>& attempt) {
  return host(select(attempt.ok, Scalar<double>(1), 0));
}

template <class T, class A>
void check_every_solver(const A& a) {
  const Reference r = host(a);
  const double limit = static_cast<double>(r.rows()) * ratio_limit;
  const View<T> b = embedded<T>(gaussian({r.rows(), 2, r.pages()}, 2, field_of<T>));
  const Reference x = host(inverse(a));
  const Reference determinant = det(r);
  CHECK(inverse_ratios(r, upload<T>(x)).larger < ratio_limit);
  CHECK(solve_ratio(r, solve(a, b), b) < ratio_limit);
  CHECK(solve_ratio(transpose(r), transpose(right_divide(transpose(b), a)), b) < ratio_limit);
  CHECK(close_each(det(a), determinant, limit));
  CHECK(close(slogdet(a).sign, determinant, limit));
  CHECK(close_each(rcond(a), rcond(r), limit));
  CHECK(close(adjugate(a), hadamard(broadcast(determinant, r.shape()), x), limit));
}

/// Page 1 is singular, 2 is not finite, 3 is singular with no zero pivot, and 4 is regular with a tiny rcond.
template <class T>
void check_bad_pages(Index n) {
  CAPTURE(n);
  constexpr Field field = field_of<T>;
  const Index pages = pages_for(n) + 4;
  const Reference good = well_conditioned(n, pages, 1, field);
  const Reference mixed = good.with(Reference::constant({n, 1}, 0), 0, n / 2, 1)
                              .with({{n % 2 == 0 ? not_a_number : infinite}}, n / 3, n - 1, 2)
                              .with(whole({n, n - 1}, 1, field) * whole({n - 1, n}, 2, field), 0, 0, 3)
                              .with(0x1p-60 * good.page(4).col(0), 0, 0, 4);
  const Matrix<T> clean = upload<T>(good);
  const Matrix<T> a = upload<T>(mixed);
  const Matrix<T> b = gaussian<T>({n, 1, pages}, 2);
  const auto check_neighbours = [&](const Matrix<T>& got, const Matrix<T>& expected) {
    CHECK(same(got.page(0), expected.page(0)));
    CHECK(same(got.page_range(5, pages - 5), expected.page_range(5, pages - 5)));
  };

  const Attempt<T> inverted = try_inverse(a);
  const Attempt<T> solved = try_solve(a, b);
  for (const Attempt<T>* attempt : {&inverted, &solved}) {
    CHECK(
        same(flags(*attempt), Reference::constant({1, 1, pages}, 1).with(Reference::constant({1, 1, 3}, 0), 0, 0, 1)));
    CHECK(all_nan(attempt->x.page_range(1, 3)));
  }
  CHECK(inverse_ratios(a.page(4), inverted.x.page(4)).smaller < ratio_limit);
  CHECK(solve_ratio(a.page(4), solved.x.page(4), b.page(4)) < ratio_limit);
  check_neighbours(inverted.x, inverse(clean));
  check_neighbours(solved.x, solve(clean, b));

  const Matrix<T> determinants = det(a);
  const Matrix<T> adjugates = adjugate(a);
  check_neighbours(determinants, det(clean));
  check_neighbours(adjugates, adjugate(clean));
  CHECK(same(determinants.page(1), 0));
  CHECK(close(adjugates.page(1), adjugate(host(a.page(1))), static_cast<double>(n) * ratio_limit));
  CHECK(all_nan(determinants.page(2)));
  CHECK(all_nan(adjugates.page(2)));

  CHECK_REFUSED(inverse(a), SingularMatrix, "page 1 ");
  CHECK_REFUSED(solve(a.page_range(2, 3), b.page(0)), NumericalError, "page 0 ", "not finite");
}

}  // namespace

CAYLEY_TEST_ALL("every solver at every small size", "[batches]") {
  for (Index n = 1; n <= 129; n += current_device().is_gpu() ? 1 : 64) {
    CAPTURE(n);
    check_every_solver<TestType>(well_conditioned<TestType>(n, pages_for(n), n));
  }
}

CAYLEY_TEST_ALL("small solvers read views and transposes where they lie", "[batches]") {
  for (const Index n : edge_sizes()) {
    CAPTURE(n);
    const View<TestType> a = embedded<TestType>(well_conditioned(n, pages_for(n), 1, field_of<TestType>));
    check_every_solver<TestType>(a);
    check_every_solver<TestType>(transpose(a));
    check_every_solver<TestType>(a.page(1));
  }
}

CAYLEY_TEST_ALL("a batch of all families meets the ratios, and the vendor's verdicts", "[batches]") {
  using T = TestType;
  for (const Index n : edge_sizes()) {
    const std::vector<Family> all = families(n, field_of<T>, epsilon<T>);
    auto a = Matrix<T>::zeros({n, n, all.size()});
    for (Index k = 0; k < a.pages(); ++k) a.page(k) = upload<T>(all[k].matrix);
    const Matrix<T> b = a * gaussian<T>({n, 1}, 1);
    const Attempt<T> inverted = try_inverse(a);
    const Attempt<T> solved = try_solve(a, b);
    const Reference ok = flags(inverted);
    CHECK(same(flags(solved), ok));
    const OnRoute route(Route::vendor);
    const Attempt<T> vendor = try_inverse(a);

    for (Index k = 0; k < a.pages(); ++k) {
      CAPTURE(n, all[k].name);
      const bool accepted = ok(0, 0, k) == 1.0;
      if (all[k].duty != Duty::answer_or_refuse) CHECK(accepted == (all[k].duty != Duty::refuse));
      if (!accepted) continue;
      const InverseRatios ours = inverse_ratios(a.page(k), inverted.x.page(k));
      CHECK(ours.smaller < ratio_limit);
      CHECK(solve_ratio(a.page(k), solved.x.page(k), b.page(k)) < ratio_limit);
      if (ours.larger < ratio_limit || !vendor.ok.to_host()[k]) continue;
      CHECK(ours.larger < ratio_limit * inverse_ratios(a.page(k), vendor.x.page(k)).larger);
    }
  }
}

CAYLEY_TEST_ALL("a bad or doubtful page changes no bit of its neighbours", "[batches][sanitize]") {
  for (const Index n : edge_sizes()) check_bad_pages<TestType>(n);
}

CAYLEY_TEST_ALL("the determinant of a permutation is its parity", "[batches]") {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed, cert-msc*): the same cases on every run
  for (const Index n : edge_sizes()) {
    CAPTURE(n);
    Reference a = Reference::constant({n, n, 9}, 0);
    for (Index k = 0; k < a.pages(); ++k) {
      std::vector<Index> order(n);
      std::ranges::iota(order, 0);
      std::ranges::shuffle(order, engine);
      for (Index j = 0; j < n; ++j) a(order[j], j, k) = 1;
    }
    CHECK(same(det(upload<TestType>(a)), det(a)));
    CHECK(same(inverse(upload<TestType>(a)), transpose(a)));
  }
}

TEST_CASE("of two pivots that differ in the last bit, the larger is taken", "[batches]") {
  // With 2 as the pivot every step is exact. With the number below it, the determinant comes out as 2 ulps.
  const double below = std::nextafter(2.0, 0.0);
  for (const Index n : edge_sizes()) {
    CAPTURE(n);
    Mat a = Mat::identity({n, n, 2});
    for (Index k = 0; k < 2; ++k) {
      a.set(0, 0, k == 0 ? below : 2, k);
      a.set(n - 1, 0, k == 0 ? 2 : below, k);
      a.set(0, n - 1, 1, k);
    }
    CHECK(det(a).to_host() == std::vector{below - 2, 2 - below});
  }
}

CAYLEY_TEST_ALL("a page whose factors overflow still has its logarithm", "[batches][sanitize]") {
  const double huge = std::numeric_limits<Real<TestType>>::max();
  const TestType entry = number<TestType>(huge, huge);
  const double log_entry = std::log(huge) + (ComplexElement<TestType> ? std::log(2) / 2 : 0);
  for (const Index n : {2, 7, 40}) {
    CAPTURE(n);
    auto a = Matrix<TestType>::identity({n, n, 3});
    a.page(1).block(0, 0, 2, 2) = Matrix<TestType>{{entry, entry}, {-entry, entry}};
    CHECK(close(slogdet(a).log_abs, Reference::constant({1, 1, 3}, 0).with({{2 * log_entry + std::log(2)}}, 0, 0, 1)));
  }
}

TEST_CASE("a small solver is one call with no workspace, except on the vendor route", "[batches][record]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("only a GPU has fused solvers");
  const OnRoute fastest(Route::fastest);
  const auto a = well_conditioned<double>(6, 1000, 1);
  const auto solvers = [&] { static_cast<void>(try_inverse(a)), static_cast<void>(det(transpose(a))); };
  CHECK(record(solvers).calls() == Calls{"small inverse 6x6x1000", "small determinant 6x6x1000"});
  CHECK(allocations_in([&] { static_cast<void>(inverse(a)); }) == 1);
  CHECK(allocations_in([&] { static_cast<void>(solve(a, a.col(0))); }) == 1);

  const OnRoute vendor(Route::vendor);
  const Calls calls = record(solvers).calls();
  CHECK(std::ranges::none_of(calls, [](const std::string& call) { return call.starts_with("small"); }));
}

TEST_CASE("a recorded batch gives the bits of a direct one, as its bad pages come and go", "[batches][record]") {
  for (const Index n : {3, 20, 70}) {
    CAPTURE(n);
    const auto good = well_conditioned<double>(n, 50, 1);
    Mat a = good;
    Mat x = good;
    Mat adjugates = good;
    Scalar<double> determinants = det(a);
    const Graph step = record([&] {
      x = try_solve(a, good).x;
      adjugates = adjugate(a);
      determinants = det(a);
    });
    for (const Index bad : {7, 49, 0}) {
      a = good;
      a.page(bad).col(1).fill(0);
      step.run();
      CHECK(same(x, try_solve(a, good).x));
      CHECK(same(adjugates, adjugate(a)));
      CHECK(same(determinants, det(a)));
    }
  }
}

TEST_CASE("one thread's refusals are not another's", "[batches][threads]") {
  const auto good = well_conditioned<double>(5, 10, 1);
  const Mat bad = Mat::ones({5, 5, 10});
  const auto refusals = [](const Mat& a) {
    int count = 0;
    for (int run = 0; run < 200; ++run) {
      try {
        static_cast<void>(inverse(a));
      } catch (const SingularMatrix&) {
        ++count;
      }
    }
    return count;
  };
  auto first = std::async(std::launch::async, refusals, std::cref(bad));
  auto second = std::async(std::launch::async, refusals, std::cref(bad));
  CHECK(refusals(good) == 0);
  CHECK(first.get() == 200);
  CHECK(second.get() == 200);
}

CAYLEY_TEST_ALL("small products of random shapes, flags and pairings", "[batches][blas][sanitize]") {
  using T = TestType;
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed, cert-msc*): the same cases on every run
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(engine() % most); };
  for (int run = 0; run < 150; ++run) {
    const Index longest = run % 10 == 0 ? 100 : std::array{4, 16, 26}[run % 3];
    const Index m = up_to(longest);
    const Index n = run % 5 == 0 ? 1 : up_to(longest);
    const Index k = up_to(longest);
    const Index pages = 1 + up_to(run % 7 == 0 ? 100'000 / (longest * longest) : 20);
    const Index pairing = up_to(4);
    const Op op_a = all_ops[up_to(3) - 1];
    const Op op_b = all_ops[up_to(3) - 1];
    const bool on_views = up_to(2) == 1;
    const T alpha = up_to(2) == 1 ? T(1) : number<T>(2, -1);
    const T beta = up_to(2) == 1 ? T(0) : number<T>(-3, 1);
    CAPTURE(m, n, k, pages, pairing, op_a, op_b, on_views, alpha, beta);

    const Reference a = whole({m, k, pairing == 1 ? 1 : pages}, 1, field_of<T>);
    const Reference b = whole({k, n, pairing == 2 ? 1 : pages}, 2, field_of<T>);
    const Reference c = whole({m, n, pages}, 3, field_of<T>);
    const auto place = [&](const Reference& values) {
      Matrix<T> packed = upload<T>(values);
      return on_views ? embedded<T>(values) : View<T>(packed);
    };
    const View<T> result = place(beta == T(0) ? c + not_a_number : c);
    gemm(alpha, place(with_op(a, op_a)), op_a, place(with_op(b, op_b)), op_b, beta, result);
    CHECK(same(result, Complex(alpha) * (a * b) + Complex(beta) * c));
  }
}

}  // namespace cayley::test
