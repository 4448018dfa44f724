// The explicit level: one BLAS call each, into a matrix or view that already has the result's shape. The operators
// lower to the same calls. As in BLAS, an operand whose factor is 0 is not read. The destination may overlap an
// operand. They throw ShapeError and do not wait.
#pragma once

#include <cayley/matrix.hpp>

namespace cayley {

namespace detail {
void gemm(const NodePtr& alpha, const NodePtr& a, Op op_a, const NodePtr& b, Op op_b, const NodePtr& beta,
          const Window& c);
void gemv(const NodePtr& alpha, const NodePtr& a, Op op, const NodePtr& x, const NodePtr& beta, const Window& y);
void geam(const NodePtr& alpha, const NodePtr& a, Op op_a, const NodePtr& beta, const NodePtr& b, Op op_b,
          const Window& c);

/// A host number or a Scalar that can multiply a matrix of T.
template <class F, class T>
concept FactorFor =
    Argument<F> && (Traits<F>::kind <= Kind::scalar) && (ComplexElement<T> || !ComplexElement<ValueOf<F>>);
}  // namespace detail

/// C = α·op(A)·op(B) + β·C.
template <MatrixOperand A, class T = typename A::value_type, detail::FactorFor<T> Alpha, MatrixOf<T> B,
          detail::FactorFor<T> Beta>
void gemm(const Alpha& alpha, const A& a, Op op_a, const B& b, Op op_b, const Beta& beta,
          const View<typename A::value_type>& c) {
  detail::gemm(detail::node_for<T>(alpha), a.node(), op_a, b.node(), op_b, detail::node_for<T>(beta), c.window());
}

/// y = α·op(A)·x + β·y, where x and y are columns.
template <MatrixOperand A, class T = typename A::value_type, detail::FactorFor<T> Alpha, MatrixOf<T> X,
          detail::FactorFor<T> Beta>
void gemv(const Alpha& alpha, const A& a, Op op, const X& x, const Beta& beta, const View<typename A::value_type>& y) {
  detail::gemv(detail::node_for<T>(alpha), a.node(), op, x.node(), detail::node_for<T>(beta), y.window());
}

/// C = α·op(A) + β·op(B).
template <MatrixOperand A, class T = typename A::value_type, detail::FactorFor<T> Alpha, detail::FactorFor<T> Beta,
          MatrixOf<T> B>
void geam(const Alpha& alpha, const A& a, Op op_a, const Beta& beta, const B& b, Op op_b,
          const View<typename A::value_type>& c) {
  detail::geam(detail::node_for<T>(alpha), a.node(), op_a, detail::node_for<T>(beta), b.node(), op_b, c.window());
}

}  // namespace cayley
