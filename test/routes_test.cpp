// Cayley's own LU beside the vendor's, on both sides of each size at which its kernels change.
#include <cmath>
#include <future>
#include <limits>

#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

/// ‖residual‖₁ / (n·scale·u). The products are on the device, since the host would take minutes at these sizes.
template <class T>
double ratio_of(const Expr<T>& residual, double scale) {
  return norm(residual, Norm::one).value() / (static_cast<double>(residual.rows()) * scale * epsilon<T> / 2);
}

template <class T>
InverseRatios device_inverse_ratios(const Matrix<T>& a, const Matrix<T>& x) {
  const double scale = double{norm(a, Norm::one).value()} * norm(x, Norm::one).value();
  const double left = ratio_of<T>(x * a - eye, scale);
  const double right = ratio_of<T>(a * x - eye, scale);
  return left < right ? InverseRatios{left, right} : InverseRatios{right, left};
}

template <class T>
void check_size(Index n) {
  CAPTURE(n);
  const auto a = Matrix<T>::normal({n, n}, n);
  const auto b = Matrix<T>::normal({n, 3}, 1);
  const Lu<T> factors = lu(a);
  const double a_norm = norm(a, Norm::one);

  // True partial pivoting leaves no multiplier above 1, in LAPACK's measure |re| + |im|.
  const Matrix<T> lower = factors.lower();
  CHECK(max(abs(lower)).value() <= (ComplexElement<T> ? 1.4143 : 1));
  const Matrix<T> p = cast<T>(one_hot<Real<T>>(factors.row_order(), n));
  CHECK(ratio_of<T>(lower * factors.upper() - p * a, a_norm) < ratio_limit);

  const Matrix<T> x = solve(a, b);
  CHECK(ratio_of<T>(a * x - b, a_norm * norm(x, Norm::one)) < ratio_limit);
  const Matrix<T> inverted = inverse(a);
  CHECK(device_inverse_ratios(a, inverted).larger < ratio_limit);
  CHECK(device_inverse_ratios(a, factors.inverse()).larger < ratio_limit);

  const auto [sign, log_abs] = slogdet(a);
  const OnRoute vendor(Route::vendor);
  const auto [vendor_sign, vendor_log_abs] = slogdet(a);
  CHECK(abs(sign - vendor_sign).value() < 0.5);
  CHECK(abs(log_abs / vendor_log_abs - 1).value() < 1000 * epsilon<T>);
}

}  // namespace

CAYLEY_TEST_ALL("sizes around each change of kernel", "[routes]") {
  for (const Index n : {129, 144, 145, 256, 257, 384, 385, 512, 513, 767, 768}) check_size<TestType>(n);
}

CAYLEY_TEST_ALL("large sizes around each change of kernel", "[routes][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("these sizes need a GPU");
  for (const Index n : {1057, 1536, 1537, 2113, 4096, 4099, 8192, 8193}) check_size<TestType>(n);
}

TEST_CASE("the largest size of our own kernels, and the next", "[routes][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("these sizes need a GPU");
  for (const Index n : {16384, 16385}) check_size<double>(n);
}

TEST_CASE("a system whose matrix has more than 2^31 entries", "[routes][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this size needs a GPU");
  constexpr Index n = 46'400;
  Matrix<float> a = Matrix<float>::normal({n, n}, 1);
  a += 4 * n * eye;
  const auto b = Matrix<float>::normal({n, 1}, 2);
  CHECK(norm(a * solve(a, b) - b).value() < 1e-4 * norm(b).value());
}

CAYLEY_TEST_ALL("both routes meet both residuals on every family", "[routes]") {
  const Index n = current_device().is_gpu() ? 290 : 40;
  for (const Family& family : families(n, field_of<TestType>, epsilon<TestType>)) {
    CAPTURE(family.name);
    const auto a = upload<TestType>(family.matrix);
    const Attempt<TestType> own = try_inverse(a);
    const OnRoute route(Route::vendor);
    const Attempt<TestType> vendor = try_inverse(a);
    if (family.duty != Duty::answer_or_refuse) {
      CHECK(own.ok.value() == (family.duty != Duty::refuse));
      CHECK(vendor.ok.value() == (family.duty != Duty::refuse));
    }
    if (!own.ok || !vendor.ok) continue;
    const InverseRatios ours = device_inverse_ratios(a, own.x);
    const InverseRatios theirs = device_inverse_ratios(a, vendor.x);
    CHECK(ours.smaller < ratio_limit);
    CHECK(theirs.smaller < ratio_limit);
    CHECK(ours.larger < ratio_limit * std::max(1.0, theirs.larger));
  }
}

