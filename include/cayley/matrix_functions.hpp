// Functions of a matrix as a whole. They work page by page, and are computed when they are called.
#pragma once

#include <cayley/reductions.hpp>

namespace cayley {

namespace detail {
[[nodiscard]] Window expm(const NodePtr& a);
[[nodiscard]] Window matrix_power(const NodePtr& a, bool is_negative, std::uint64_t magnitude);
[[nodiscard]] Window kron(const NodePtr& a, const NodePtr& b);
}  // namespace detail

/// I + A + A²/2 + …, for a square A. Waits. Throws NumericalError if A is not finite, the result overflows, or A is so
/// large that no digit of it could be trusted.
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> expm(const A& a) {
  return MatrixFor<A>(detail::expm(a.node()));
}

/// Aᵏ for a square A, by repeated squaring. A negative k takes the `inverse`, and so waits and may throw as that does.
template <MatrixOperand A, std::integral K>
[[nodiscard]] MatrixFor<A> matrix_power(const A& a, K k) {
  const auto bits = static_cast<std::uint64_t>(k);
  return MatrixFor<A>(k > 0 ? detail::matrix_power(a.node(), false, bits)
                            : detail::matrix_power(a.node(), true, -bits));
}

/// The Kronecker product, whose block (i, j) is aᵢⱼ·B. Does not wait.
template <MatrixOperand A, MatrixOf<typename A::value_type> B>
[[nodiscard]] MatrixFor<A> kron(const A& a, const B& b) {
  return MatrixFor<A>(detail::kron(a.node(), b.node()));
}

}  // namespace cayley
