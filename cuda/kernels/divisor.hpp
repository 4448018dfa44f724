// Division by a number that is known before the launch, as a multiplication.
#pragma once

#include "backend/element/portable.hpp"

namespace cayley::kernels {

/// Exact for dividends below 2³¹ (Granlund and Montgomery, 1994).
struct Divisor {
  Divisor() = default;
  CAYLEY_PORTABLE explicit Divisor(element::Index divisor) : value(static_cast<int>(divisor)), shift(0) {
    while (1L << shift < divisor) ++shift;
    magic = static_cast<unsigned>((1UL << (31U + shift)) / divisor + 1);
  }

  friend CAYLEY_PORTABLE int operator/(unsigned dividend, const Divisor& d) {
    return static_cast<int>(static_cast<unsigned>(static_cast<unsigned long>(2 * dividend) * d.magic >> 32U) >>
                            d.shift);
  }

  int value;
  unsigned shift, magic;
};

}  // namespace cayley::kernels
