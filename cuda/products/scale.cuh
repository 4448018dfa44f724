// The power of two by which a line is scaled.
#pragma once

#include "products/pieces.hpp"

namespace cayley::detail::cuda::packed {

inline constexpr int exponent_of_one = 127;
/// Within this range of a line's largest entry, no sum can overflow, so none does in Sgemm either.
inline constexpr int exponent_range = 50;

__device__ __forceinline__ int exponent_of(unsigned magnitude) { return static_cast<int>(magnitude >> 23); }

/// 2^`shift` brings the line's largest entry to the top of half's range.
__device__ __forceinline__ int shift_of(const Survey& line) {
  return line.largest == 0 ? 0 : 14 + exponent_of_one - exponent_of(line.largest);
}

__device__ __forceinline__ float power_of_two(int exponent) {
  return __int_as_float((exponent + exponent_of_one) << 23);
}

}  // namespace cayley::detail::cuda::packed
