// Building and computing formulas, untyped. Each builder checks shapes and devices; `operation` names it in errors.
#pragma once

#include <cayley/detail/window.hpp>

#include <initializer_list>
#include <span>
#include <vector>

namespace cayley::detail {

[[nodiscard]] Shape shape_of(const NodePtr& node) noexcept;
[[nodiscard]] Device device_of(const NodePtr& node);

[[nodiscard]] NodePtr leaf(const Window& window);

// Uniform nodes have no rows and columns of their own: they meet every entry of the other operands.
[[nodiscard]] NodePtr number(Type type, const void* value);
[[nodiscard]] NodePtr uniform_leaf(const Window& one_per_page);

template <Storable T>
[[nodiscard]] NodePtr number(const T& value) {
  return number(type_of<T>, &value);
}

/// A uniform `factor` on the main diagonal, and zero elsewhere.
[[nodiscard]] NodePtr identity(const char* operation, const Shape& shape, const NodePtr& factor);

/// The function of the operands, entry by entry, after converting them to `type`.
[[nodiscard]] NodePtr elementwise(const char* operation, Function function, Type type,
                                  std::initializer_list<NodePtr> operands);
[[nodiscard]] NodePtr convert(const NodePtr& node, Type type);
[[nodiscard]] NodePtr product(const char* operation, const NodePtr& a, const NodePtr& b);

[[nodiscard]] NodePtr transpose(const NodePtr& node);
[[nodiscard]] NodePtr adjoint(const NodePtr& node);
[[nodiscard]] NodePtr block(const char* operation, const NodePtr& node, Index row, Index col, Index rows, Index cols);
[[nodiscard]] NodePtr page_range(const char* operation, const NodePtr& node, Index first, Index count);
[[nodiscard]] NodePtr diagonal(const NodePtr& node);
[[nodiscard]] NodePtr broadcast(const char* operation, const NodePtr& node, const Shape& shape);
[[nodiscard]] NodePtr reshape(const NodePtr& node, const Shape& shape);
/// `b` joined to that edge of `a`.
[[nodiscard]] NodePtr join(const char* operation, const NodePtr& a, Edge edge, const NodePtr& b);
[[nodiscard]] NodePtr to_pages(const NodePtr& table, Index rows, Index cols, Layout layout);
[[nodiscard]] NodePtr from_pages(const NodePtr& node, Layout layout);
[[nodiscard]] NodePtr add_bias(const NodePtr& node, Edge edge);
[[nodiscard]] NodePtr remove_bias(const NodePtr& node, Edge edge);
[[nodiscard]] NodePtr zero_bias(const NodePtr& node, Edge edge);
[[nodiscard]] NodePtr diag(const NodePtr& node);
[[nodiscard]] NodePtr lower_triangle(const NodePtr& node);
[[nodiscard]] NodePtr upper_triangle(const NodePtr& node);

/// The shape that operands share, where one page pairs with many and uniform nodes fit anything.
[[nodiscard]] Shape common_shape(const char* operation, std::span<const NodePtr> operands);
[[nodiscard]] Device common_device(const char* operation, std::span<const NodePtr> operands);
/// `node` with that shape, and on that device even if it is made of numbers alone.
[[nodiscard]] NodePtr spread(const char* operation, const NodePtr& node, const Shape& shape, Device device);

/// Computes a formula into new storage.
[[nodiscard]] Window evaluate(const NodePtr& node);

/// A window with the formula's values: its own if it is a leaf, or else a new one.
[[nodiscard]] Window materialize(const NodePtr& node);

/// One entry of a formula, as a 1×1 formula.
[[nodiscard]] NodePtr entry(const char* operation, const NodePtr& node, Index row, Index col, Index page);

void print(std::ostream& out, const NodePtr& node);

}  // namespace cayley::detail
