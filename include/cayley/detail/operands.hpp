// What may stand in a formula, and the type that a mix of operands gives.
#pragma once

#include <cayley/detail/formula.hpp>

namespace cayley {

namespace detail {
/// In a mix of operands, the last of these kinds that is present decides what the result is.
enum class Kind { number, scalar, matrix, symbol };
}  // namespace detail

/// A Matrix, View, ConstView or Expr.
template <class A>
concept MatrixLike = (A::kind == detail::Kind::matrix);

/// One of those, of a type that Cayley computes with.
template <class A>
concept MatrixOperand = MatrixLike<A> && Element<typename A::value_type>;

template <class A, class T>
concept MatrixOf = MatrixLike<A> && std::same_as<typename A::value_type, T>;

/// What an element function takes: a matrix, view, expression, Scalar, Condition or Symbol.
template <class A>
concept Operand = std::same_as<decltype(A::kind), const detail::Kind> && Element<typename A::value_type>;

template <class A>
concept RealOperand = Operand<A> && RealElement<typename A::value_type>;

namespace detail {

template <class A>
struct Traits {
  static constexpr Kind kind = A::kind;
  using type = typename A::value_type;
};
template <HostNumber A>
struct Traits<A> {
  static constexpr Kind kind = Kind::number;
  using type = A;
};

template <class A>
using ValueOf = typename Traits<A>::type;

template <Kind K, class... A>
inline constexpr bool has_kind = ((Traits<A>::kind == K) || ...);

template <class A>
concept Argument = Operand<A> || HostNumber<A>;

/// Whether entries of type From convert to To without being asked. An imaginary part is never dropped.
template <class From, class To>
concept ConvertsTo = std::same_as<From, To> || ComplexElement<To> || (RealElement<To> && !ComplexElement<From>);

/// A Scalar or Condition whose values convert to T.
template <class A, class T>
concept ScalarFor = (A::kind == Kind::scalar) && ConvertsTo<typename A::value_type, T>;

/// Arguments that one element function can combine. A symbol stands for one entry, so it never meets a matrix.
template <class... A>
concept Mixable =
    (Argument<A> && ...) && (Operand<A> || ...) && !(has_kind<Kind::symbol, A...> && has_kind<Kind::matrix, A...>);

template <class... A>
concept RealMixable = Mixable<A...> && (!ComplexElement<ValueOf<A>> && ...);

template <class... A>
struct Mix {
  static constexpr Kind kind = has_kind<Kind::symbol, A...>   ? Kind::symbol
                               : has_kind<Kind::matrix, A...> ? Kind::matrix
                                                              : Kind::scalar;
  template <class Precision>
  static constexpr bool leads = ((Traits<A>::kind == kind && std::same_as<Real<ValueOf<A>>, Precision>) || ...);
  static_assert(kind == Kind::scalar || !(leads<float> && leads<double>),
                "these operands differ in precision: convert one with cayley::cast<T>");

  using Precision = std::conditional_t<leads<double>, double, float>;
  using type = std::conditional_t<(ComplexElement<ValueOf<A>> || ...), std::complex<Precision>, Precision>;
};

/// The element type of a mix: the precision of its leading operands, and complex if any operand is.
template <class... A>
using Common = typename Mix<A...>::type;

template <Kind K, class T>
[[nodiscard]] auto wrap(NodePtr node) {
  if constexpr (K == Kind::symbol) {
    return Symbol<T>(std::move(node));
  } else if constexpr (K == Kind::matrix) {
    return Expr<T>(std::move(node));
  } else {
    return Scalar<T>(evaluate(node));
  }
}

template <class T, HostNumber N>
[[nodiscard]] constexpr T number_as(const N& value) {
  if constexpr (ComplexElement<N>) {
    return static_cast<T>(value);
  } else {
    return T(static_cast<Real<T>>(value));
  }
}

template <class T, class A>
[[nodiscard]] NodePtr node_for(const A& a) {
  if constexpr (HostNumber<A>) {
    return number(number_as<T>(a));
  } else {
    return a.node();
  }
}

/// The operand or number, converted to T.
template <class T, class A>
[[nodiscard]] NodePtr node_as(const A& a) {
  return convert(node_for<T>(a), type_of<T>);
}

/// An element function of any mix of operands.
template <class... A>
[[nodiscard]] NodePtr formula_of(const char* operation, Function function, const A&... a) {
  using T = Common<A...>;
  return elementwise(operation, function, type_of<T>, {node_for<T>(a)...});
}

template <class... A>
[[nodiscard]] auto call(const char* operation, Function function, const A&... a) {
  return wrap<Mix<A...>::kind, Common<A...>>(formula_of(operation, function, a...));
}

/// For functions whose result is real even where their operands are complex.
template <class... A>
[[nodiscard]] auto call_real(const char* operation, Function function, const A&... a) {
  return wrap<Mix<A...>::kind, Real<Common<A...>>>(formula_of(operation, function, a...));
}

}  // namespace detail
}  // namespace cayley
