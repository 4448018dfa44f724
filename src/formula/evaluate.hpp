// Computing formulas of any size. The rest of these functions are declared in <cayley/detail/formula.hpp>.
#pragma once

#include "formula/node.hpp"

namespace cayley::detail {

/// The formula's device, or the current one if it is made of numbers alone.
[[nodiscard]] Backend& backend_for(const NodePtr& node);

[[nodiscard]] Window evaluate(const NodePtr& node, Backend& backend);

/// As `write`, but where the destination overlaps an operand it returns the values in a new window.
[[nodiscard]] std::optional<Window> write_unless_aliased(const Window& destination, const NodePtr& source);

/// Folds each dimension in which the destination has extent 1. The source is not empty.
void reduce_into(const Window& destination, Reduction reduction, const NodePtr& source);

}  // namespace cayley::detail
