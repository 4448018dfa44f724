// Random entries as a pure function of the seed, the draw and the entry's index, so every device gives the same.
#pragma once

#include "backend/element/complex.hpp"

#include <cstdint>

namespace cayley::element {

struct RandomBits {
  std::uint64_t first, second;
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), with `index` and `draw` as its counter.
CAYLEY_PORTABLE RandomBits philox(std::uint64_t seed, std::uint64_t draw, std::uint64_t index) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const auto high = [](std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32U); };
  std::uint32_t word[4] = {low(index), high(index), low(draw), high(draw)};
  std::uint32_t key[2] = {low(seed), high(seed)};
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t left = std::uint64_t{0xD2511F53} * word[0];
    const std::uint64_t right = std::uint64_t{0xCD9E8D57} * word[2];
    word[0] = high(right) ^ word[1] ^ key[0];
    word[1] = low(right);
    word[2] = high(left) ^ word[3] ^ key[1];
    word[3] = low(left);
    key[0] += 0x9E3779B9;
    key[1] += 0xBB67AE85;
  }
  return {std::uint64_t{word[1]} << 32U | word[0], std::uint64_t{word[3]} << 32U | word[2]};
}

/// In [0, 1). Only as many bits as R holds are kept, so nothing rounds up to 1.
template <RealNumber R>
CAYLEY_PORTABLE R unit_interval(std::uint64_t bits) {
  if constexpr (is_same<R, float>) {
    return static_cast<float>(static_cast<std::uint32_t>(bits >> 40U)) * 0x1p-24F;
  } else {
    return static_cast<double>(bits >> 11U) * 0x1p-53;
  }
}

/// Two independent numbers, uniform in [0, 1) or normal with that variance.
template <RealNumber R>
CAYLEY_PORTABLE Complex<R> random_pair(RandomBits bits, bool normal, R variance) {
  const R first = unit_interval<R>(bits.first);
  const R second = unit_interval<R>(bits.second);
  if (!normal) return {first, second};
  // Box and Muller's method.
  const R radius = sqrt(-2 * variance * log(1 - first));
  const R angle = R(6.283185307179586477) * (second - R(0.5));
  return {radius * cos(angle), radius * sin(angle)};
}

/// Writes real numbers 2·pair and 2·pair + 1, of the `count` that the entries consist of.
template <Floating T>
CAYLEY_PORTABLE void write_random_pair(Real<T>* numbers, Index count, Index pair, bool normal, std::uint64_t seed,
                                       std::uint64_t draw) {
  using R = Real<T>;
  const Complex<R> values = random_pair(philox(seed, draw, pair), normal, R(is_complex<T> ? 0.5 : 1));
  if (2 * pair + 1 < count) {
    reinterpret_cast<Complex<R>*>(numbers)[pair] = values;
  } else {
    numbers[2 * pair] = values.re;
  }
}

}  // namespace cayley::element
