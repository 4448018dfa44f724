#include <cayley/cayley.hpp>

#include "backend/trace.hpp"
#include "core/checks.hpp"
#include "formula/node.hpp"

#include <limits>

namespace cayley::detail {
namespace {

template <class F>
auto visit_real(Type type, const F& function) {
  return type == Type::float32 ? function.template operator()<float>() : function.template operator()<double>();
}

/// The largest entries along the axis. After subtracting them, exp cannot overflow.
template <class T>
Expr<T> largest(const char* operation, const Expr<T>& a, std::optional<Axis> axis) {
  return Expr<T>(leaf(reduce(operation, Reduction::max, a.node(), axis)));
}

/// exp(a − top), where an entry that equals the top gives 1 even if both are infinite.
template <class T>
Expr<T> shifted_exp(const Expr<T>& a, const Expr<T>& top) {
  return map([](auto x, auto t) { return exp(select(x == t, 0, x - t)); }, a, cayley::broadcast(top, a.shape()));
}

}  // namespace

Window logsumexp(const NodePtr& node, std::optional<Axis> axis) {
  const Trace trace("logsumexp");
  return visit_real(node->type, [&]<class T> {
    const auto total = [&](const Expr<T>& terms) {
      return Expr<T>(leaf(reduce("logsumexp", Reduction::sum, terms.node(), axis)));
    };
    const Expr<T> a(leaf(materialize(node)));
    if (a.size() == 0) return evaluate(log(total(a)).node());
    const Expr<T> top = largest("logsumexp", a, axis);
    return evaluate((top + log(total(shifted_exp(a, top)))).node());
  });
}

Window softmax(const NodePtr& node, Axis axis) {
  const Trace trace("softmax");
  if (count(node->shape) == 0) return evaluate(node);
  return visit_real(node->type, [&]<class T> {
    const Expr<T> a(leaf(materialize(node)));
    const Expr<T> terms = shifted_exp(a, largest("softmax", a, axis));
    const Expr<T> total(leaf(reduce("softmax", Reduction::sum, terms.node(), axis)));
    return evaluate(quotient(terms, cayley::broadcast(total, a.shape())).node());
  });
}

NodePtr one_hot(const NodePtr& labels, Index classes, Type type) {
  const auto [rows, cols, pages] = labels->shape;
  if (rows != 1 && cols != 1) fail("one_hot", "the labels are {}, but they must be a column or a row", labels->shape);
  const bool is_column = cols == 1;
  const Shape shape = is_column ? Shape(rows, classes, pages) : Shape(classes, cols, pages);
  // Compared as doubles, which hold every label and class exactly.
  const Expr<double> label(broadcast("one_hot", convert(labels, Type::float64), shape));
  const Expr<double> index(position(Type::float64, shape, is_column ? 0 : 1, is_column ? 1 : 0));
  const auto indicator = [&](auto l, auto i) {
    return select(l >= 0 && l < classes && l == floor(l), l == i, std::numeric_limits<double>::quiet_NaN());
  };
  return convert(map(indicator, label, index).node(), type);
}

}  // namespace cayley::detail
