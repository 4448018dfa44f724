// Choosing a pivot within a warp, and dividing by it.
#pragma once

#include "lu/arithmetic.cuh"

namespace cayley::detail::cuda::lu {

/// Orders rows as pivots, by the full magnitude of their entry. Its upper half is 0 for a row that is already used.
struct Key {
  unsigned upper, lower;

  __device__ __forceinline__ bool operator>(Key other) const {
    return (upper > other.upper) | ((upper == other.upper) & (lower > other.lower));
  }
};

template <class T>
__device__ __forceinline__ Key key_of(T value, bool is_free = true) {
  element::Real<T> size = element::real_part(value);
  if constexpr (element::is_complex<T>) size = fabs(value.re) / 2 + fabs(value.im) / 2;
  // Setting the sign bit drops the sign and marks the row as free. NaN is the largest, so it cannot stall anything.
  constexpr unsigned free = 1U << 31;
  if constexpr (sizeof(size) == sizeof(float)) {
    return {is_free ? __float_as_uint(size) | free : 0, 0};
  } else {
    return {is_free ? __double2hiint(size) | free : 0, static_cast<unsigned>(__double2loint(size))};
  }
}

/// The first lane with the largest key.
inline __device__ __noinline__ int break_tie(Key key) {
  const bool leads = key.upper == hopper::warp_max(key.upper);
  const unsigned lower = leads ? key.lower : 0;
  const unsigned largest = hopper::warp_max(lower);
  return __ffs(__ballot_sync(all_lanes, leads && lower == largest)) - 1;
}

/// The lane with the largest key by its first 27 bits, which one instruction finds.
struct Leader {
  int which;
  bool is_tied;

  __device__ __forceinline__ explicit Leader(unsigned upper) {
    constexpr unsigned lane_bits = warp_size - 1;
    const unsigned largest = hopper::warp_max((upper & ~lane_bits) | lane());
    which = largest & lane_bits;
    is_tied = __any_sync(all_lanes, upper != 0 && (upper ^ largest) <= lane_bits && which != lane());
  }
};

/// 1 / pivot, to more than half of the digits, or 0 where that or its use could leave the range.
template <class T>
__device__ __forceinline__ T rough_reciprocal(T pivot) {
  using Real = element::Real<T>;
  if constexpr (element::is_complex<T>) {
    const Real scale = rough_reciprocal(pivot.re * pivot.re + pivot.im * pivot.im);
    return scale == 0 ? T(0) : element::conjugate(pivot) * scale;
  } else {
    T reciprocal = element::estimate_reciprocal(pivot);
    if constexpr (sizeof(T) == sizeof(double)) reciprocal = fma(reciprocal, fma(-pivot, reciprocal, 1.0), reciprocal);
    const T size = fabs(pivot);
    return size > T(64) / element::huge<T> / element::epsilon<T> && size < element::huge<T> / 4 ? reciprocal : T(0);
  }
}

/// value / pivot for |value| ≤ |pivot|. One correction rounds as well as a division does, in half of its time.
template <class T>
__device__ __forceinline__ T quotient(T value, T pivot, T reciprocal) {
  const T rough = value * reciprocal;
  return minus_product(rough, minus_product(-value, -pivot, rough), reciprocal);
}

/// The same where there is no rough reciprocal. It is 0 if both are 0.
template <class T>
__device__ __noinline__ T careful_quotient(T value, T pivot) {
  return pivot == T(0) ? T(0) : value / pivot;
}

}  // namespace cayley::detail::cuda::lu
