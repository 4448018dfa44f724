// QR, singular values and eigenvalues.
#include <future>
#include <random>

#include "support/families.hpp"
#include "support/spectra.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

template <class T>
void check_qr_and_svd(const ConstView<T>& a) {
  const auto [q, r] = qr(a);
  CHECK(is_qr(a, q, r));
  const auto [u, s, vh] = svd(a);
  CHECK(is_svd(a, u, s, vh));
  CHECK(close(svdvals(a), s, 16 + static_cast<double>(a.rows() + a.cols())));
}

template <class T>
void check_eigh(const ConstView<T>& a) {
  const auto [values, vectors] = eigh(a);
  CHECK(is_eigh(a, values, vectors));
  CHECK(close(eigvalsh(a), values, 16 + 2 * static_cast<double>(a.rows())));
}

template <class T>
void check_eig(const ConstView<T>& a) {
  const auto [values, vectors] = eig(a);
  CHECK(is_eig(a, values, vectors));
}

template <class T>
void check_families(Index rows, Index cols) {
  for (const Family& family : families_of_any_rank(rows, cols, field_of<T>, epsilon<T>)) {
    CAPTURE(rows, cols, family.name, current_route());
    check_qr_and_svd<T>(upload<T>(family.matrix));
    if (rows != cols) continue;
    check_eigh<T>(upload<T>(hermitian_part(family.matrix)));
    check_eig<T>(upload<T>(family.matrix));
  }
}

}  // namespace

CAYLEY_TEST_ALL("decompositions meet their ratios on the hard families", "[decompositions]") {
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    for (const Shape shape : {Shape(2, 2), Shape(7, 7), Shape(12, 5), Shape(4, 13), Shape(33, 33), Shape(50, 50)})
      check_families<TestType>(shape.rows, shape.cols);
  }
}

CAYLEY_TEST_ALL("they do so in pages that a GPU's shared memory does not hold", "[decompositions][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("the CPU does these as it does the smaller ones");
  check_families<TestType>(sizeof(TestType) == 4 ? 250 : 175, sizeof(TestType) == 4 ? 250 : 175);
  for (const Family& family : families_of_any_rank(40, 29, field_of<TestType>, epsilon<TestType>)) {
    CAPTURE(family.name);
    const auto repeated = [&](Index i, Index j, Index) { return family.matrix(i % 40, j); };
    check_qr_and_svd<TestType>(upload<TestType>(Reference::generate({2300, 29}, repeated)));
  }
  for (const Shape shape : {Shape(9001, 7), Shape(900, 100, 2), Shape(3, 30001), Shape(700, 90, 3), Shape(260, 300, 2),
                            Shape(600, 70), Shape(560, 530)}) {
    CAPTURE(shape);
    check_qr_and_svd<TestType>(Matrix<TestType>::uniform(shape, 1));
  }
}

CAYLEY_TEST_ALL("eigh takes one page, a few and many, on both sides of n = 128", "[decompositions][large]") {
  for (const Index n : {128, 129}) {
    for (const Index pages : {1, 2, 9}) {
      CAPTURE(n, pages);
      check_eigh<TestType>(upload<TestType>(hermitian_part(gaussian({n, n, pages}, 1, field_of<TestType>))));
    }
  }
}

CAYLEY_TEST_ALL("eigh is right where squares of entries or of rounding errors underflow", "[decompositions]") {
  using T = TestType;
  const double least = 1000 * double{std::numeric_limits<Real<T>>::denorm_min()};
  for (const Index n : {20, 60, 140}) {
    const Reference dense = hermitian_part(gaussian({n, n}, 1, field_of<T>));
    const auto grade = [&](Index i) { return std::pow(least, static_cast<double>(i) / static_cast<double>(2 * n)); };
    const std::vector<std::function<Complex(Index, Index)>> patterns{
        [&](Index i, Index j) { return dense(i, j) * grade(i + j); },
        [&](Index i, Index j) { return dense(i, j) * grade(2 * n - 2 - i - j); },
        [&](Index i, Index j) { return dense(i, j) * (i == j ? 1 : 10 * std::sqrt(least)); },
        [&](Index i, Index j) { return std::abs(i - j) < 2 ? grade(i + j) : 0; },
        [&](Index i, Index j) { return grade(i + j); },
        [&](Index i, Index j) { return i % 2 + j % 2 == 0 ? dense(i, j) : 0; },
        [&](Index, Index) { return 1; }};
    for (std::size_t k = 0; k < patterns.size(); ++k) {
      const OnRoute scope(n == 20 ? Route::vendor : Route::fastest);
      CAPTURE(n, k);
      check_eigh<T>(upload<T>(
          Reference::generate({n, n, 1 + k % 2}, [&](Index i, Index j, Index) { return patterns[k](i, j); })));
    }
  }
}

