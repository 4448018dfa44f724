// QR, singular values and eigenvalues, and what stands on them. Everything here works page by page, is computed when
// it is called, and waits. It throws NumericalError if a page is not finite, does not converge, or has a result that
// overflows. A is m×n, and k is the smaller of the two.
#pragma once

#include <cayley/reductions.hpp>

namespace cayley {

/// Whether orthonormal factors have k columns or rows, or are square.
enum class Basis { thin, full };

/// A = Q·R. Q has orthonormal columns. R is upper triangular, and its diagonal is real and not negative.
template <Element T>
struct Qr {
  Matrix<T> q, r;
};

/// A = U·diag(s)·Vᴴ. U and V have orthonormal columns, and `s` is a falling column of k values.
template <Element T>
struct Svd {
  Matrix<T> u;
  Matrix<Real<T>> s;
  Matrix<T> vh;
};

/// A·V = V·diag(values), where the values are a column, and the vectors are the columns of V and have length 1.
template <Element Value, Element Entry>
struct Eigenpairs {
  Matrix<Value> values;
  Matrix<Entry> vectors;
};

namespace detail {

/// A = left·middle·right, of which a decomposition may lack some.
struct Factors {
  Window left, middle, right;
};

[[nodiscard]] Factors qr(const NodePtr& a, Basis basis);
[[nodiscard]] Factors svd(const NodePtr& a, Basis basis);
[[nodiscard]] Window svdvals(const NodePtr& a);
[[nodiscard]] Factors eigh(const NodePtr& a);
[[nodiscard]] Window eigvalsh(const NodePtr& a);
[[nodiscard]] Factors eig(const NodePtr& a);
[[nodiscard]] Window eigvals(const NodePtr& a);
[[nodiscard]] Window lstsq(const NodePtr& a, const NodePtr& b);
[[nodiscard]] Window pinv(const NodePtr& a, std::optional<double> tolerance);
[[nodiscard]] Window rank(const NodePtr& a, std::optional<double> tolerance);
[[nodiscard]] Window cond(const NodePtr& a);

template <class A>
using RealFor = Real<typename A::value_type>;
template <class A>
using ComplexFor = std::complex<RealFor<A>>;

}  // namespace detail

/// Q is m×k and R is k×n, or m×m and m×n in a full basis.
template <MatrixOperand A>
[[nodiscard]] Qr<typename A::value_type> qr(const A& a, Basis basis = Basis::thin) {
  const detail::Factors factors = detail::qr(a.node(), basis);
  return {MatrixFor<A>(factors.left), MatrixFor<A>(factors.middle)};
}

/// U is m×k and Vᴴ is k×n, or m×m and n×n in a full basis.
template <MatrixOperand A>
[[nodiscard]] Svd<typename A::value_type> svd(const A& a, Basis basis = Basis::thin) {
  const detail::Factors factors = detail::svd(a.node(), basis);
  return {MatrixFor<A>(factors.left), Matrix<detail::RealFor<A>>(factors.middle), MatrixFor<A>(factors.right)};
}

/// The `s` of `svd` alone.
template <MatrixOperand A>
[[nodiscard]] Matrix<detail::RealFor<A>> svdvals(const A& a) {
  return Matrix<detail::RealFor<A>>(detail::svdvals(a.node()));
}

/// The rising eigenvalues and orthonormal eigenvectors of a Hermitian A, from its lower triangle. Throws
/// NumericalError if A is further from Hermitian than √ε·‖A‖.
template <MatrixOperand A>
[[nodiscard]] Eigenpairs<detail::RealFor<A>, typename A::value_type> eigh(const A& a) {
  const detail::Factors factors = detail::eigh(a.node());
  return {Matrix<detail::RealFor<A>>(factors.middle), MatrixFor<A>(factors.left)};
}

/// The `values` of `eigh` alone.
template <MatrixOperand A>
[[nodiscard]] Matrix<detail::RealFor<A>> eigvalsh(const A& a) {
  return Matrix<detail::RealFor<A>>(detail::eigvalsh(a.node()));
}

/// The eigenvalues and right eigenvectors of any square A, as complex numbers and in no particular order.
template <MatrixOperand A>
[[nodiscard]] Eigenpairs<detail::ComplexFor<A>, detail::ComplexFor<A>> eig(const A& a) {
  const detail::Factors factors = detail::eig(a.node());
  return {Matrix<detail::ComplexFor<A>>(factors.middle), Matrix<detail::ComplexFor<A>>(factors.left)};
}

/// The `values` of `eig` alone.
template <MatrixOperand A>
[[nodiscard]] Matrix<detail::ComplexFor<A>> eigvals(const A& a) {
  return Matrix<detail::ComplexFor<A>>(detail::eigvals(a.node()));
}

/// The X of least norm among those that make ‖A·X − B‖ least, for a B of m rows. The rank is judged with the columns
/// of A scaled to the same length, so their units do not matter.
template <MatrixOperand A, MatrixOf<typename A::value_type> B>
[[nodiscard]] MatrixFor<A> lstsq(const A& a, const B& b) {
  return MatrixFor<A>(detail::lstsq(a.node(), b.node()));
}

/// The number of singular values above `tolerance` times the largest. The default is max(m, n)·ε.
template <MatrixOperand A>
[[nodiscard]] Scalar<Index> rank(const A& a, std::optional<double> tolerance = {}) {
  return Scalar<Index>(detail::rank(a.node(), tolerance));
}

/// The n×m Moore-Penrose inverse, from the singular values that `rank` counts.
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> pinv(const A& a, std::optional<double> tolerance = {}) {
  return MatrixFor<A>(detail::pinv(a.node(), tolerance));
}

/// The largest singular value over the smallest, or ∞ if that is 0. Throws ShapeError if there is none.
template <MatrixOperand A>
[[nodiscard]] Scalar<detail::RealFor<A>> cond(const A& a) {
  return Scalar<detail::RealFor<A>>(detail::cond(a.node()));
}

}  // namespace cayley
