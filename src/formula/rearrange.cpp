// The builders that move entries. On a leaf they only change its window.
#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "formula/node.hpp"

#include <algorithm>

namespace cayley::detail {
namespace {

std::shared_ptr<Node> rearranged(const char* operation, Node::Kind kind, const NodePtr& node, const Shape& shape) {
  return make_node(operation, kind, node->type, shape, {&node, 1});
}

bool is_side(Edge edge) { return edge == Edge::left || edge == Edge::right; }

/// `node` with a column or row of that value at the edge.
NodePtr bordered(const char* operation, const NodePtr& node, Edge edge, double value) {
  const Shape border = is_side(edge) ? Shape(node->shape.rows, 1) : Shape(1, node->shape.cols);
  return join(operation, node, edge, broadcast(operation, real_number(node->type, value), border));
}

NodePtr without_edge(const char* operation, const NodePtr& node, Edge edge) {
  const Shape& shape = node->shape;
  if ((is_side(edge) ? shape.cols : shape.rows) == 0) {
    fail(operation, "the matrix is {}, so it has no {} at that edge", shape, is_side(edge) ? "column" : "row");
  }
  return block(operation, node, edge == Edge::top ? 1 : 0, edge == Edge::left ? 1 : 0,
               shape.rows - (is_side(edge) ? 0 : 1), shape.cols - (is_side(edge) ? 1 : 0));
}

/// `node` where i·per_row + j·per_col is at most 0, and zero elsewhere.
NodePtr triangle(const char* operation, const NodePtr& node, Index per_row, Index per_col) {
  const auto inside = make_node(operation, Node::Kind::triangle, node->type, {node->shape.rows, node->shape.cols}, {});
  inside->value.re = 1;
  inside->row = per_row;
  inside->col = per_col;
  return elementwise(operation, Function::select, node->type, {inside, node, real_number(node->type, 0)});
}

}  // namespace

NodePtr transpose(const NodePtr& node) {
  if (node->kind == Node::Kind::leaf) return with_window(*node, transposed(node->window));
  if (node->kind == Node::Kind::transpose) return node->slots[0];
  return rearranged("transpose", Node::Kind::transpose, node, transposed(node->shape));
}

NodePtr adjoint(const NodePtr& node) { return elementwise("adjoint", Function::conj, node->type, {transpose(node)}); }

NodePtr block(const char* operation, const NodePtr& node, Index row, Index col, Index rows, Index cols) {
  if (node->kind == Node::Kind::leaf) return with_window(*node, block(operation, node->window, row, col, rows, cols));
  require_block(operation, node->shape, row, col, rows, cols);
  const auto part = rearranged(operation, Node::Kind::block, node, {rows, cols, node->shape.pages});
  part->row = row;
  part->col = col;
  return part;
}

NodePtr page_range(const char* operation, const NodePtr& node, Index first, Index count) {
  if (node->kind == Node::Kind::leaf) return with_window(*node, page_range(operation, node->window, first, count));
  require_pages(operation, node->shape, first, count);
  if (count == node->shape.pages) return node;
  const auto part = rearranged(operation, Node::Kind::pages, node, {node->shape.rows, node->shape.cols, count});
  part->page = first;
  return part;
}

NodePtr diagonal(const NodePtr& node) {
  if (node->kind == Node::Kind::leaf) return with_window(*node, diagonal(node->window));
  const auto [rows, cols, pages] = node->shape;
  return rearranged("diagonal", Node::Kind::diagonal, node, {std::min(rows, cols), 1, pages});
}

NodePtr broadcast(const char* operation, const NodePtr& node, const Shape& shape) {
  require_valid(operation, shape);
  const Shape& from = node->shape;
  if (from == shape && !node->uniform) return node;
  const auto reaches = [](Index extent, Index wanted) { return extent == 1 || extent == wanted; };
  if (!reaches(from.rows, shape.rows) || !reaches(from.cols, shape.cols) || !reaches(from.pages, shape.pages)) {
    fail(operation, "cannot repeat {} to fill {}: each extent must be 1 or the same", from, shape);
  }
  return rearranged(operation, Node::Kind::broadcast, node, shape);
}

NodePtr spread(const char* operation, const NodePtr& node, const Shape& shape, Device device) {
  // A Scalar that the function captured may bring pages of its own.
  const Shape paged(shape.rows, shape.cols, pair_pages(operation, shape, node->shape));
  NodePtr result = broadcast(operation, node, paged);
  Backend* backend = common_backend(operation, result->backend, &backend_of(device));
  if (result->backend != nullptr) return result;
  const auto placed = rearranged(operation, Node::Kind::broadcast, result, paged);
  placed->backend = backend;
  return placed;
}

NodePtr reshape(const NodePtr& node, const Shape& shape) {
  require_valid("reshape", shape);
  if (count(shape) != count(node->shape)) {
    fail("reshape", "{} has {} entries, but {} has {}", node->shape, count(node->shape), shape, count(shape));
  }
  if (shape == node->shape) return node;
  if (node->kind == Node::Kind::leaf) {
    if (auto window = try_reshape(node->window, shape)) return with_window(*node, *std::move(window));
  }
  return rearranged("reshape", Node::Kind::reshape, node, shape);
}

NodePtr join(const char* operation, const NodePtr& a, Edge edge, const NodePtr& b) {
  if (a->shape == Shape()) return b;
  if (b->shape == Shape()) return a;
  const bool side_by_side = is_side(edge);
  if (side_by_side ? a->shape.rows != b->shape.rows : a->shape.cols != b->shape.cols) {
    fail(operation, "the operands are {} and {}, but their {} must be as many", a->shape, b->shape,
         side_by_side ? "rows" : "columns");
  }
  const std::array parts = edge == Edge::right || edge == Edge::bottom ? std::array{a, b} : std::array{b, a};
  const Index row = side_by_side ? 0 : parts[0]->shape.rows;
  const Index col = side_by_side ? parts[0]->shape.cols : 0;
  const Shape shape(row + parts[1]->shape.rows, col + parts[1]->shape.cols, pair_pages(operation, a->shape, b->shape));
  const auto node = make_node(operation, Node::Kind::join, a->type, shape, parts);
  node->row = row;
  node->col = col;
  return node;
}

NodePtr to_pages(const NodePtr& table, Index rows, Index cols, Layout layout) {
  require_one_page("to_pages", table->shape);
  const Shape shape(rows, cols, table->shape.rows);
  require_valid("to_pages", shape);
  if (rows * cols != table->shape.cols) {
    fail("to_pages", "the table is {}, but a {}x{} page needs {} columns", table->shape, rows, cols, rows * cols);
  }
  if (layout == Layout::col_major) return reshape(transpose(table), shape);
  return transpose(reshape(transpose(table), transposed(shape)));
}

NodePtr from_pages(const NodePtr& node, Layout layout) {
  const Shape columns(node->shape.rows * node->shape.cols, node->shape.pages);
  return transpose(reshape(layout == Layout::col_major ? node : transpose(node), columns));
}

NodePtr add_bias(const NodePtr& node, Edge edge) { return bordered("add_bias", node, edge, 1); }

NodePtr remove_bias(const NodePtr& node, Edge edge) { return without_edge("remove_bias", node, edge); }

NodePtr zero_bias(const NodePtr& node, Edge edge) {
  return bordered("zero_bias", without_edge("zero_bias", node, edge), edge, 0);
}

NodePtr diag(const NodePtr& node) {
  const auto [rows, cols, pages] = node->shape;
  if (rows != 1 && cols != 1) {
    fail("diag", "the values are {}, but they must be a column or a row; a matrix's own are its diagonal()",
         node->shape);
  }
  const Index n = cols == 1 ? rows : cols;
  return elementwise("diag", Function::select, node->type,
                     {identity("diag", {n, n}, real_number(node->type, 1)), broadcast("diag", node, {n, n, pages}),
                      real_number(node->type, 0)});
}

NodePtr lower_triangle(const NodePtr& node) { return triangle("lower_triangle", node, -1, 1); }

NodePtr upper_triangle(const NodePtr& node) { return triangle("upper_triangle", node, 1, -1); }

}  // namespace cayley::detail