CAYLEY_TEST_ALL("views and batches of random shapes are decomposed page by page", "[decompositions][property]") {
  using T = TestType;
  std::mt19937 random(7);
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
  for (unsigned trial = 0; trial < 24; ++trial) {
    const OnRoute scope(trial % 4 == 3 ? Route::vendor : Route::fastest);
    const Index longest = trial % 3 == 0 ? 90 : trial % 3 == 1 ? 20 : 6;
    const Shape shape{up_to(longest), up_to(longest), up_to(current_route() == Route::vendor ? 5 : 400 / longest)};
    CAPTURE(trial, shape);
    check_qr_and_svd<T>(embedded<T>(gaussian(shape, trial, field_of<T>)));
    const Reference square = gaussian({shape.rows, shape.rows, shape.pages}, trial, field_of<T>);
    check_eigh<T>(embedded<T>(hermitian_part(square)));
    check_eig<T>(embedded<T>(square));
  }
}

TEMPLATE_TEST_CASE("more pages than a grid dimension holds are decomposed", "[decompositions]", float, Complex) {
  using T = TestType;
  for (const Shape shape : {Shape(3, 3, 70001), Shape(10, 10, 3001)}) {
    const auto a = Matrix<T>::normal(shape, 1);
    check_qr_and_svd<T>(a);
    check_eigh<T>(Matrix<T>(a + adjoint(a)));
  }
  const auto a = Matrix<T>::normal({49, 49, current_device().is_gpu() ? 1030 : 3}, 2);
  check_eigh<T>(Matrix<T>(a + adjoint(a)));
}

CAYLEY_TEST_ALL("singular values and conditions are Eigen's", "[decompositions]") {
  using T = TestType;
  for (const Shape shape : {Shape(5, 3, 2), Shape(20, 41)}) {
    const auto a = gaussian<T>(shape, 1);
    const Reference s = svdvals(host(a));
    // Eigen's own rotations leave an error of about ε for each row.
    CHECK(close(svdvals(a), s, 16 + static_cast<double>(shape.rows + shape.cols)));
    CHECK(close_each(cond(a), each(s.row(0), s.row(s.rows() - 1), std::divides<>()), 200));
  }
  CHECK(cond(Matrix<T>::zeros({2, 2})).value() == infinite);
  CHECK(cond(Matrix<T>{{1, 0}, {0, 0}}).value() == infinite);
}

TEST_CASE("known eigenvalues and singular values come out", "[decompositions]") {
  CHECK(close(eigvalsh(Mat{{2, 1}, {1, 2}}), Rows{{1}, {3}}));
  CHECK(close_each(svdvals(Mat{{0, -1e-100}, {1e100, 0}}), Rows{{1e100}, {1e-100}}));
  CHECK(close(abs(eigvals(Mat{{0, 1e200}, {1e-200, 0}})), Rows{{1}, {1}}));
  CHECK(close_each(qr(Mat{{1e200, 0}, {0, 1e-200}}).r.diagonal(), Rows{{1e200}, {1e-200}}));
  const Matrix<Complex> rotation = eigvals(Mat{{0, -2}, {2, 0}});
  CHECK(close(abs(imag(rotation)), Rows{{2}, {2}}));
  CHECK(rotation.at(0, 0) == std::conj(rotation.at(1, 0)));
}

CAYLEY_TEST_ALL("a full basis extends the thin one", "[decompositions]") {
  using T = TestType;
  for (const Shape shape : {Shape(7, 3, 2), Shape(3, 7), Shape(40, 11), Shape(4, 0)}) {
    CAPTURE(shape);
    const auto [m, n, pages] = shape;
    const auto a = gaussian<T>(shape, 1);
    const auto [q, r] = qr(a, Basis::full);
    REQUIRE(q.shape() == Shape(m, m, pages));
    CHECK(is_qr(a, q, r));
    const auto [u, s, vh] = svd(a, Basis::full);
    REQUIRE(u.shape() == Shape(m, m, pages));
    REQUIRE(vh.shape() == Shape(n, n, pages));
    CHECK(is_orthonormal(u));
    CHECK(is_orthonormal(vh));
    CHECK(is_svd(a, u.block(0, 0, m, s.rows()), s, vh.block(0, 0, s.rows(), n)));
  }
}

