// Real powers. A GPU's own pow spends most of its time on what only extreme arguments need.
#pragma once

#include "backend/element/portable.hpp"

namespace cayley::element {

/// The first part has 32 bits, so its products with exponents are exact.
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;
/// A sum with this rounds to a whole number, which is then in its last bits.
inline constexpr double rounder = 0x1.8p52;

/// Both x and the result are normal.
CAYLEY_PORTABLE double raise_exponent(double x, Index exponent) {
  return bits_as<double>(bits_as<Index>(x) + exponent * (Index{1} << 52));
}

CAYLEY_PORTABLE float raise_exponent(float x, Index exponent) {
  return bits_as<float>(bits_as<unsigned>(x) + (static_cast<unsigned>(exponent) << 23));
}

/// y·log x, for a normal x above 0. For doubles, the second part holds what the first cannot.
template <RealNumber R>
struct ScaledLogarithm {
  CAYLEY_PORTABLE ScaledLogarithm(double x, double y) {
    // x = 2ᵉ·(1 + f), with 1 + f within √2 of 1, and log(1 + f) = 2·atanh s, where s = f / (2 + f).
    const Index exponent = (bits_as<Index>(x) - 0x3fe6a09e00000000) >> 52;
    const double e = bits_as<double>(bits_as<Index>(rounder) + exponent) - rounder;
    const double f = raise_exponent(x, -exponent) - 1;
    const double estimate = estimate_reciprocal(2 + f);
    const double reciprocal = ::fma(estimate, ::fma(-(2 + f), estimate, 1.0), estimate);
    const double s = f * reciprocal;
    if constexpr (is_same<R, float>) {
      high = y * (e * ln2 + s * (2 + s * s * atanh_series<5>(s * s)));
    } else {
      const double s_low = ::fma(-s, f, f - 2 * s) * reciprocal;
      const double whole = s + s_low;
      const double square = whole * whole;
      const double leading = e * ln2_high + 2 * s;
      const double lost = (e * ln2_high - leading) + 2 * s + (2 * s_low + e * ln2_low);
      const double rest = whole * square * atanh_series<10>(square) + lost;
      high = y * leading;
      low = ::fma(y, rest, ::fma(y, leading, -high));
    }
  }

  double high, low = 0;

 private:
  /// (2·atanh s − 2s) / s³.
  template <int Terms>
  static CAYLEY_PORTABLE double atanh_series(double square) {
    double series = 2.0 / (2 * Terms + 1);
    for (int k = Terms - 1; k > 0; --k) series = series * square + 2.0 / (2 * k + 1);
    return series;
  }
};

/// (eʳ − the terms before rᴷ) / rᴷ, up to the term of r^Last.
template <int K, int Last, RealNumber R>
CAYLEY_PORTABLE R exponential_series(R r, R factorial) {
  if constexpr (K == Last) {
    return 1 / factorial;
  } else {
    return ::fma(exponential_series<K + 1, Last>(r, factorial * (K + 1)), r, 1 / factorial);
  }
}

/// Its exponential, which must be a normal R.
template <RealNumber R>
CAYLEY_PORTABLE R exponential_of(const ScaledLogarithm<R>& t) {
  const double rounded = (is_same<R, float> ? t.high : t.high + t.low) * (1 / ln2) + rounder;
  const double n = rounded - rounder;
  R near_one = 0;
  if constexpr (is_same<R, float>) {
    near_one = exponential_series<0, 7, R>(static_cast<R>(t.high - n * ln2), 1);
  } else {
    const double high = t.high - n * ln2_high;
    const double low = t.low - n * ln2_low;
    const double r = high + low;
    near_one = 1 + (r + (r * r * exponential_series<2, 13, R>(r, 2) + (high - r + low)));
  }
  return raise_exponent(near_one, bits_as<Index>(rounded) - bits_as<Index>(rounder));
}

template <RealNumber R>
CAYLEY_RARE R extreme_power(R x, R y) {
  return ::pow(x, y);
}

/// xʸ, to an ulp.
template <RealNumber R>
CAYLEY_PORTABLE R power_by_series(R x, R y) {
  const R size = fabs(x);
  const ScaledLogarithm<R> t(size, y);
  // The rounding of the logarithm grows with y. A NaN fails these tests.
  const bool is_moderate =
      is_finite(x) &&
      (is_same<R, float> ? size > 0 && fabs(t.high) < 87 : size >= 0x1p-1022 && fabs(t.high) < 700 && fabs(y) <= 16);
  if (!is_moderate) return x == 0 && !::signbit(x) && y > 0 ? x : extreme_power(x, y);
  const R result = exponential_of(t);
  if (x > 0) return result;
  return y != ::floor(y) ? not_a_number<R>() : y / 2 == ::floor(y / 2) ? result : -result;
}

template <RealNumber R>
CAYLEY_PORTABLE R power(R x, R y) {
#ifdef __CUDA_ARCH__
  return y == 2 ? x * x : power_by_series(x, y);
#else
  return y == 2 ? x * x : ::pow(x, y);
#endif
}

}  // namespace cayley::element
