// Nodes, and the builders of leaves, element functions and products.
#include "formula/node.hpp"

#include <cayley/scalar.hpp>

#include "backend/element/functions.hpp"
#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace cayley::detail {
namespace {

int capped_sum(int a, int b) { return std::min(a + b, 1 << 29); }

bool is_simple_exponent(const Node& node) {
  return node.kind == Node::Kind::number && node.value.im == 0 && element::is_simple_exponent(node.value.re);
}

bool is_real(const Node& node) {
  if (node.kind == Node::Kind::number) return node.value.im == 0;
  return !is_complex(node.is(Function::convert) ? node.slots[0]->type : node.type);
}

/// Gives an element node the variant of its function that its operands call for.
void specialize(Node& node) {
  if (node.function == Function::pow && is_simple_exponent(*node.slots[1])) node.function = Function::simple_power;
  if (node.function != Function::multiply || !is_complex(node.type)) return;
  // The factor is a real operand before a complex one, and then a number before a Scalar before a matrix.
  const auto claim = [](const Node& x) { return std::tuple(is_real(x), x.uniform, x.kind == Node::Kind::number); };
  if (claim(*node.slots[1]) > claim(*node.slots[0])) std::swap(node.slots[0], node.slots[1]);
  if (is_real(*node.slots[0]) || node.slots[0]->uniform) node.function = Function::scale;
}

std::shared_ptr<Node> make_leaf(const Window& window) {
  auto node = std::make_shared<Node>(Node::Kind::leaf, window.type, window.shape);
  node->window = window;
  node->leaves = 1;
  if (window.storage) {
    window.storage->require_usable();
    node->backend = &window.storage->backend();
    node->version = window.storage->version();
  }
  return node;
}

}  // namespace

Node::~Node() {
  constexpr int safe_recursion = 128;
  if (depth <= safe_recursion) return;
  // A long chain would overflow the stack if each node destroyed the next, so the outermost call takes them in turn.
  // They wait in a list of their own links, since a destructor must not need memory.
  thread_local NodePtr* orphans = nullptr;
  NodePtr mine;
  if (orphans == nullptr) orphans = &mine;
  for (NodePtr& slot : slots) {
    NodePtr operand = std::move(slot);
    if (operand.use_count() != 1 || operand->depth <= safe_recursion) continue;
    operand->next_orphan = std::move(*orphans);
    *orphans = std::move(operand);
  }
  if (orphans != &mine) return;
  while (mine) {
    const NodePtr first = std::move(mine);
    mine = std::move(first->next_orphan);
  }
  orphans = nullptr;
}

void Node::add_operand(const char* operation, NodePtr operand) {
  if (operand->depth >= max_depth) {
    fail(operation, "the formula is more than {} operations deep; compute a part of it with eval", max_depth);
  }
  backend = common_backend(operation, backend, operand->backend);
  depth = std::max(depth, operand->depth + 1);
  weight = capped_sum(weight, operand->weight);
  leaves = capped_sum(leaves, operand->leaves);
  products = capped_sum(products, operand->products);
  barriers = capped_sum(barriers, operand->barriers);
  slots[arity++] = std::move(operand);
}

std::shared_ptr<Node> make_node(const char* operation, Node::Kind kind, Type type, const Shape& shape,
                                std::span<const NodePtr> operands) {
  require_valid(operation, shape);
  auto node = std::make_shared<Node>(kind, type, shape);
  node->products = kind == Node::Kind::product ? 1 : 0;
  node->barriers = node->ends_fusion() ? 1 : 0;
  for (const NodePtr& operand : operands) node->add_operand(operation, operand);
  return node;
}

Shape shape_of(const NodePtr& node) noexcept { return node->shape; }

Device device_of(const NodePtr& node) { return node->backend != nullptr ? node->backend->device() : current_device(); }

NodePtr leaf(const Window& window) { return make_leaf(window); }

NodePtr uniform_leaf(const Window& one_per_page) {
  if (!one_per_page.storage) throw ShapeError("a Scalar was used after it was moved from");
  const auto node = make_leaf(one_per_page);
  node->uniform = true;
  return node;
}

