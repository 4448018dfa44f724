// Functions of each entry. A matrix gives an Expr, a Scalar gives a Scalar, and inside `map` a symbol gives a symbol.
// With several arguments, a number or a Scalar meets every entry. Outside its domain a function gives NaN, as in
// <cmath>. Nothing here waits.
#pragma once

#include <cayley/comparisons.hpp>

#include <limits>

namespace cayley {

template <Operand A>
[[nodiscard]] auto abs(const A& a) {
  return detail::call_real("abs", detail::Function::abs, a);
}

template <RealOperand A>
[[nodiscard]] auto fabs(const A& a) {
  return detail::call("fabs", detail::Function::abs, a);
}

template <Operand A>
[[nodiscard]] auto real(const A& a) {
  return detail::call_real("real", detail::Function::real, a);
}

template <Operand A>
[[nodiscard]] auto imag(const A& a) {
  return detail::call_real("imag", detail::Function::imag, a);
}

/// The angle in the complex plane, from −π to π.
template <Operand A>
[[nodiscard]] auto arg(const A& a) {
  return detail::call_real("arg", detail::Function::arg, a);
}

template <Operand A>
[[nodiscard]] auto conj(const A& a) {
  return detail::call("conj", detail::Function::conj, a);
}

template <Operand A>
[[nodiscard]] auto square(const A& a) {
  return detail::call("square", detail::Function::square, a);
}

template <Operand A>
[[nodiscard]] auto sqrt(const A& a) {
  return detail::call("sqrt", detail::Function::sqrt, a);
}

template <Operand A>
[[nodiscard]] auto exp(const A& a) {
  return detail::call("exp", detail::Function::exp, a);
}

template <Operand A>
[[nodiscard]] auto expm1(const A& a) {
  return detail::call("expm1", detail::Function::expm1, a);
}

template <Operand A>
[[nodiscard]] auto log(const A& a) {
  return detail::call("log", detail::Function::log, a);
}

template <Operand A>
[[nodiscard]] auto log1p(const A& a) {
  return detail::call("log1p", detail::Function::log1p, a);
}

template <RealOperand A>
[[nodiscard]] auto log2(const A& a) {
  return detail::call("log2", detail::Function::log2, a);
}

template <RealOperand A>
[[nodiscard]] auto log10(const A& a) {
  return detail::call("log10", detail::Function::log10, a);
}

template <Operand A>
[[nodiscard]] auto sin(const A& a) {
  return detail::call("sin", detail::Function::sin, a);
}

template <Operand A>
[[nodiscard]] auto cos(const A& a) {
  return detail::call("cos", detail::Function::cos, a);
}

template <Operand A>
[[nodiscard]] auto tan(const A& a) {
  return detail::call("tan", detail::Function::tan, a);
}

template <Operand A>
[[nodiscard]] auto sinh(const A& a) {
  return detail::call("sinh", detail::Function::sinh, a);
}

template <Operand A>
[[nodiscard]] auto cosh(const A& a) {
  return detail::call("cosh", detail::Function::cosh, a);
}

template <Operand A>
[[nodiscard]] auto tanh(const A& a) {
  return detail::call("tanh", detail::Function::tanh, a);
}

template <RealOperand A>
[[nodiscard]] auto asin(const A& a) {
  return detail::call("asin", detail::Function::asin, a);
}

template <RealOperand A>
[[nodiscard]] auto acos(const A& a) {
  return detail::call("acos", detail::Function::acos, a);
}

template <RealOperand A>
[[nodiscard]] auto atan(const A& a) {
  return detail::call("atan", detail::Function::atan, a);
}

template <RealOperand A>
[[nodiscard]] auto erf(const A& a) {
  return detail::call("erf", detail::Function::erf, a);
}

template <RealOperand A>
[[nodiscard]] auto floor(const A& a) {
  return detail::call("floor", detail::Function::floor, a);
}

template <RealOperand A>
[[nodiscard]] auto ceil(const A& a) {
  return detail::call("ceil", detail::Function::ceil, a);
}

/// To the nearest integer, with halves away from zero.
template <RealOperand A>
[[nodiscard]] auto round(const A& a) {
  return detail::call("round", detail::Function::round, a);
}

// These three give 1 or 0, and for a Scalar a Condition.

template <RealOperand A>
[[nodiscard]] auto isnan(const A& a) {
  return detail::compare("isnan", detail::Function::not_equal, a, a);
}

template <RealOperand A>
[[nodiscard]] auto isinf(const A& a) {
  return detail::compare("isinf", detail::Function::equal, abs(a), std::numeric_limits<double>::infinity());
}

template <RealOperand A>
[[nodiscard]] auto isfinite(const A& a) {
  return detail::compare("isfinite", detail::Function::less, abs(a), std::numeric_limits<double>::infinity());
}

/// s = 1 / (1 + e⁻ᵃ), without overflow.
template <Operand A>
[[nodiscard]] auto sigmoid(const A& a) {
  return detail::call("sigmoid", detail::Function::sigmoid, a);
}

/// s·(1 − s), the derivative of the sigmoid at a. It keeps its digits where s rounds to 1.
template <Operand A>
[[nodiscard]] auto sigmoid_gradient(const A& a) {
  return detail::call("sigmoid_gradient", detail::Function::sigmoid_gradient, a);
}

/// The product, entry by entry.
template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto hadamard(const A& a, const B& b) {
  return detail::call("hadamard", detail::Function::multiply, a, b);
}

/// The quotient, entry by entry.
template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto quotient(const A& a, const B& b) {
  return detail::call("quotient", detail::Function::divide, a, b);
}

/// Each entry of a to the power b. This is not a power of the matrix.
template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto pow(const A& a, const B& b) {
  return detail::call("pow", detail::Function::pow, a, b);
}

template <class A, class B>
  requires detail::RealMixable<A, B>
[[nodiscard]] auto atan2(const A& a, const B& b) {
  return detail::call("atan2", detail::Function::atan2, a, b);
}

template <class A, class B>
  requires detail::RealMixable<A, B>
[[nodiscard]] auto hypot(const A& a, const B& b) {
  return detail::call("hypot", detail::Function::hypot, a, b);
}

/// The smaller of each pair of entries, or NaN if either is.
template <class A, class B>
  requires detail::RealMixable<A, B>
[[nodiscard]] auto min(const A& a, const B& b) {
  return detail::call("min", detail::Function::min, a, b);
}

/// The larger of each pair of entries, or NaN if either is.
template <class A, class B>
  requires detail::RealMixable<A, B>
[[nodiscard]] auto max(const A& a, const B& b) {
  return detail::call("max", detail::Function::max, a, b);
}

// Without these two, std::min and std::max would be the better match after `using namespace std`.

template <RealOperand A>
[[nodiscard]] auto min(const A& a, const A& b) {
  return detail::call("min", detail::Function::min, a, b);
}

template <RealOperand A>
[[nodiscard]] auto max(const A& a, const A& b) {
  return detail::call("max", detail::Function::max, a, b);
}

/// As `min`, but where one entry is NaN it gives the other.
template <class A, class B>
  requires detail::RealMixable<A, B>
[[nodiscard]] auto fmin(const A& a, const B& b) {
  return detail::call("fmin", detail::Function::fmin, a, b);
}

/// As `max`, but where one entry is NaN it gives the other.
template <class A, class B>
  requires detail::RealMixable<A, B>
[[nodiscard]] auto fmax(const A& a, const B& b) {
  return detail::call("fmax", detail::Function::fmax, a, b);
}

/// a where the condition is not zero, and b elsewhere. A NaN in the one that is not chosen has no effect.
template <class C, class A, class B>
  requires detail::Mixable<C, A, B>
[[nodiscard]] auto select(const C& condition, const A& a, const B& b) {
  return detail::call("select", detail::Function::select, condition, a, b);
}

/// The same, page by page, with the verdict of a `try_` solver as the condition.
template <class A, class B>
  requires detail::Mixable<A, B>
[[nodiscard]] auto select(const Scalar<bool>& condition, const A& a, const B& b) {
  return detail::call("select", detail::Function::select, condition, a, b);
}

/// The entries converted to T. Complex entries do not become real: say which of real, imag or abs is meant.
template <Element T, class A>
  requires(ComplexElement<T> || !ComplexElement<typename A::value_type>)
[[nodiscard]] auto cast(const A& a) {
  return detail::wrap<A::kind, T>(detail::convert(a.node(), detail::type_of<T>));
}

}  // namespace cayley
