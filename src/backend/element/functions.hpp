// What each element function computes, for every device: an overload of `evaluate` for each Function. Its parameters
// tell the tables and the compilers how many operands it takes, and of which types.
#pragma once

#include "backend/element/complex_math.hpp"
#include "backend/element/power.hpp"

namespace cayley::element {

template <Function F>
struct Tag {};

/// log(1 + x) for x from 0 to 1. Knowing the range halves the work of the general function in double precision.
template <RealNumber R>
CAYLEY_PORTABLE R log1p_of_fraction(R x) {
  // log(1 + x) = 2·atanh(x / (x + 2)) = log 2 + 2·atanh((x − 1) / (x + 3)), and one of those is below 0.172.
  const bool upper = x > R(0.4142);
  const R s = (upper ? x - 1 : x) / (x + (upper ? 3 : 2));
  const R s2 = s * s;
  constexpr int terms = is_same<R, float> ? 4 : 10;
  R series = R(2) / (2 * terms + 1);
  for (int k = terms - 1; k >= 0; --k) series = series * s2 + R(2) / R(2 * k + 1);
  return s * series + (upper ? R(ln2) : 0);
}

/// e⁻ˣ or eˣ, whichever has magnitude at most 1.
template <Floating T>
CAYLEY_PORTABLE T decaying_exp(T x) {
  if constexpr (is_complex<T>) {
    return exp(x.re < 0 ? x : -x);
  } else {
    return exp(-fabs(x));
  }
}

// clang-format off
template <class T> CAYLEY_PORTABLE T evaluate(Tag<Function::copy>, T x) { return x; }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::negate>, T x) { return -x; }
template <Floating T> CAYLEY_PORTABLE auto evaluate(Tag<Function::abs>, T x) { return magnitude(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::conj>, T x) { return conjugate(x); }
template <Floating T> CAYLEY_PORTABLE auto evaluate(Tag<Function::real>, T x) { return real_part(x); }
template <Floating T> CAYLEY_PORTABLE auto evaluate(Tag<Function::imag>, T x) { return imaginary_part(x); }
template <Floating T> CAYLEY_PORTABLE auto evaluate(Tag<Function::arg>, T x) { return atan2(imaginary_part(x), real_part(x)); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::square>, T x) { return x * x; }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::sqrt>, T x) { return sqrt(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::exp>, T x) { return exp(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::expm1>, T x) { return expm1(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::log>, T x) { return log(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::log1p>, T x) { return log1p(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::log2>, T x) { return ::log2(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::log10>, T x) { return ::log10(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::sin>, T x) { return sin(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::cos>, T x) { return cos(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::tan>, T x) { return tan(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::sinh>, T x) { return sinh(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::cosh>, T x) { return cosh(x); }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::tanh>, T x) { return tanh(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::asin>, T x) { return ::asin(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::acos>, T x) { return ::acos(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::atan>, T x) { return ::atan(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::erf>, T x) { return ::erf(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::floor>, T x) { return ::floor(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::ceil>, T x) { return ::ceil(x); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::round>, T x) { return ::round(x); }

template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::add>, T x, T y) { return x + y; }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::subtract>, T x, T y) { return x - y; }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::multiply>, T x, T y) { return x * y; }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::divide>, T x, T y) { return x / y; }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::conj_multiply>, T x, T y) { return conjugate(x) * y; }
template <Floating T> CAYLEY_PORTABLE T evaluate(Tag<Function::pow>, T x, T y) { return power(x, y); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::atan2>, T x, T y) { return atan2(x, y); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::hypot>, T x, T y) { return magnitude(Complex<T>(x, y)); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::min>, T x, T y) { return smaller(x, y); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::max>, T x, T y) { return larger(x, y); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::fmin>, T x, T y) { return x < y || is_nan(y) ? x : y; }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::fmax>, T x, T y) { return x > y || is_nan(y) ? x : y; }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::less>, T x, T y) { return T(x < y); }
template <RealNumber T> CAYLEY_PORTABLE T evaluate(Tag<Function::less_equal>, T x, T y) { return T(x <= y); }
template <Floating T> CAYLEY_PORTABLE auto evaluate(Tag<Function::equal>, T x, T y) { return Real<T>(x == y); }
template <Floating T> CAYLEY_PORTABLE auto evaluate(Tag<Function::not_equal>, T x, T y) { return Real<T>(!(x == y)); }
// clang-format on

/// A real factor scales each part alone. As a complex one it would put ∞·0 beside an infinite part.
template <class R>
CAYLEY_PORTABLE Complex<R> times(Complex<R> factor, Complex<R> x) {
  const Complex<R> product = factor * x;
  return {factor.im == 0 ? factor.re * x.re : product.re, factor.im == 0 ? factor.re * x.im : product.im};
}

template <RealNumber R>
CAYLEY_PORTABLE R times(R factor, R x) {
  return factor * x;
}

template <class R>
CAYLEY_PORTABLE Complex<R> evaluate(Tag<Function::scale>, Complex<R> factor, Complex<R> x) {
  return times(factor, x);
}

constexpr CAYLEY_PORTABLE bool is_simple_exponent(double y) {
  return y == 0.5 || y == 1 || y == 2 || y == 3 || y == -0.5 || y == -1 || y == -2;
}

/// `pow` for those exponents, without a logarithm.
template <Floating T>
CAYLEY_PORTABLE T evaluate(Tag<Function::simple_power>, T x, T exponent) {
  const Real<T> y = real_part(exponent);
  if (fabs(y) < 1) {
    // Unlike the root, a real power is +0 at −0 and +∞ at −∞.
    if constexpr (!is_complex<T>) x = x == -infinity<T>() ? -x : x + 0;
    x = sqrt(x);
  }
  if (y < 0) x = T(1) / x;
  return fabs(y) < 2 ? x : y == 3 ? x * x * x : x * x;
}

template <Floating T>
CAYLEY_PORTABLE T evaluate(Tag<Function::sigmoid>, T x) {
  const T e = decaying_exp(x);
  return (real_part(x) < 0 ? e : T(1)) / (T(1) + e);
}

template <Floating T>
CAYLEY_PORTABLE T evaluate(Tag<Function::sigmoid_gradient>, T x) {
  const T e = decaying_exp(x);
  return e / ((T(1) + e) * (T(1) + e));
}

template <RealNumber T>
CAYLEY_PORTABLE T evaluate(Tag<Function::sigmoid_cross_entropy>, T z, T y) {
  const T wrong = z > 0 ? 1 - y : y;
  // An infinite logit on the right side costs nothing, rather than ∞·0.
  return (wrong == 0 ? 0 : wrong * fabs(z)) + log1p_of_fraction(decaying_exp(z));
}

template <class T>
CAYLEY_PORTABLE T evaluate(Tag<Function::select>, T condition, T x, T y) {
  return condition == T(0) ? y : x;
}

template <Floating T>
CAYLEY_PORTABLE T evaluate(Tag<Function::scaled_sum>, T alpha, T x, T beta, T y) {
  return times(alpha, x) + times(beta, y);
}

/// The function, or the conversion to Result.
template <Function F, class Result, class... T>
CAYLEY_PORTABLE Result evaluate_as(T... x) {
  if constexpr (F == Function::convert) {
    return convert<Result>(x...);
  } else {
    return evaluate(Tag<F>{}, x...);
  }
}

}  // namespace cayley::element