CAYLEY_TEST_REAL("an ill-conditioned kernel matrix keeps its residuals through the blocking", "[routes][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this size needs a GPU");
  constexpr Index n = 1700;
  const Matrix<TestType> t = broadcast(Matrix<TestType>::uniform({n, 1}, 3), {n, n});
  const Matrix<TestType> a = exp(-50 * square(t - transpose(t))) + (sizeof(TestType) == 8 ? 1e-10 : 1e-2) * eye;
  const InverseRatios ours = device_inverse_ratios(a, inverse(a));
  const OnRoute route(Route::vendor);
  CHECK(ours.smaller < ratio_limit);
  CHECK(ours.larger < ratio_limit * std::max(1.0, device_inverse_ratios(a, inverse(a)).larger));
}

TEST_CASE("pivots are compared in their last bit, across warps and blocks", "[routes]") {
  constexpr Index n = 700;
  for (const Index row : {1, 40, 333, 699}) {
    Mat a = Mat::uniform({n, n}, 1);
    a.col(0).fill(2);
    a.set(row, 0, -std::nextafter(2.0, 3.0));
    CHECK(lu(a).row_order().at(0, 0) == row);
  }
}

CAYLEY_TEST_ALL("bad input gives the same errors on both routes", "[routes]") {
  using Limits = std::numeric_limits<Real<TestType>>;
  constexpr Index n = 600;
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    for (const Index col : {Index{0}, n / 2, n - 1}) {
      CAPTURE(route, col);
      Matrix<TestType> a = Matrix<TestType>::normal({n, n}, 1);
      a.col(col).fill(0);
      CHECK_THROWS_AS(inverse(a), SingularMatrix);
      CHECK_THROWS_AS(solve(a, a.col(1)), SingularMatrix);
      CHECK(det(a).value() == TestType(0));
      for (const auto bad : {Limits::quiet_NaN(), Limits::infinity()}) {
        a.set(n / 3, col, bad);
        CHECK_REFUSED(inverse(a), NumericalError, "not finite");
        CHECK_REFUSED(solve(a, a.col(1)), NumericalError, "not finite");
      }
    }
  }
}

TEST_CASE("the same input gives the same bits, recorded or not, and beside other work", "[routes][record]") {
  const Index n = current_device().is_gpu() ? 1900 : 150;
  const Mat a = Mat::normal({n, n}, 1);
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    const Mat first = inverse(a);
    Mat x = Mat::zeros({n, n});
    const Graph step = record([&] { x = try_inverse(a).x; });
    auto other = std::async(std::launch::async, [&] { return norm(inverse(a) - first).value(); });
    for (int run = 0; run < 3; ++run) {
      step.run();
      CHECK(norm(x - first).value() == 0);
    }
    CHECK(other.get() == 0);
  }
}

CAYLEY_TEST_ALL("a kept factorization solves for one column again", "[routes]") {
  for (const Index n : {128, 129, 300}) {
    const auto a = gaussian<TestType>({n, n}, 1);
    const Lu<TestType> factors = lu(a);
    for (const unsigned seed : {2, 3}) {
      const auto b = gaussian<TestType>({n, 1}, seed);
      CHECK(solve_ratio(a, factors.solve(b), b) < ratio_limit);
    }
  }
}

