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
  return on_unit_circle(angle) * radius;
}

/// The numbers that one value of the generator gives.
template <RealNumber R>
struct alignas(sizeof(RandomBits)) RandomGroup {
  static constexpr int size = sizeof(RandomBits) / sizeof(R);
  Complex<R> pairs[size / 2];
};

/// Writes one such group, of the `count` real numbers that the entries consist of.
template <Floating T>
CAYLEY_PORTABLE void write_random_group(void* numbers, Index count, Index index, bool normal, std::uint64_t seed,
                                        std::uint64_t draw) {
  using R = Real<T>;
  RandomBits bits = philox(seed, draw, index);
  RandomGroup<R> group;
  for (Complex<R>& pair : group.pairs) {
    pair = random_pair(bits, normal, R(is_complex<T> ? 0.5 : 1));
    bits = {bits.first << 32U, bits.second << 32U};
  }
  const Index first = index * group.size;
  if (first + group.size <= count) {
    static_cast<RandomGroup<R>*>(numbers)[index] = group;
    return;
  }
  for (int k = 0; k < group.size; ++k) {
    if (first + k < count)
      static_cast<R*>(numbers)[first + k] = k % 2 == 0 ? group.pairs[k / 2].re : group.pairs[k / 2].im;
  }
}

}  // namespace cayley::element
