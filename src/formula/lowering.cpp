#include "formula/lowering.hpp"

#include "core/checks.hpp"
#include "core/window.hpp"
#include "formula/partition.hpp"

#include <algorithm>

namespace cayley::detail {

std::optional<Window> Lowering::compute(const Window& destination, const NodePtr& node) {
  if (try_in_place(destination, node) == Outcome::done) return std::nullopt;
  Window elsewhere = allocate(backend_, destination.type, destination.shape);
  assign(elsewhere, node);
  return elsewhere;
}

void Lowering::assign(const Window& destination, const NodePtr& node) {
  if (const auto elsewhere = compute(destination, node)) assign(destination, leaf(*elsewhere));
}

void Lowering::fuse(std::span<const Assignment> assignments, const Shape& shape, std::optional<Reduction> reduction) {
  if (count(shape) != 0) (void)try_kernel(assignments, shape, reduction);
}

const Window& Lowering::materialize(const NodePtr& node) {
  if (const Window* window = stored(*node)) return *window;
  Window window = allocate(backend_, node->type, node->shape);
  assign(window, node);
  return computed_.emplace(node.get(), Assignment{std::move(window), node}).first->second.destination;
}

const Window* Lowering::stored(const Node& node) const {
  if (node.kind == Node::Kind::leaf) return &current_window(node);
  const auto found = computed_.find(&node);
  return found != computed_.end() ? &found->second.destination : nullptr;
}

Lowering::Outcome Lowering::try_in_place(const Window& destination, const NodePtr& node) {
  if (count(destination.shape) == 0) return Outcome::done;
  if (const Window* window = stored(*node)) {
    if (is_same_place(*window, destination)) return Outcome::done;
  } else if (node->kind == Node::Kind::reshape) {
    // The operand is computed straight into the destination, seen in the operand's shape.
    const auto seen = node->shape == destination.shape ? try_reshape(destination, node->slots[0]->shape) : std::nullopt;
    if (seen) return try_in_place(*seen, node->slots[0]);
  } else if (node->kind == Node::Kind::transpose && node->slots[0]->kind == Node::Kind::reshape) {
    // That saves `from_pages` a pass, unless BLAS is to write a destination with such strides.
    if (try_in_place(transposed(destination), node->slots[0]) == Outcome::done) return Outcome::done;
  } else if (node->type != Type::int64 && node->type != Type::boolean) {
    if (const Outcome outcome = try_product(destination, node); outcome != Outcome::does_not_apply) return outcome;
    if (const Outcome outcome = try_sum(destination, node); outcome != Outcome::does_not_apply) return outcome;
  }
  const Assignment assignment{destination, node};
  return try_kernel({&assignment, 1}, destination.shape, std::nullopt);
}

void Lowering::materialize_barriers(const NodePtr& node, std::vector<const Node*>& seen) {
  if (node->arity == 0 || stored(*node) != nullptr || std::ranges::contains(seen, node.get())) return;
  if (node->ends_fusion()) {
    (void)materialize(node);
    return;
  }
  seen.push_back(node.get());
  for (const NodePtr& operand : node->operands()) materialize_barriers(operand, seen);
}

Lowering::Outcome Lowering::try_kernel(std::span<const Assignment> assignments, const Shape& shape,
                                       std::optional<Reduction> reduction) {
  std::vector<const Node*> seen;
  for (const Assignment& assignment : assignments) materialize_barriers(assignment.source, seen);

  const StoredValues lookup = [this](const Node& node) { return stored(node); };
  Fusion fusion(assignments, shape, reduction, lookup);
  if (fusion.fits()) {
    if (fusion.overwrites_input()) return Outcome::overlaps;
    fusion.submit();
    return Outcome::done;
  }

  // A node that is asked for in many places counts once in each, so a formula of bounded size may still not fit.
  if (assignments.size() > 1) {
    fuse(assignments.first(assignments.size() / 2), shape);
    fuse(assignments.subspan(assignments.size() / 2), shape);
    return Outcome::done;
  }
  const Assignment rest{assignments[0].destination, halved(backend_, assignments[0].source, lookup)};
  return try_kernel({&rest, 1}, shape, reduction);
}

}  // namespace cayley::detail
