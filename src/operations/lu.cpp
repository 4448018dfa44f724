// Making a factorization, and what can be read from it without the singularity test.
#include "backend/trace.hpp"
#include "core/window.hpp"
#include "formula/node.hpp"
#include "operations/factorization.hpp"
#include "operations/fused.hpp"
#include "operations/transfer.hpp"

#include <numeric>

namespace cayley::detail {
namespace {

Window signed_adjugate(const char* operation, const NodePtr& a, bool checkerboard) {
  const Trace trace(operation);
  if (auto x = fused::adjugate(a, checkerboard)) return *std::move(x);
  return factor(operation, a, Factorization::Lifetime::one_inverse)->adjugate(checkerboard);
}

}  // namespace

FactorizationPtr factor(const char* operation, const NodePtr& a, Factorization::Lifetime lifetime) {
  require_square(operation, "A", a->shape);
  return std::make_shared<Factorization>(materialize(a), lifetime);
}

FactorizationPtr factor_and_keep(const NodePtr& a) {
  const Trace trace("lu");
  require_square("lu", "A", a->shape);
  return std::make_shared<Factorization>(evaluate(a), Factorization::Lifetime::kept);
}

Determinant determinant(const Factorization& factors) { return factors.determinant(); }

Window rcond(const Factorization& factors) { return factors.judge(factors.invert()).rcond; }

Window det(const NodePtr& a) {
  const Trace trace("det");
  if (auto value = fused::det(a)) return *std::move(value);
  return factor("det", a)->determinant().value;
}

Determinant slogdet(const NodePtr& a) {
  const Trace trace("slogdet");
  if (auto logarithm = fused::slogdet(a)) return *std::move(logarithm);
  return factor("slogdet", a)->determinant();
}

Window rcond(const NodePtr& a) {
  const Trace trace("rcond");
  if (auto value = fused::rcond(a)) return *std::move(value);
  return rcond(*factor("rcond", a, Factorization::Lifetime::one_inverse));
}

Window adjugate(const NodePtr& a) { return signed_adjugate("adjugate", a, false); }

// The cofactors of A are the adjugate of Aᵀ, and the copy that is factored is transposed at no cost.
Window cofactors(const NodePtr& a) {
  require_square("cofactors", "A", a->shape);
  return signed_adjugate("cofactors", transpose(a), false);
}

Window minors(const NodePtr& a) {
  require_square("minors", "A", a->shape);
  return signed_adjugate("minors", transpose(a), true);
}

Window lower_factor(const Factorization& factors) {
  Window lower = evaluate(lower_triangle(leaf(factors.lu())));
  write("lower", diagonal(lower), real_number(lower.type, 1));
  return lower;
}

Window upper_factor(const Factorization& factors) { return evaluate(upper_triangle(leaf(factors.lu()))); }

Window row_order(const Factorization& factors) {
  const std::vector<int> pivots = download<int>("row_order", factors.pivots());
  const Index n = factors.size();
  std::vector<Index> order(pivots.size());
  for (Index first = 0; first < std::ssize(order); first += n) {
    std::iota(&order[first], &order[first] + n, Index{0});
    for (Index k = 0; k < n; ++k) std::swap(order[first + k], order[first + pivots[first + k] - 1]);
  }
  return from_host("row_order", Type::int64, factors.pivots().shape, order.data(),
                   {order.size(), Layout::col_major, {}}, factors.backend().device());
}

}  // namespace cayley::detail
