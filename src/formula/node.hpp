// A node of a formula.
#pragma once

#include <cayley/detail/formula.hpp>

#include "backend/backend.hpp"

#include <array>
#include <span>

namespace cayley::detail {

/// The longest chain of operations in a formula, and the most that it may have in all.
inline constexpr int max_depth = 1'000'000;
inline constexpr std::size_t max_nodes = 4'000'000;

struct Node {
  enum class Kind : unsigned char {
    leaf,         ///< `window`, as it was at `version`.
    number,       ///< `value`.
    position,     ///< i·row + j·col at entry (i, j).
    triangle,     ///< `value` where that is at most 0, and 0 elsewhere.
    identity,     ///< `value` on the diagonal, and 0 elsewhere.
    elementwise,  ///< `function` of the operands.
    transpose,
    block,      ///< Of the operand, from (row, col).
    pages,      ///< Of the operand, from `page`.
    diagonal,   ///< Of the operand, as a column.
    broadcast,  ///< Repeats the operand along its dimensions of extent 1.
    join,       ///< The first operand from (0, 0), and the second from (row, col).
    reshape,
    product,
  };

  Node(Kind node_kind, Type element_type, const Shape& extents) : kind(node_kind), type(element_type), shape(extents) {}
  Node(const Node&) = default;
  Node& operator=(const Node&) = delete;
  ~Node();

  [[nodiscard]] std::span<const NodePtr> operands() const { return {slots.data(), arity}; }
  /// Also takes in the operand's device, depth and weight.
  void add_operand(const char* operation, NodePtr operand);

  [[nodiscard]] bool is(Function wanted) const { return kind == Kind::elementwise && function == wanted; }
  /// Whether it needs its operand in memory, and so cannot be in the middle of a kernel.
  [[nodiscard]] bool ends_fusion() const { return kind == Kind::product || kind == Kind::reshape; }

  Kind kind;
  Type type;
  Function function = Function::copy;
  /// It is 1×1×pages, and meets every entry of the other operands.
  bool uniform = false;
  unsigned char arity = 0;
  Shape shape;
  Backend* backend = nullptr;  ///< Null if nothing in it is on a device.

  int depth = 1;
  /// How many of each kind are under it and in it, counting shared ones each time, up to a cap.
  int weight = 1;  ///< All nodes.
  int leaves = 0;
  int products = 0;
  int barriers = 0;  ///< The nodes that end fusion.

  std::array<NodePtr, 3> slots;
  Window window;
  std::uint64_t version = 0;
  Number value;
  Index row = 0;
  Index col = 0;
  Index page = 0;
  mutable NodePtr next_orphan;  ///< While it waits to be destroyed.
};

/// A node that takes operands.
[[nodiscard]] std::shared_ptr<Node> make_node(const char* operation, Node::Kind kind, Type type, const Shape& shape,
                                              std::span<const NodePtr> operands);

[[nodiscard]] NodePtr number(Type type, const Number& value);
[[nodiscard]] NodePtr real_number(Type type, double value);
[[nodiscard]] NodePtr position(Type type, const Shape& shape, Index per_row, Index per_col);

/// A leaf's window. Throws StaleExpression if it was written since the leaf was made.
[[nodiscard]] const Window& current_window(const Node& leaf);

/// The same leaf, seen through another window onto its storage.
[[nodiscard]] NodePtr with_window(const Node& leaf, Window window);

}  // namespace cayley::detail
