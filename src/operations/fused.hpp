// The solvers as one back-end call each. They return nothing, and have computed nothing, where the route or the
// back end declines, or A is empty or not square. A and B must fit each other.
#pragma once

#include <cayley/solve.hpp>

namespace cayley::detail::fused {

/// X is good unless `alarmed`. Then the try_ form tells which pages are not, if any.
struct Checked {
  Window x;
  bool alarmed;
};

// These two wait.
[[nodiscard]] std::optional<Checked> inverse(const char* operation, const NodePtr& a);
/// With `Layout::row_major`, it is the transpose of X that is packed.
[[nodiscard]] std::optional<Checked> solve(const char* operation, const NodePtr& a, const NodePtr& b, Layout layout);

[[nodiscard]] std::optional<UntypedAttempt> try_inverse(const NodePtr& a);
[[nodiscard]] std::optional<UntypedAttempt> try_solve(const NodePtr& a, const NodePtr& b);
[[nodiscard]] std::optional<Window> det(const NodePtr& a);
[[nodiscard]] std::optional<Determinant> slogdet(const NodePtr& a);
[[nodiscard]] std::optional<Window> rcond(const NodePtr& a);
[[nodiscard]] std::optional<Window> adjugate(const NodePtr& a, bool checkerboard);

}  // namespace cayley::detail::fused