const Window& current_window(const Node& leaf) {
  if (const auto& storage = leaf.window.storage) {
    storage->require_usable();
    if (storage->version() != leaf.version) {
      throw StaleExpression(formatted(
          "an expression was used after its {} operand was written; keep the values in a Matrix, or with eval",
          leaf.shape));
    }
  }
  return leaf.window;
}

NodePtr with_window(const Node& leaf, Window window) {
  auto node = std::make_shared<Node>(leaf);
  node->shape = window.shape;
  node->window = std::move(window);
  node->uniform = false;
  return node;
}

NodePtr number(Type type, const Number& value) {
  auto node = std::make_shared<Node>(Node::Kind::number, type, Shape(1, 1));
  node->uniform = true;
  node->value = value;
  return node;
}

NodePtr number(Type type, const void* value) {
  return number(type, visit_type(type, [&]<class T> {
                  T typed;
                  std::memcpy(&typed, value, sizeof(T));
                  if constexpr (element::Floating<T>) {
                    return Number{element::real_part(typed), element::imaginary_part(typed), 0};
                  } else {
                    return Number{0, 0, typed};
                  }
                }));
}

NodePtr real_number(Type type, double value) { return number(type, Number{value, 0, 0}); }

NodePtr position(Type type, const Shape& shape, Index per_row, Index per_col) {
  auto node = std::make_shared<Node>(Node::Kind::position, type, shape);
  node->row = per_row;
  node->col = per_col;
  return node;
}

NodePtr identity(const char* operation, const Shape& shape, const NodePtr& factor) {
  require_valid(operation, shape);
  auto node = std::make_shared<Node>(Node::Kind::identity, factor->type, shape);
  if (factor->kind == Node::Kind::number) {
    node->value = factor->value;
    return node;
  }
  node->value.re = 1;
  return elementwise(operation, Function::select, factor->type, {node, factor, real_number(factor->type, 0)});
}

Shape common_shape(const char* operation, std::span<const NodePtr> operands) {
  const Node* sized = nullptr;
  Shape paged(1, 1);
  for (const NodePtr& operand : operands) {
    if (pair_pages(operation, paged, operand->shape) != paged.pages) paged = operand->shape;
    if (operand->uniform) continue;
    if (sized != nullptr && (sized->shape.rows != operand->shape.rows || sized->shape.cols != operand->shape.cols)) {
      fail(operation, "the operands are {} and {}, but their rows and columns must match (see broadcast)", sized->shape,
           operand->shape);
    }
    sized = operand.get();
  }
  return sized != nullptr ? Shape(sized->shape.rows, sized->shape.cols, paged.pages) : Shape(1, 1, paged.pages);
}

Device common_device(const char* operation, std::span<const NodePtr> operands) {
  Backend* backend = nullptr;
  for (const NodePtr& operand : operands) backend = common_backend(operation, backend, operand->backend);
  return backend != nullptr ? backend->device() : current_device();
}

NodePtr elementwise(const char* operation, Function function, Type type, std::initializer_list<NodePtr> operands) {
  const bool has_real_result = function == Function::abs || function == Function::real || function == Function::imag ||
                               function == Function::arg || function == Function::equal ||
                               function == Function::not_equal;
  const bool changes_nothing = !is_complex(type) && (function == Function::conj || function == Function::real);
  if (changes_nothing) return *operands.begin();

  const auto node = make_node(operation, Node::Kind::elementwise, has_real_result ? real_type(type) : type,
                              common_shape(operation, operands), {});
  node->function = function;
  node->uniform = std::ranges::all_of(operands, &Node::uniform);
  for (const NodePtr& operand : operands) node->add_operand(operation, convert(operand, type));
  specialize(*node);
  return node;
}

NodePtr convert(const NodePtr& node, Type type) {
  if (node->type == type) return node;
  const auto converted = make_node("cast", Node::Kind::elementwise, type, node->shape, {&node, 1});
  converted->function = Function::convert;
  converted->uniform = node->uniform;
  return converted;
}

NodePtr require_scalar(NodePtr node) {
  if (node->shape.rows != 1 || node->shape.cols != 1)
    fail("Scalar", "the matrix is {}, but it must be 1x1", node->shape);
  return node;
}

}  // namespace cayley::detail
