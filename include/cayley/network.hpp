// What a neural network needs, in forms that neither overflow nor cancel. Nothing here waits.
#pragma once

#include <cayley/reductions.hpp>

namespace cayley {

namespace detail {
[[nodiscard]] Window logsumexp(const NodePtr& node, std::optional<Axis> axis = {});
[[nodiscard]] Window softmax(const NodePtr& node, Axis axis);
[[nodiscard]] NodePtr one_hot(const NodePtr& labels, Index classes, Type type);
}  // namespace detail

/// −y·log(h) − (1 − y)·log(1 − h) with h = sigmoid(z), entry by entry, from the logits z. Sum it for the loss.
template <class Logits, class Targets>
  requires detail::RealMixable<Logits, Targets>
[[nodiscard]] auto sigmoid_cross_entropy(const Logits& z, const Targets& y) {
  return detail::call("sigmoid_cross_entropy", detail::Function::sigmoid_cross_entropy, z, y);
}

/// log Σ exp(aᵢⱼ), of each page or along an axis. It is −∞ for no entries.
template <detail::RealMatrix A>
[[nodiscard]] ScalarOf<A> logsumexp(const A& a) {
  return ScalarOf<A>(detail::logsumexp(a.node()));
}
template <detail::RealMatrix A>
[[nodiscard]] MatrixFor<A> logsumexp(const A& a, Axis axis) {
  return MatrixFor<A>(detail::logsumexp(a.node(), axis));
}

/// exp(aᵢⱼ), scaled so that each row (Axis::each_row), each column or each position across the pages sums to 1.
template <detail::RealMatrix A>
[[nodiscard]] MatrixFor<A> softmax(const A& a, Axis axis) {
  return MatrixFor<A>(detail::softmax(a.node(), axis));
}

/// For a column of n labels, an n × classes Expr with a 1 in row i at column labelᵢ, and 0 elsewhere. For a row of
/// labels it is classes × n. A label that is not a whole number from 0 to classes − 1 gives NaN throughout.
/// Labels of type Index, as from `argmax`, need the result's type: `one_hot<double>(labels, 10)`.
template <RealElement T, MatrixLike Labels>
  requires(!ComplexElement<typename Labels::value_type>)
[[nodiscard]] Expr<T> one_hot(const Labels& labels, Index classes) {
  return Expr<T>(detail::one_hot(labels.node(), classes, detail::type_of<T>));
}
template <detail::RealMatrix Labels>
[[nodiscard]] auto one_hot(const Labels& labels, Index classes) {
  return one_hot<typename Labels::value_type>(labels, classes);
}

}  // namespace cayley
