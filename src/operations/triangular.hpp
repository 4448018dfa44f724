// What the solvers of linear systems share.
#pragma once

#include <cayley/cholesky.hpp>

#include "operations/faults.hpp"

namespace cayley::detail {

/// The shape of X in A·X = B. Throws unless A and B fit.
[[nodiscard]] Shape solution_shape(const char* operation, const NodePtr& a, const NodePtr& b);

/// Overwrites packed right-hand sides with T⁻¹·B, where T is that triangle of op(A). They have A's pages,
/// or any number if A has one. With `faults`, which has A's pages, it also checks X and the diagonal.
void substitute(const Window& a, Op op, Triangle triangle, const Window& b, const Faults* faults = nullptr);

}  // namespace cayley::detail
