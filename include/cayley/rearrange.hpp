// The same entries in other places. Each function gives an Expr, works page by page unless it says otherwise,
// and throws ShapeError if the shapes do not fit.
#pragma once

#include <cayley/matrix.hpp>

namespace cayley {

template <MatrixLike A>
using ExprOf = Expr<typename A::value_type>;

template <MatrixLike A>
[[nodiscard]] ExprOf<A> transpose(const A& a) {
  return ExprOf<A>(detail::transpose(a.node()));
}

/// The conjugate transpose.
template <MatrixLike A>
[[nodiscard]] ExprOf<A> adjoint(const A& a) {
  return ExprOf<A>(detail::adjoint(a.node()));
}

/// The entries in the same column-major order, across pages too, with a shape of the same size.
template <MatrixLike A>
[[nodiscard]] ExprOf<A> reshape(const A& a, const Shape& shape) {
  return ExprOf<A>(detail::reshape(a.node(), shape));
}

/// Repeats a along each dimension in which it has extent 1, to reach `shape`.
template <MatrixLike A>
[[nodiscard]] ExprOf<A> broadcast(const A& a, const Shape& shape) {
  return ExprOf<A>(detail::broadcast("broadcast", a.node(), shape));
}
template <Storable T>
[[nodiscard]] Expr<T> broadcast(const Scalar<T>& a, const Shape& shape) {
  return Expr<T>(detail::broadcast("broadcast", a.node(), shape));
}

/// The matrices side by side. A 0×0 matrix joins anything.
template <MatrixLike A, MatrixOf<typename A::value_type>... Rest>
[[nodiscard]] ExprOf<A> hconcat(const A& a, const Rest&... rest) {
  detail::NodePtr result = a.node();
  ((result = detail::join("hconcat", result, Edge::right, rest.node())), ...);
  return ExprOf<A>(result);
}

/// The matrices one below the other. A 0×0 matrix joins anything.
template <MatrixLike A, MatrixOf<typename A::value_type>... Rest>
[[nodiscard]] ExprOf<A> vconcat(const A& a, const Rest&... rest) {
  detail::NodePtr result = a.node();
  ((result = detail::join("vconcat", result, Edge::bottom, rest.node())), ...);
  return ExprOf<A>(result);
}

/// Row k of the table, which has rows·cols entries in that layout, becomes page k.
template <MatrixLike A>
[[nodiscard]] ExprOf<A> to_pages(const A& table, Index rows, Index cols, Layout layout) {
  return ExprOf<A>(detail::to_pages(table.node(), rows, cols, layout));
}

/// Page k becomes row k of a table.
template <MatrixLike A>
[[nodiscard]] ExprOf<A> from_pages(const A& a, Layout layout) {
  return ExprOf<A>(detail::from_pages(a.node(), layout));
}

/// a with a column or row of ones added at that edge.
template <MatrixOperand A>
[[nodiscard]] ExprOf<A> add_bias(const A& a, Edge edge = Edge::right) {
  return ExprOf<A>(detail::add_bias(a.node(), edge));
}

/// a without the column or row at that edge.
template <MatrixOperand A>
[[nodiscard]] ExprOf<A> remove_bias(const A& a, Edge edge = Edge::right) {
  return ExprOf<A>(detail::remove_bias(a.node(), edge));
}

/// a with zeros in the column or row at that edge.
template <MatrixOperand A>
[[nodiscard]] ExprOf<A> zero_bias(const A& a, Edge edge = Edge::right) {
  return ExprOf<A>(detail::zero_bias(a.node(), edge));
}

/// The square matrix with a column or row on its diagonal.
template <MatrixOperand A>
[[nodiscard]] ExprOf<A> diag(const A& values) {
  return ExprOf<A>(detail::diag(values.node()));
}

/// a with zeros above its diagonal.
template <MatrixOperand A>
[[nodiscard]] ExprOf<A> lower_triangle(const A& a) {
  return ExprOf<A>(detail::lower_triangle(a.node()));
}

/// a with zeros below its diagonal.
template <MatrixOperand A>
[[nodiscard]] ExprOf<A> upper_triangle(const A& a) {
  return ExprOf<A>(detail::upper_triangle(a.node()));
}

}  // namespace cayley
