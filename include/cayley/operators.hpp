// Arithmetic. Between two matrices `*` is the matrix product; a number or a Scalar meets every entry.
// Matrices give an Expr, and throw ShapeError at once if they do not fit. Nothing here waits.
#pragma once

#include <cayley/comparisons.hpp>

namespace cayley {

template <Operand A>
[[nodiscard]] auto operator-(const A& a) {
  return detail::call("operator-", detail::Function::negate, a);
}

template <Operand A>
[[nodiscard]] auto operator+(const A& a) {
  return detail::wrap<A::kind, typename A::value_type>(a.node());
}

template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto operator+(const A& a, const B& b) {
  return detail::call("operator+", detail::Function::add, a, b);
}

template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto operator-(const A& a, const B& b) {
  return detail::call("operator-", detail::Function::subtract, a, b);
}

template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto operator*(const A& a, const B& b) {
  if constexpr (MatrixLike<A> && MatrixLike<B>) {
    using T = detail::Common<A, B>;
    constexpr detail::Type type = detail::type_of<T>;
    return Expr<T>(detail::product("operator*", detail::convert(a.node(), type), detail::convert(b.node(), type)));
  } else {
    return detail::call("operator*", detail::Function::multiply, a, b);
  }
}

template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto operator/(const A& a, const B& b) {
  static_assert(!(MatrixLike<A> && MatrixLike<B>),
                "write quotient(a, b) to divide entry by entry, or right_divide(a, b) for a times the inverse of b");
  return detail::call("operator/", detail::Function::divide, a, b);
}

namespace detail {
/// What `+=` and the like may change: a variable, or a view even if it is const or a temporary.
template <class A, class Plain = std::remove_cvref_t<A>>
concept Target = Operand<Plain> && (std::same_as<A, Plain&> || std::same_as<Plain, View<typename Plain::value_type>>);
}  // namespace detail

template <detail::Target A, class B>
A&& operator+=(A&& a, const B& b) {
  a = a + b;
  return std::forward<A>(a);
}

template <detail::Target A, class B>
A&& operator-=(A&& a, const B& b) {
  a = a - b;
  return std::forward<A>(a);
}

template <detail::Target A, class B>
A&& operator*=(A&& a, const B& b) {
  a = a * b;
  return std::forward<A>(a);
}

template <detail::Target A, class B>
A&& operator/=(A&& a, const B& b) {
  a = a / b;
  return std::forward<A>(a);
}

}  // namespace cayley
