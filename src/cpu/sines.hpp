// The sine and cosine of a float, in doubles and without a branch. Unlike the C library's, they vectorise.
#pragma once

#include <cayley/detail/function.hpp>

#include <bit>
#include <cstdint>
#include <numbers>

namespace cayley::detail::cpu {

template <Function F>
constexpr bool is_sine = F == Function::sin || F == Function::cos;

/// Up to here, the product of an angle's half turns and the head of π is exact.
inline constexpr float largest_angle = 0x1p20F;

template <Function F>
  requires(is_sine<F>)
float sine(float x) {
  // The result is ±sin r, where r is the distance from the nearest zero. The sum leaves that zero's number in its last
  // bits.
  constexpr double phase = F == Function::cos ? 0.5 : 0;
  constexpr double shift = 0x1.8p52;
  const double shifted = (x * std::numbers::inv_pi + phase) + shift;
  const double half_turns = (shifted - shift) - phase;
  constexpr double pi_head = 0x1.921fb544p1;
  constexpr double pi_tail = 0x1.0b4611a626331p-33;
  const double r = (x - half_turns * pi_head) - half_turns * pi_tail;

  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double head = (1 - r2 * (1.0 / 6)) + r4 * (1.0 / 120 - r2 * (1.0 / 5040));
  const double tail = (1.0 / 362'880 - r2 * (1.0 / 39'916'800)) + r4 * (1.0 / 6'227'020'800);
  const auto unsigned_bits = std::bit_cast<std::uint64_t>(r * (head + r4 * r4 * tail));
  return static_cast<float>(std::bit_cast<double>(unsigned_bits ^ std::bit_cast<std::uint64_t>(shifted) << 63));
}

}  // namespace cayley::detail::cpu
