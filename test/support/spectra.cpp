#include "support/spectra.hpp"

#include <Eigen/SVD>
#include <unsupported/Eigen/MatrixFunctions>

#include <cmath>
#include <sstream>

#include "support/eigen_pages.hpp"
#include "support/ratios.hpp"

namespace cayley::test {

namespace {

using EigenSvd = Eigen::JacobiSVD<Eigen::MatrixXcd, Eigen::NoQRPreconditioner>;

/// Collects complaints about a result that was computed in some precision.
class Judge {
 public:
  explicit Judge(const Values& computed) : u_(computed.precision / 2) {}

  Judge& that(const char* claim, bool holds) {
    if (!holds) complaints_ << "not " << claim << "; ";
    return *this;
  }

  /// ‖residual‖ / (n·‖size‖·u) is below the limit in every page.
  Judge& small(const char* name, const Reference& residual, const Reference& size, Index n, double limit) {
    if (residual.values().empty()) return *this;
    const auto ratio = [&](Complex r, Complex s) {
      return r == 0.0 ? 0 : r.real() / s.real() / static_cast<double>(n) / u_;
    };
    const double worst = largest(each(norm(residual, Norm::one), size, ratio));
    if (!(worst < limit)) complaints_ << name << " has the ratio " << worst << "; ";
    return *this;
  }

  Judge& rebuilds(const Reference& a, const Reference& rebuilt, double limit) {
    if (a.values().empty()) return that("of the same shape", rebuilt.shape() == a.shape());
    return small("the residual", rebuilt - a, norm(a, Norm::one), std::max(a.rows(), a.cols()), limit);
  }

  Judge& orthonormal(const Reference& q, double limit) {
    return small("orthogonality", adjoint(q) * q - Reference::identity(q.cols()), Reference{{1}}, q.rows(), limit);
  }

  [[nodiscard]] Verdict verdict() const { return {complaints_.str()}; }

