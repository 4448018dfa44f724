// The public decompositions, and what is read from singular values.
#include <cayley/decompositions.hpp>

#include "backend/trace.hpp"
#include "operations/algebra.hpp"
#include "operations/decompose.hpp"

namespace cayley::detail {
namespace {

using namespace algebra;

Factors of_any(const char* operation, Method method, const NodePtr& a, Want want) {
  return decompose({operation, a->shape}, method, materialize(a), want);
}

Factors of_square(const char* operation, Method method, const NodePtr& a, Want want) {
  require_square(operation, "A", a->shape);
  return of_any(operation, method, a, want);
}

/// Orthonormal columns, and more of them until they are square. QR finds a direction for each column of zeros.
Window completed(const char* operation, const Window& q) {
  const auto [m, k, pages] = q.shape;
  if (m == k) return q;
  const NodePtr padded = join(operation, leaf(q), Edge::right, zeros(q.type, {m, m - k, pages}));
  const Window square = decompose({operation, q.shape}, Method::qr, evaluate(padded)).left;
  return computed(join(operation, leaf(q), Edge::right, leaf(columns(square, k, m - k))));
}

/// 1 for each singular value that counts, and 0 for the others.
Value counted(const Window& s, double tolerance) {
  const Window largest = block("rank", s, 0, 0, std::min<Index>(s.shape.rows, 1), 1);
  return entrywise(Function::less, tolerance * against(s, largest), s);
}

double checked_tolerance(const char* operation, const NodePtr& a, std::optional<double> tolerance) {
  if (!tolerance) return static_cast<double>(std::max(a->shape.rows, a->shape.cols)) * epsilon_of(a->type);
  if (!(*tolerance >= 0)) fail<NumericalError>(operation, "the tolerance is {}, but it must be 0 or more", *tolerance);
  return *tolerance;
}

}  // namespace

Factors qr(const NodePtr& a, Basis basis) {
  Factors thin = of_any("qr", Method::qr, a, Want::vectors);
  const auto [m, n, pages] = a->shape;
  if (basis == Basis::thin || m <= n) return thin;
  const NodePtr r = join("qr", leaf(thin.middle), Edge::bottom, zeros(a->type, {m - n, n, pages}));
  return {completed("qr", thin.left), evaluate(r, thin.left.storage->backend()), {}};
}

Factors svd(const NodePtr& a, Basis basis) {
  Factors thin = of_any("svd", Method::svd, a, Want::vectors);
  if (basis == Basis::thin) return thin;
  return {completed("svd", thin.left), thin.middle, computed(transposed(completed("svd", transposed(thin.right))))};
}

Window svdvals(const NodePtr& a) { return of_any("svdvals", Method::svd, a, Want::values).middle; }
Factors eigh(const NodePtr& a) { return of_square("eigh", Method::eigh, a, Want::vectors); }
Window eigvalsh(const NodePtr& a) { return of_square("eigvalsh", Method::eigh, a, Want::values).middle; }
Factors eig(const NodePtr& a) { return of_square("eig", Method::eig, a, Want::vectors); }
Window eigvals(const NodePtr& a) { return of_square("eigvals", Method::eig, a, Want::values).middle; }

Window rank(const NodePtr& a, std::optional<double> tolerance) {
  const double share = checked_tolerance("rank", a, tolerance);
  const Window s = of_any("rank", Method::svd, a, Want::values).middle;
  // The values fall, so the rank is the position of the first that does not count.
  const NodePtr flags = join("rank", counted(s, share), Edge::bottom, zeros(s.type, {1, 1, s.shape.pages}));
  return reduce("rank", Reduction::argmin, flags);
}

Window pinv(const NodePtr& a, std::optional<double> tolerance) {
  const Trace trace("pinv");
  const double share = checked_tolerance("pinv", a, tolerance);
  const auto [u, s, vh] = of_any("pinv", Method::svd, a, Want::vectors);
  const Window divided = computed(entrywise(Function::select, against(vh, counted(s, share)), over(vh, s), 0));
  Window x = computed(adjoint_of(divided) * adjoint_of(u));
  vet({"pinv", a->shape}, x).require_none();
  return x;
}

Window cond(const NodePtr& a) {
  if (a->shape.rows == 0 || a->shape.cols == 0) fail("cond", "the matrix is {}, so it has no singular value", a->shape);
  const Window s = of_any("cond", Method::svd, a, Want::values).middle;
  const Value largest = block("cond", s, 0, 0, 1, 1);
  const Value smallest = block("cond", s, s.shape.rows - 1, 0, 1, 1);
  return computed(entrywise(Function::select, smallest, entrywise(Function::divide, largest, smallest),
                            element::infinity<double>()));
}

}  // namespace cayley::detail
