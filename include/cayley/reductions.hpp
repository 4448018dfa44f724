// Many entries to one. Without an axis the result is a Scalar with a value for each page. A reduction is computed
// when it is called, in one kernel with the formula under it, and does not wait. It gives the same bits each time.
#pragma once

#include <cayley/scalar.hpp>

namespace cayley {

namespace detail {
[[nodiscard]] Window reduce(const char* operation, Reduction reduction, const NodePtr& node,
                            std::optional<Axis> axis = {});
[[nodiscard]] Window dot(const NodePtr& a, const NodePtr& b);
[[nodiscard]] Window trace(const NodePtr& node);
[[nodiscard]] Window norm(const NodePtr& node, Norm kind);

template <class A>
concept RealMatrix = MatrixLike<A> && RealOperand<A>;
}  // namespace detail

template <MatrixLike A>
using ScalarOf = Scalar<typename A::value_type>;
template <MatrixLike A>
using MatrixFor = Matrix<typename A::value_type>;

/// Sums are kept in double precision, whatever the element type. The sum of nothing is 0.
template <MatrixOperand A>
[[nodiscard]] ScalarOf<A> sum(const A& a) {
  return ScalarOf<A>(detail::reduce("sum", detail::Reduction::sum, a.node()));
}
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> sum(const A& a, Axis axis) {
  return MatrixFor<A>(detail::reduce("sum", detail::Reduction::sum, a.node(), axis));
}

/// Throws ShapeError for the mean of nothing.
template <MatrixOperand A>
[[nodiscard]] ScalarOf<A> mean(const A& a) {
  return ScalarOf<A>(detail::reduce("mean", detail::Reduction::mean, a.node()));
}
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> mean(const A& a, Axis axis) {
  return MatrixFor<A>(detail::reduce("mean", detail::Reduction::mean, a.node(), axis));
}

/// NaN if any entry is. Throws ShapeError if there is none.
template <detail::RealMatrix A>
[[nodiscard]] ScalarOf<A> min(const A& a) {
  return ScalarOf<A>(detail::reduce("min", detail::Reduction::min, a.node()));
}
template <detail::RealMatrix A>
[[nodiscard]] MatrixFor<A> min(const A& a, Axis axis) {
  return MatrixFor<A>(detail::reduce("min", detail::Reduction::min, a.node(), axis));
}

template <detail::RealMatrix A>
[[nodiscard]] ScalarOf<A> max(const A& a) {
  return ScalarOf<A>(detail::reduce("max", detail::Reduction::max, a.node()));
}
template <detail::RealMatrix A>
[[nodiscard]] MatrixFor<A> max(const A& a, Axis axis) {
  return MatrixFor<A>(detail::reduce("max", detail::Reduction::max, a.node(), axis));
}

/// The index of the first NaN, or else of the first smallest entry. Without an axis it is row + col·rows.
/// Throws ShapeError if there is no entry.
template <detail::RealMatrix A>
[[nodiscard]] Scalar<Index> argmin(const A& a) {
  return Scalar<Index>(detail::reduce("argmin", detail::Reduction::argmin, a.node()));
}
template <detail::RealMatrix A>
[[nodiscard]] Matrix<Index> argmin(const A& a, Axis axis) {
  return Matrix<Index>(detail::reduce("argmin", detail::Reduction::argmin, a.node(), axis));
}

template <detail::RealMatrix A>
[[nodiscard]] Scalar<Index> argmax(const A& a) {
  return Scalar<Index>(detail::reduce("argmax", detail::Reduction::argmax, a.node()));
}
template <detail::RealMatrix A>
[[nodiscard]] Matrix<Index> argmax(const A& a, Axis axis) {
  return Matrix<Index>(detail::reduce("argmax", detail::Reduction::argmax, a.node(), axis));
}

/// Σ conj(aᵢⱼ)·bᵢⱼ, for a and b of the same shape.
template <MatrixOperand A, MatrixOf<typename A::value_type> B>
[[nodiscard]] ScalarOf<A> dot(const A& a, const B& b) {
  return ScalarOf<A>(detail::dot(a.node(), b.node()));
}

/// The sum of the diagonal of a square matrix.
template <MatrixOperand A>
[[nodiscard]] ScalarOf<A> trace(const A& a) {
  return ScalarOf<A>(detail::trace(a.node()));
}

/// Overflows or underflows only if the norm itself does. The norm of nothing is 0.
template <MatrixOperand A>
[[nodiscard]] Scalar<Real<typename A::value_type>> norm(const A& a, Norm kind = Norm::frobenius) {
  return Scalar<Real<typename A::value_type>>(detail::norm(a.node(), kind));
}
/// The Euclidean length of each column, each row, or each position across the pages.
template <MatrixOperand A>
[[nodiscard]] Matrix<Real<typename A::value_type>> norm(const A& a, Axis axis) {
  return Matrix<Real<typename A::value_type>>(detail::reduce("norm", detail::Reduction::norm, a.node(), axis));
}

}  // namespace cayley
