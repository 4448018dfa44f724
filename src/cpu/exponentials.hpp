// Functions of a float that follow from eˣ, in doubles and without a branch. Unlike the C library's, they vectorise.
#pragma once

#include <cayley/detail/function.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace cayley::detail::cpu {

/// eˣ as power·(1 + rest), to nine digits of `rest`.
class Exponential {
 public:
  explicit Exponential(double x) {
    // Beyond these bounds every result is the same float. A NaN passes.
    x = x > 150 ? 150 : x;
    x = x < -150 ? -150 : x;
    // The sum rounds to a whole number, which leaves the biased exponent of the power in its last bits.
    constexpr double shift = 0x1.8p52 + 1023;
    const double shifted = x * std::numbers::log2e + shift;
    power_ = std::bit_cast<double>(std::bit_cast<std::uint64_t>(shifted) << 52);
    const double r = x - (shifted - shift) * std::numbers::ln2;
    // The series goes in pairs of terms, which do not wait for each other.
    const double r2 = r * r;
    const double head = (1 + r * (1.0 / 2)) + r2 * (1.0 / 6 + r * (1.0 / 24));
    const double tail = (1.0 / 120 + r * (1.0 / 720)) + r2 * (1.0 / 5040 + r * (1.0 / 40320));
    rest_ = r * (head + r2 * r2 * tail);
  }

  [[nodiscard]] double plus(double number) const { return power_ * rest_ + (power_ + number); }

 private:
  double power_, rest_;
};

template <Function F>
constexpr bool is_exponential =
    F == Function::exp || F == Function::expm1 || F == Function::sigmoid || F == Function::tanh;

template <Function F>
  requires(is_exponential<F>)
float exponential(float x) {
  if constexpr (F == Function::exp) {
    return static_cast<float>(Exponential(x).plus(0));
  } else if constexpr (F == Function::expm1) {
    return std::copysign(static_cast<float>(Exponential(x).plus(-1)), x);
  } else if constexpr (F == Function::sigmoid) {
    return static_cast<float>(1 / Exponential(-x).plus(1));
  } else {
    const Exponential twice(2.0 * x);
    return std::copysign(static_cast<float>(twice.plus(-1) / twice.plus(1)), x);
  }
}

}  // namespace cayley::detail::cpu
