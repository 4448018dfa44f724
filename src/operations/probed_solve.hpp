// Solving with one matrix without forming its inverse.
#pragma once

#include "operations/factorization.hpp"

#include <optional>

namespace cayley::detail {

/// The solution, which has that shape, if it is finite and the matrix clearly passes the singularity test. Waits.
[[nodiscard]] std::optional<Window> solve_if_clearly_regular(const Factorization& factors, const NodePtr& b,
                                                             const Shape& shape);

}  // namespace cayley::detail
