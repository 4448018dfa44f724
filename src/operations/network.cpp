#include <cayley/cayley.hpp>

#include "backend/trace.hpp"
#include "core/checks.hpp"
#include "core/submission.hpp"
#include "core/window.hpp"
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

Window softmax_in_one_call(Softmax softmax, const Window& a) {
  Window result = allocate(a.storage->backend(), a.type, a.shape);
  Submission call;
  softmax.a = strided(call.read(a), a);
  softmax.result = strided(call.write(result), result);
  call.submit(softmax);
  return result;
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
  const Softmax call{node->type, node->shape, axis};
  return visit_real(node->type, [&]<class T> {
    if (call.length() == 1) return evaluate(min(max(Expr<T>(node), 1), 1).node());  // 1, or NaN
    const Window values = materialize(node);
    if (current_route() == Route::fastest && values.storage->backend().fuses(call))
      return softmax_in_one_call(call, values);
    const Expr<T> a(leaf(values));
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
  // Compared in a type that holds every label and class exactly.
  const Type exact = labels->type == Type::float32 && classes <= 1 << 24 ? Type::float32 : Type::float64;
  return visit_real(exact, [&]<class T> {
    const Expr<T> label(broadcast("one_hot", convert(labels, exact), shape));
    const Expr<T> index(position(exact, shape, is_column ? 0 : 1, is_column ? 1 : 0));
    const auto indicator = [&](auto l, auto i) {
      const auto nearest_class = fmin(fmax(floor(l), 0), classes - 1);
      return select(l == nearest_class, l == i, std::numeric_limits<T>::quiet_NaN());
    };
    return convert(map(indicator, label, index).node(), type);
  });
}

}  // namespace cayley::detail
