#include <cayley/reductions.hpp>

#include "backend/trace.hpp"
#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "formula/term.hpp"

namespace cayley::detail {
namespace {

Shape reduced_shape(const Shape& shape, std::optional<Axis> axis) {
  if (axis == Axis::across_pages) return {shape.rows, shape.cols, 1};
  return {axis == Axis::each_row ? shape.rows : 1, axis == Axis::each_column ? shape.cols : 1, shape.pages};
}

Type result_type(Reduction reduction, Type type) {
  if (reduction == Reduction::argmin || reduction == Reduction::argmax) return Type::int64;
  return reduction == Reduction::norm ? real_type(type) : type;
}

/// Entries whose sum is the trace. For A·B they are those of A times those of Bᵀ, so the product is never formed.
NodePtr terms_of_trace(const NodePtr& node) {
  Term term = peel({&node}, Division::any);
  if (term.node().kind != Node::Kind::product) return diagonal(node);
  const auto& operands = term.node().slots;
  const NodePtr terms = elementwise("trace", Function::multiply, node->type, {operands[0], transpose(operands[1])});
  term.core = &terms;
  return as_formula(term);
}

}  // namespace

Window reduce(const char* operation, Reduction reduction, const NodePtr& node, std::optional<Axis> axis) {
  const Trace trace(operation);
  const Shape shape = reduced_shape(node->shape, axis);
  const bool folds_nothing = count(node->shape) == 0 && count(shape) != 0;
  if (folds_nothing && reduction != Reduction::sum && reduction != Reduction::norm) {
    fail(operation, "the matrix is {}, so there is no entry to take it from", node->shape);
  }
  Window result = allocate(backend_for(node), result_type(reduction, node->type), shape);
  if (folds_nothing) {
    write(operation, result, real_number(result.type, 0));
  } else {
    reduce_into(result, reduction, node);
  }
  return result;
}

Window dot(const NodePtr& a, const NodePtr& b) {
  return reduce("dot", Reduction::sum, elementwise("dot", Function::conj_multiply, a->type, {a, b}));
}

Window trace(const NodePtr& node) {
  require_square("trace", "A", node->shape);
  return reduce("trace", Reduction::sum, terms_of_trace(node));
}

Window norm(const NodePtr& node, Norm kind) {
  if (kind == Norm::frobenius || count(node->shape) == 0) return reduce("norm", Reduction::norm, node);
  const Window sums = reduce("norm", Reduction::sum, elementwise("norm", Function::abs, node->type, {node}),
                             kind == Norm::one ? Axis::each_column : Axis::each_row);
  return reduce("norm", Reduction::max, leaf(sums));
}

}  // namespace cayley::detail
