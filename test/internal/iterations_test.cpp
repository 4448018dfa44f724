// The QR and the SVD that are made of products. A GPU takes them for large pages only, and the CPU never.
#include "operations/decompose.hpp"
#include "support/families.hpp"
#include "support/spectra.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

template <class T>
void check_iterations(const Matrix<T>& a) {
  const detail::Subject subject{"test", a.shape()};
  const detail::Factors qr = detail::cholesky_qr(subject, a.window());
  CHECK(is_qr(a, Matrix<T>(qr.left), Matrix<T>(qr.middle)));
  if (a.rows() < a.cols()) return;
  const detail::Factors svd = detail::polar_svd(subject, a.window(), detail::Want::vectors);
  CHECK(is_svd(a, Matrix<T>(svd.left), Matrix<Real<T>>(svd.middle), Matrix<T>(svd.right)));
}

}  // namespace

CAYLEY_TEST_ALL("the iterations meet the ratios on the hard families, alone and in one batch", "[iterations]") {
  using T = TestType;
  for (const Shape shape : {Shape(40, 40), Shape(45, 12), Shape(12, 45)}) {
    const auto all = families_of_any_rank(shape.rows, shape.cols, field_of<T>, epsilon<T>);
    auto batch = Matrix<T>::zeros({shape.rows, shape.cols, all.size()});
    for (Index k = 0; const Family& family : all) {
      CAPTURE(shape, family.name);
      batch.page(k++) = upload<T>(family.matrix);
      check_iterations(upload<T>(family.matrix));
    }
    check_iterations(batch);
  }
}

TEST_CASE("the iterations name a page that is not finite", "[iterations]") {
  Mat a = Mat::normal({20, 12, 5}, 1);
  a.set(7, 3, infinite, 3);
  const detail::Subject subject{"test", a.shape()};
  CHECK_REFUSED(detail::cholesky_qr(subject, a.window()), NumericalError, "page 3", "not finite");
  CHECK_REFUSED(detail::polar_svd(subject, a.window(), detail::Want::values), NumericalError, "page 3", "not finite");
}

}  // namespace cayley::test
