// QR from products: if Aᴴ·A = L·Lᴴ, then R = Lᴴ and Q = A·R⁻¹. The triangular solve leaves a small residual for any L,
// but Q is orthonormal only to ε·cond(A)². If it is anywhere near, the same again on Q brings it to ε (Yamamoto and
// others, "Roundoff error analysis of the CholeskyQR2 algorithm", 2015). Pages that are not near take Householder's QR.
#include "operations/algebra.hpp"
#include "operations/decompose.hpp"
#include "operations/page_subset.hpp"
#include "operations/transfer.hpp"
#include "operations/triangular.hpp"

#include <cmath>

namespace cayley::detail {
namespace {

using namespace algebra;

constexpr double near = 0.5;

Window gram_of_rows(const Window& w) { return computed(w * adjoint_of(w)); }

/// Divides the rows by the factor of their Gram matrix, and returns it. A page that has none becomes NaN.
Window orthonormalize_rows(const Window& w, const Window& gram) {
  const Faults ignored(w.storage->backend(), w.shape.pages);
  Window l = decompose_directly(Method::cholesky, gram, Want::vectors, ignored).left;
  substitute(l, Op::none, Triangle::lower, w);
  return l;
}

Factors householder_qr(const Subject& subject, const Window& a) {
  const Faults faults(subject, a.storage->backend(), a.shape.pages);
  Factors factors = decompose_directly(Method::qr, a, Want::vectors, faults);
  faults.require_none();
  return factors;
}

}  // namespace

Factors cholesky_qr(const Subject& subject, const Window& a) {
  const auto [m, n, pages] = a.shape;
  const Index k = std::min(m, n);
  // It becomes Qᴴ. In double precision, floats need one pass and may be as ill-conditioned as they can be.
  const Window w = computed(convert(adjoint_of(columns(a, 0, k)), wide_type(a.type)));
  Window l = orthonormalize_rows(w, gram_of_rows(w));

  // The second term keeps out what is not finite, and what would overflow in R.
  const Window gram = gram_of_rows(w);
  const Value distance = frobenius_norm(gram - identity_like(w.type, k));
  const Value size = convert(leaf(frobenius_norm(a)), Type::float64);
  const std::vector<double> doubts = download_real(subject.operation, computed(distance + 1 / huge_of(a.type) * size));
  const std::vector<Index> far = pages_not_below(doubts, near);
  if (std::ssize(far) == pages) return householder_qr(subject, a);

  const std::size_t unfinished = pages_not_below(doubts, epsilon_of(a.type) * std::sqrt(static_cast<double>(k))).size();
  if (unfinished > far.size()) l = computed(l * Value(orthonormalize_rows(w, gram)));
  const Window q = computed(convert(adjoint_of(w), a.type));
  const NodePtr square = convert(adjoint_of(l), a.type);
  const Window r = computed(k == n ? square : join("qr", square, Edge::right, adjoint_of(q) * columns(a, k, n - k)));

  if (!far.empty()) {
    const PageSubset subset(a.storage->backend(), far);
    const Factors again = householder_qr(subject.part(far), subset.take(a));
    subset.put(again.left, q);
    subset.put(again.middle, r);
  }
  return {q, r, {}};
}

}  // namespace cayley::detail
