// The explicit calls are formulas too, which lower to the call of the same name.
#include <cayley/blas.hpp>

#include "core/checks.hpp"
#include "formula/node.hpp"

namespace cayley::detail {
namespace {

NodePtr with_op(const NodePtr& node, Op op) {
  if (op == Op::none) return node;
  return op == Op::transpose ? transpose(node) : adjoint(node);
}

/// factor·node, or null if the factor is 0 on the host. Either way, a factor of 0 hides NaN in the node.
NodePtr scaled(const char* operation, const NodePtr& factor, const NodePtr& node) {
  const Type type = node->type;
  const bool on_host = factor->kind == Node::Kind::number;
  if (on_host && factor->value.re == 0 && factor->value.im == 0) return nullptr;
  NodePtr product = elementwise(operation, Function::multiply, type, {factor, node});
  if (on_host) return product;
  return elementwise(operation, Function::select, type, {factor, product, real_number(type, 0)});
}

/// C = α·first + β·second.
void write_sum(const char* operation, const NodePtr& alpha, const NodePtr& first, const NodePtr& beta,
               const NodePtr& second, const Window& c) {
  for (const Shape& shape : {first->shape, second->shape}) {
    if (shape.rows != c.shape.rows || shape.cols != c.shape.cols ||
        (shape.pages != c.shape.pages && shape.pages != 1)) {
      fail(operation, "the destination is {}, but what is to be written there is {}", c.shape, shape);
    }
  }
  const NodePtr x = scaled(operation, alpha, first);
  const NodePtr y = scaled(operation, beta, second);
  if (x && y) return write(operation, c, elementwise(operation, Function::add, c.type, {x, y}));
  write(operation, c, x ? x : y ? y : real_number(c.type, 0));
}

}  // namespace

void gemm(const NodePtr& alpha, const NodePtr& a, Op op_a, const NodePtr& b, Op op_b, const NodePtr& beta,
          const Window& c) {
  write_sum("gemm", alpha, product("gemm", with_op(a, op_a), with_op(b, op_b)), beta, leaf(c), c);
}

void gemv(const NodePtr& alpha, const NodePtr& a, Op op, const NodePtr& x, const NodePtr& beta, const Window& y) {
  if (x->shape.cols != 1) fail("gemv", "x is {}, but it must be a column", x->shape);
  write_sum("gemv", alpha, product("gemv", with_op(a, op), x), beta, leaf(y), y);
}

void geam(const NodePtr& alpha, const NodePtr& a, Op op_a, const NodePtr& beta, const NodePtr& b, Op op_b,
          const Window& c) {
  write_sum("geam", alpha, with_op(a, op_a), beta, with_op(b, op_b), c);
}

}  // namespace cayley::detail
