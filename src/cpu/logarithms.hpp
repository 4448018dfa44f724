// The logarithms of a float, in doubles and without a branch. Unlike the C library's, they vectorise.
#pragma once

#include <cayley/detail/function.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace cayley::detail::cpu {

/// log₂ x, to ten digits, for an x in the range of floats.
inline double binary_logarithm(double x) {
  // x is 2ᵉ·m, with m from √½ to √2.
  constexpr auto least_m = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(x) + (std::bit_cast<std::uint64_t>(1.0) - least_m);
  const double e = std::bit_cast<double>(std::bit_cast<std::uint64_t>(0x1p52) | bits >> 52) - (0x1p52 + 1023);
  const auto m = std::bit_cast<double>((bits << 12 >> 12) + least_m);
  // log m is 2·atanh s.
  const double s = (m - 1) / (m + 1);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double series = (1 + s2 * (1.0 / 3)) + s4 * ((1.0 / 5 + s2 * (1.0 / 7)) + s4 * (1.0 / 9 + s2 * (1.0 / 11)));
  const double usual = e + 2 * std::numbers::log2e * s * series;

  using Limits = std::numeric_limits<double>;
  const double unless_positive = x == 0 ? -Limits::infinity() : Limits::quiet_NaN();
  const double if_positive = x < Limits::infinity() ? 0 : x;
  return usual + (x > 0 ? if_positive : unless_positive);
}

template <Function F>
constexpr bool is_logarithm = F == Function::log || F == Function::log2 || F == Function::log10 || F == Function::log1p;

template <Function F>
  requires(is_logarithm<F>)
float logarithm(float x) {
  if constexpr (F == Function::log1p) {
    // Wherever the sum is not exact, the result rounds to x.
    const double usual = binary_logarithm(1.0 + x) * std::numbers::ln2;
    return static_cast<float>(std::fabs(x) < 0x1p-29F ? x : usual);
  } else {
    using std::numbers::ln2, std::numbers::log10e;
    constexpr double of_two = F == Function::log2 ? 1 : F == Function::log ? ln2 : ln2 * log10e;
    return static_cast<float>(binary_logarithm(x) * of_two);
  }
}

}  // namespace cayley::detail::cpu
