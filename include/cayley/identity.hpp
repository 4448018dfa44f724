// `eye`: an identity that takes its size from the matrix beside it, as in `a + 0.1 * eye`.
#pragma once

#include <cayley/operators.hpp>

namespace cayley {

/// A number or a Scalar, times the identity.
template <class Factor>
struct Identity {
  Factor factor;
};

inline constexpr Identity<double> eye{1};

namespace detail {

template <class A>
concept Factor = Argument<A> && (Traits<A>::kind <= Kind::scalar);

template <class F>
[[nodiscard]] auto identity_times(F factor) {
  return Identity<F>{std::move(factor)};
}

/// std::complex multiplies only with its own precision, so host factors are widened first.
template <class F>
[[nodiscard]] decltype(auto) widened(const F& factor) {
  if constexpr (HostNumber<F>) {
    return number_as<std::conditional_t<ComplexElement<F>, std::complex<double>, double>>(factor);
  } else {
    return factor;
  }
}

template <class A, class F>
[[nodiscard]] auto sized_like(const char* operation, const A& a, const Identity<F>& scaled) {
  using T = Common<A, F>;
  return Expr<T>(identity(operation, {a.rows(), a.cols()}, node_as<T>(scaled.factor)));
}

}  // namespace detail

template <class F>
[[nodiscard]] auto operator-(const Identity<F>& scaled) {
  return detail::identity_times(-scaled.factor);
}
template <detail::Factor N, class F>
[[nodiscard]] auto operator*(const N& n, const Identity<F>& scaled) {
  return detail::identity_times(detail::widened(n) * scaled.factor);
}
template <class F, detail::Factor N>
[[nodiscard]] auto operator*(const Identity<F>& scaled, const N& n) {
  return n * scaled;
}
template <class F, detail::Factor N>
[[nodiscard]] auto operator/(const Identity<F>& scaled, const N& n) {
  return detail::identity_times(scaled.factor / detail::widened(n));
}

template <MatrixOperand A, class F>
[[nodiscard]] auto operator+(const A& a, const Identity<F>& scaled) {
  return a + detail::sized_like("operator+", a, scaled);
}
template <class F, MatrixOperand A>
[[nodiscard]] auto operator+(const Identity<F>& scaled, const A& a) {
  return a + scaled;
}
template <MatrixOperand A, class F>
[[nodiscard]] auto operator-(const A& a, const Identity<F>& scaled) {
  return a - detail::sized_like("operator-", a, scaled);
}
template <class F, MatrixOperand A>
[[nodiscard]] auto operator-(const Identity<F>& scaled, const A& a) {
  return detail::sized_like("operator-", a, scaled) - a;
}
template <MatrixOperand A, class F>
[[nodiscard]] auto operator*(const A& a, const Identity<F>& scaled) {
  return a * scaled.factor;
}
template <class F, MatrixOperand A>
[[nodiscard]] auto operator*(const Identity<F>& scaled, const A& a) {
  return scaled.factor * a;
}

}  // namespace cayley
