// Cuts formulas of any size into parts that Lowering can take, without recursion.
#pragma once

#include "formula/fusion.hpp"

namespace cayley::detail {

/// A formula of bounded size with the same values. Parts of it may have been computed to get there, among them each
/// product that it uses more than once. Throws ShapeError past `max_nodes`.
[[nodiscard]] NodePtr bounded(Backend& backend, const NodePtr& node);

/// A formula with the same values and about half of the operations that are not `stored`. The rest have been computed.
[[nodiscard]] NodePtr halved(Backend& backend, const NodePtr& node, const StoredValues& stored);

/// Computes formulas of that shape into destinations that overlap no operand, in as few kernels as hold them.
void compute_together(Backend& backend, std::span<const Assignment> assignments, const Shape& shape);

}  // namespace cayley::detail