TEST_CASE("diag puts singular values back", "[decompositions]") {
  const Mat a = Mat::normal({5, 3, 2}, 1);
  const auto [u, s, vh] = svd(a);
  CHECK(close(u * diag(s) * vh, a));
  CHECK(same(diag(Mat{{1, infinite}}), Rows{{1, 0}, {0, infinite}}));
  CHECK(diag(Mat::zeros({0, 1})).shape() == Shape(0, 0));
  CHECK_REFUSED(diag(a), ShapeError, "diag", "5x3x2");
}

TEST_CASE("no thread's refusal is lost among those of another", "[decompositions][threads]") {
  const OnRoute scope(Route::vendor);
  const auto refusals = [] {
    const Mat bad = Mat::constant({3, 3}, not_a_number);
    int count = 0;
    for (int trial = 0; trial < 300; ++trial) {
      try {
        (void)eigvalsh(bad);
      } catch (const NumericalError&) {
        ++count;
      }
    }
    return count;
  };
  auto other = std::async(std::launch::async, refusals);
  CHECK(refusals() == 300);
  CHECK(other.get() == 300);
}

TEST_CASE("empty matrices have empty factors", "[decompositions]") {
  CHECK(qr(Mat::zeros({0, 3})).r.shape() == Shape(0, 3));
  CHECK(qr(Mat::zeros({3, 2, 0})).q.shape() == Shape(3, 2, 0));
  CHECK(svd(Mat::zeros({0, 3})).vh.shape() == Shape(0, 3));
  CHECK(eigh(Mat()).values.shape() == Shape(0, 1));
  CHECK(eig(Mat()).vectors.shape() == Shape(0, 0));
  CHECK(pinv(Mat::zeros({0, 3})).shape() == Shape(3, 0));
  CHECK(rank(Mat::zeros({0, 3})).value() == 0);
  CHECK_REFUSED(cond(Mat::zeros({0, 3})), ShapeError, "cond", "0x3");
}

CAYLEY_TEST_ALL("bad pages are refused by number and cause", "[decompositions]") {
  using T = TestType;
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    for (const Index n : {3, 40, 260}) {
      CAPTURE(route, n);
      Matrix<T> a = Matrix<T>::identity({n, n, 3});
      a.set(0, n - 1, T(0.5), 2);
      CHECK_REFUSED(eigh(a), NumericalError, "eigh", "page 2", "not symmetric");
      for (const double bad : {not_a_number, infinite}) {
        a.set(0, n - 1, number<T>(bad, 0), 1);
        CHECK_REFUSED(qr(a), NumericalError, "qr", "page 1", "not finite");
        CHECK_REFUSED(svd(a), NumericalError, "svd", "page 1", "not finite");
        CHECK_REFUSED(eigvalsh(a), NumericalError, "eigvalsh", "page 1", "not finite");
        CHECK_REFUSED(eig(a), NumericalError, "eig", "page 1", "not finite");
        CHECK_REFUSED(lstsq(a, a.page(0).col(0)), NumericalError, "lstsq", "page 1", "not finite");
      }
      const auto huge = Matrix<T>::constant({n, n}, std::numeric_limits<Real<T>>::max());
      CHECK_REFUSED(qr(huge), NumericalError, "qr", "overflows");
      CHECK_REFUSED(svdvals(huge), NumericalError, "svdvals", "overflows");
    }
  }
}

CAYLEY_TEST_ALL("the SVD of a tall matrix is refused in its own name", "[decompositions]") {
  auto a = Matrix<TestType>::uniform({9001, 8, 2}, 1);
  a.set(9000, 7, number<TestType>(not_a_number, 0), 1);
  CHECK_REFUSED(svd(a), NumericalError, "svd", "page 1", "not finite");
  const auto huge = Matrix<TestType>::constant({9001, 8}, std::numeric_limits<Real<TestType>>::max());
  CHECK_REFUSED(svdvals(huge), NumericalError, "svdvals", "overflows");
}

TEST_CASE("decompositions refuse wrong shapes, and recording", "[decompositions]") {
  const Mat a = Mat::ones({3, 4});
  CHECK_REFUSED(eigh(a), ShapeError, "eigh", "3x4", "square");
  CHECK_REFUSED(eig(a), ShapeError, "eig", "3x4", "square");
  CHECK_REFUSED(record([&] { (void)svd(a); }), RecordingError, "svd");
  CHECK(rank(a).value() == 1);
}

}  // namespace cayley::test