 private:
  double u_;
  std::ostringstream complaints_;
};

bool all(const Reference& a, bool (*holds)(Complex)) { return std::ranges::all_of(a.values(), holds); }
bool is_zero(Complex z) { return z == 0.0; }
bool is_not_negative(Complex z) { return z.imag() == 0 && z.real() >= 0; }

bool rises(const Reference& column) {
  const Index steps = std::max<Index>(column.rows() - 1, 0);
  return steps == 0 || all(column.block(1, 0, steps, 1) - column.block(0, 0, steps, 1), is_not_negative);
}

Reference times_columns(const Reference& a, const Reference& column) {
  return hadamard(a, broadcast(transpose(column), a.shape()));
}

/// Eigen's Jacobi SVD takes square matrices unless it compiles a QR, and zeros change no singular value.
EigenSvd padded_svd(const Reference& a, Index k) {
  const Index n = std::max(a.rows(), a.cols());
  Eigen::MatrixXcd square = Eigen::MatrixXcd::Zero(n, n);
  square.topLeftCorner(a.rows(), a.cols()) = eigen_page(a, k);
  return EigenSvd(square, Eigen::ComputeFullU | Eigen::ComputeFullV);
}

}  // namespace

Verdict is_cholesky(const Values& a, const Values& lower) {
  const Reference& l = lower.entries;
  return Judge(lower)
      .that("lower triangular", all(l - lower_triangle(l), is_zero))
      .that("positive on the diagonal", all(l.diagonal(), is_not_negative))
      .rebuilds(a.entries, l * adjoint(l), ratio_limit)
      .verdict();
}

Verdict is_qr(const Values& a, const Values& q, const Values& r) {
  return Judge(r)
      .that("upper triangular", all(r.entries - upper_triangle(r.entries), is_zero))
      .that("positive on the diagonal", all(r.entries.diagonal(), is_not_negative))
      .rebuilds(a.entries, q.entries * r.entries, ratio_limit)
      .orthonormal(q.entries, ratio_limit)
      .verdict();
}

Verdict is_svd(const Values& a, const Values& u, const Values& s, const Values& vh) {
  const auto [m, n, pages] = a.entries.shape();
  if (s.entries.shape() != Shape(std::min(m, n), 1, pages)) return {"s has the wrong shape"};
  return Judge(s)
      .that("falling to 0", rises(-s.entries) && all(s.entries, is_not_negative))
      .rebuilds(a.entries, times_columns(u.entries, s.entries) * vh.entries, 2 * 50)
      .orthonormal(u.entries, 2 * 50)
      .orthonormal(adjoint(vh.entries), 2 * 50)
      .verdict();
}

Verdict is_eigh(const Values& a, const Values& values, const Values& vectors) {
  const Reference& v = vectors.entries;
  return Judge(values)
      .that("rising", rises(values.entries))
      .rebuilds(a.entries, times_columns(v, values.entries) * adjoint(v), 2 * 50)
      .orthonormal(v, 2 * 50)
      .verdict();
}

Verdict is_eig(const Values& a, const Values& values, const Values& vectors) {
  const Reference& v = vectors.entries;
  const Reference squared_lengths = sum(square(abs(v)), Axis::each_column);
  return Judge(values)
      .small("the residual", a.entries * v - times_columns(v, values.entries), norm(a.entries, Norm::one), v.rows(),
             ratio_limit)
      .small("the lengths", 1.0 - squared_lengths, Reference{{1}}, v.rows(), ratio_limit)
      .verdict();
}

Verdict is_pinv(const Values& a, const Values& x) {
  const Reference &p = a.entries, &q = x.entries;
  const Index n = std::max(p.rows(), p.cols());
  const Reference condition = norm(p, Norm::one) * norm(q, Norm::one);
  return Judge(x)
      .small("A·X·A", p * q * p - p, condition * norm(p, Norm::one), n, ratio_limit)
      .small("X·A·X", q * p * q - q, condition * norm(q, Norm::one), n, ratio_limit)
      .small("A·X", p * q - adjoint(p * q), condition, n, ratio_limit)
      .small("X·A", q * p - adjoint(q * p), condition, n, ratio_limit)
      .verdict();
}

Verdict is_orthonormal(const Values& q) { return Judge(q).orthonormal(q.entries, ratio_limit).verdict(); }

Reference svdvals(const Reference& a) {
  const Index count = std::min(a.rows(), a.cols());
  return by_page({count, 1, a.pages()}, [&](Index k) -> Eigen::MatrixXcd {
    return padded_svd(a, k).singularValues().head(count).cast<Complex>();
  });
}

Reference pinv(const Reference& a, Index rank) {
  return by_page({a.cols(), a.rows(), a.pages()}, [&](Index k) -> Eigen::MatrixXcd {
    const EigenSvd svd = padded_svd(a, k);
    Eigen::MatrixXcd v = svd.matrixV().topLeftCorner(a.cols(), rank);
    for (Index j = 0; j < rank; ++j) v.col(j) /= svd.singularValues()(j);
    const Eigen::MatrixXcd uh = svd.matrixU().topLeftCorner(a.rows(), rank).adjoint();
    return v * uh;
  });
}

Reference expm(const Reference& a) {
  return by_page(a.shape(), [&](Index k) -> Eigen::MatrixXcd { return Eigen::MatrixXcd(eigen_page(a, k)).exp(); });
}

Reference hermitian_part(const Reference& a) { return 0.5 * a + 0.5 * adjoint(a); }

Reference positive_definite(Index n, Index pages, unsigned seed, Field field) {
  const Reference root = gaussian({n, n, pages}, seed, field);
  return hermitian_part((1 / static_cast<double>(n)) * (root * adjoint(root))) + Reference::identity(n);
}

Reference of_rank(const Shape& shape, Index rank, unsigned seed, Field field) {
  return whole({shape.rows, rank, shape.pages}, seed, field) * whole({rank, shape.cols, shape.pages}, seed + 1, field);
}

}  // namespace cayley::test