CAYLEY_TEST_ALL("each page of a batch is factored as it is alone", "[routes]") {
  using M = Matrix<TestType>;
  const std::vector<Shape> on_gpu{{7, 7, 256},    {7, 7, 257},   {32, 32, 300}, {33, 33, 300},
                                  {171, 171, 23}, {400, 400, 3}, {777, 777, 3}, {1601, 1601, 2}};
  for (const Shape& shape : current_device().is_gpu() ? on_gpu : std::vector<Shape>{{33, 33, 3}}) {
    CAPTURE(shape);
    M a = M::normal(shape, 1);
    const M b = M::normal({shape.rows, 19, shape.pages}, 2);
    const Lu<TestType> factors = lu(a);
    const M inverted = inverse(a);
    const M few = factors.solve(b.col(0));
    const M many = factors.solve(b);
    for (const Index k : {Index{0}, shape.pages / 2, shape.pages - 1}) {
      const M page = a.page(k);
      const double size = norm(page, Norm::one);
      CHECK(device_inverse_ratios<TestType>(page, inverted.page(k)).smaller < ratio_limit);
      CHECK(device_inverse_ratios<TestType>(page, factors.inverse().page(k)).smaller < ratio_limit);
      CHECK(ratio_of<TestType>(page * few.page(k) - b.page(k).col(0), size * norm(few.page(k), Norm::one)) <
            ratio_limit);
      CHECK(ratio_of<TestType>(page * many.page(k) - b.page(k), size * norm(many.page(k), Norm::one)) < ratio_limit);
    }
    a.page(1).col(shape.cols / 2).fill(0);
    CHECK_REFUSED(lu(a).solve(b), SingularMatrix, "page 1 ");
  }
}

CAYLEY_TEST_ALL("many small pages have their factors and solutions, at any scale and beside singular ones",
                "[routes]") {
  using M = Matrix<TestType>;
  using R = Real<TestType>;
  constexpr Index pages = 259;
  const auto worst = [](const Scalar<R>& ratios) { return max(Matrix<R>(ratios), Axis::across_pages).at(0, 0); };
  const R far = std::ldexp(R(1), std::numeric_limits<R>::max_exponent - 20);
  for (const Index n : {1, 2, 4, 5, 8, 9, 16, 17, 31, 32}) {
    CAPTURE(n);
    M a = M::normal({n, n, pages}, n);
    M b = M::normal({n, 9, pages}, 1);
    a.page(3) *= far;
    b.page(3) *= far;
    a.page(4) /= far;
    b.page(4) /= far;
    const M x = lu(a).solve(b);
    CHECK(worst(norm(a * x - b) / (norm(a) * norm(x))) < 4 * n * epsilon<TestType>);

    a.page(1).col(n / 2).fill(0);
    const Lu<TestType> factors = lu(a);
    const M p = cast<TestType>(one_hot<R>(factors.row_order(), n));
    CHECK(worst(max(abs(factors.lower()))) <= (ComplexElement<TestType> ? 1.4143 : 1));
    CHECK(worst(norm(factors.lower() * factors.upper() - p * a) - R(4) * n * epsilon<TestType> * norm(a)) <= 0);
    CHECK(factors.det().to_host()[1] == TestType(0));
  }
}

TEST_CASE("a batch has more pages than a grid of the blocked LU", "[routes][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this size needs a GPU");
  const Mat a = Mat::normal({33, 33, 70'001}, 1);
  const Mat b = Mat::normal({33, 2, a.pages()}, 2);
  const Mat x = lu(a).solve(b);
  CHECK(max(Mat(norm(a * x - b) / (norm(a) * norm(x))), Axis::across_pages).at(0, 0) < 33 * epsilon<double>);
}

TEST_CASE("a factorization keeps its route", "[routes]") {
  const auto a = well_conditioned<double>(150, 3, 1);
  for (const Route made_on : both_routes) {
    const OnRoute scope(made_on);
    const Lu<double> factors = lu(a);
    set_route(made_on == Route::vendor ? Route::fastest : Route::vendor);
    CHECK(inverse_ratios(a, factors.inverse()).larger < ratio_limit);
    CHECK(solve_ratio(a, factors.solve(a.col(0)), a.col(0)) < ratio_limit);
  }
}

CAYLEY_TEST_COMPLEX("a large page with a zero pivot has the same determinant and adjugate in a batch as alone",
                    "[routes]") {
  using M = Matrix<TestType>;
  // Its first pivot depends on how a complex magnitude is measured.
  const TestType z(32, 32);
  M page = M::identity(130);
  page.block(0, 0, 2, 2) = M{{z, z}, {49, 49}};
  M expected = M::zeros({130, 130});
  expected.block(0, 0, 2, 2) = M{{49, -z}, {-49, z}};
  const M batch = broadcast(page, {130, 130, 2});
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    CHECK(det(batch).to_host().back() == det(page).value());
    // Most entries are the block's determinant, whose two terms have the size 49·|z|.
    CHECK(within(adjugate(batch).page(1), expected, Reference::constant({130, 130}, 49 * std::abs(z)), 4));
  }
}

}  // namespace cayley::test
