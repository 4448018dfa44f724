// A number as a significand and an integer exponent, so that long products neither overflow nor underflow.
#pragma once

#include "backend/element/complex.hpp"

namespace cayley::element {

template <Floating T>
CAYLEY_PORTABLE T times_power_of_two(T x, Index exponent) {
  constexpr Index beyond_range = 4096;
  const int clamped = static_cast<int>(exponent < -beyond_range  ? -beyond_range
                                       : exponent > beyond_range ? beyond_range
                                                                 : exponent);
  if constexpr (is_complex<T>) {
    return {::ldexp(x.re, clamped), ::ldexp(x.im, clamped)};
  } else {
    return ::ldexp(x, clamped);
  }
}

/// For values of type T. The significand is in double precision; its largest part is in [1/2, 1), unless it is zero
/// or not finite.
template <Floating T>
struct Scaled {
  using Significand = WithParts<T, double>;

  Significand significand;
  Index exponent;

  template <class Value>
  static CAYLEY_PORTABLE Scaled of(Value value, Index exponent = 0) {
    const auto wide = convert<Significand>(value);
    int shift = 0;
    if (is_finite(wide)) ::frexp(largest_part(wide), &shift);
    return {times_power_of_two(wide, -shift), exponent + shift};
  }

  [[nodiscard]] CAYLEY_PORTABLE bool is_zero() const { return significand == Significand(0); }
  [[nodiscard]] CAYLEY_PORTABLE T value() const { return convert<T>(times_power_of_two(significand, exponent)); }

  friend CAYLEY_PORTABLE Scaled operator*(Scaled a, Scaled b) {
    return of(a.significand * b.significand, a.exponent + b.exponent);
  }

  friend CAYLEY_PORTABLE Scaled operator+(Scaled a, Scaled b) {
    if (a.is_zero()) return b;
    if (b.is_zero()) return a;
    const Index top = a.exponent > b.exponent ? a.exponent : b.exponent;
    return of(times_power_of_two(a.significand, a.exponent - top) + times_power_of_two(b.significand, b.exponent - top),
              top);
  }
};

}  // namespace cayley::element
