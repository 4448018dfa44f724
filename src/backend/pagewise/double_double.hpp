// A number as the unevaluated sum of two doubles, which gives about 32 digits.
#pragma once

#include "backend/element/complex.hpp"

namespace cayley::element {

struct DoubleDouble {
  double high, low;

  DoubleDouble() = default;
  CAYLEY_PORTABLE explicit DoubleDouble(double value, double rest = 0) : high(value), low(rest) {}
  CAYLEY_PORTABLE explicit operator double() const { return high; }
};

/// Knuth's error-free sum.
CAYLEY_PORTABLE DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return DoubleDouble(sum, (a - (sum - b_part)) + (b - b_part));
}

CAYLEY_PORTABLE DoubleDouble operator-(DoubleDouble a) { return DoubleDouble(-a.high, -a.low); }

CAYLEY_PORTABLE DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

CAYLEY_PORTABLE DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

CAYLEY_PORTABLE DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
#ifdef __CUDA_ARCH__
  const double product = __dmul_rn(a.high, b.high);  // A plain product could be fused into a later sum.
#else
  const double product = a.high * b.high;
#endif
  return DoubleDouble(product, ::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
}

}  // namespace cayley::element
