#include "formula/evaluate.hpp"

#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "formula/lowering.hpp"
#include "formula/partition.hpp"

namespace cayley::detail {

Backend& backend_for(const NodePtr& node) { return node->backend != nullptr ? *node->backend : current_backend(); }

std::optional<Window> write_unless_aliased(const Window& destination, const NodePtr& source) {
  if (!destination.storage) return std::nullopt;
  destination.storage->require_usable();
  Backend& backend = destination.storage->backend();
  return Lowering(backend).compute(destination, bounded(backend, source));
}

void write(const char* operation, const Window& destination, const NodePtr& source) {
  const Shape& from = source->shape;
  const Shape& to = destination.shape;
  const bool fits = source->uniform || (from.rows == to.rows && from.cols == to.cols);
  if (!fits || (from.pages != to.pages && from.pages != 1)) {
    fail(operation, "the destination is {} and keeps its shape, but the source is {}", to, from);
  }
  (void)common_backend(operation, backend_of(destination), source->backend);
  if (const auto elsewhere = write_unless_aliased(destination, source)) write(operation, destination, leaf(*elsewhere));
}

Window evaluate(const NodePtr& node, Backend& backend) {
  // The result is allocated last, when the temporaries of a long formula are already freed.
  const NodePtr rest = bounded(backend, node);
  Window result = allocate(backend, node->type, node->shape);
  Lowering(backend).assign(result, rest);
  return result;
}

Window evaluate(const NodePtr& node) { return evaluate(node, backend_for(node)); }

Window materialize(const NodePtr& node) {
  return node->kind == Node::Kind::leaf && node->window.storage ? current_window(*node) : evaluate(node);
}

void reduce_into(const Window& destination, Reduction reduction, const NodePtr& source) {
  Backend& backend = destination.storage->backend();
  const Assignment assignment{destination, bounded(backend, source)};
  Lowering(backend).fuse({&assignment, 1}, source->shape, reduction);
}

NodePtr entry(const char* operation, const NodePtr& node, Index row, Index col, Index page) {
  require_entry(operation, node->shape, row, col, page);
  return leaf(entry(operation, materialize(block(operation, node, row, col, 1, 1)), 0, 0, page));
}

void swap_contents(const Window& a, const Window& b) {
  if (a.shape != b.shape) fail("swap", "the views are {} and {}, but their shapes must match", a.shape, b.shape);
  (void)common_backend("swap", backend_of(a), backend_of(b));
  if (is_same_place(a, b)) return;
  if (may_overlap(a, b)) fail("swap", "the two {} views overlap", a.shape);
  const Window first = evaluate(leaf(a));
  const std::array<Assignment, 2> copies{{{a, leaf(b)}, {b, leaf(first)}}};
  if (count(a.shape) == 0) return;
  // Both copies are made ready before either runs, so that a lack of memory cannot come between them.
  const StoredValues none = [](const Node& /*node*/) -> const Window* { return nullptr; };
  Fusion forth({copies.data(), 1}, a.shape, std::nullopt, none);
  Fusion back({&copies[1], 1}, a.shape, std::nullopt, none);
  forth.submit();
  back.submit();
}

}  // namespace cayley::detail
