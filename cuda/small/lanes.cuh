// What the threads that share a page do together, and the arithmetic of their inner loops. A warp's groups of `Lanes`
// lanes each have a page, and all groups call these functions together.
#pragma once

#include "backend/pagewise/team.hpp"
#include "kernels/launch.cuh"

#include <cstring>

namespace cayley::detail::cuda::small {

using element::Real;

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = ~0U;

/// The value that lane `source` of the group has.
template <int Lanes, class V>
__device__ V from_lane(V value, int source) {
  if constexpr (Lanes > 1) {
    int words[(sizeof(V) + 3) / 4] = {};
    std::memcpy(words, &value, sizeof(V));
    for (int& word : words) word = __shfl_sync(all_lanes, word, source, Lanes);
    std::memcpy(&value, words, sizeof(V));
  }
  return value;
}

template <int Lanes, class V, class Merge>
__device__ V reduce_lanes(V value, Merge merge) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value = merge(value, from_lane<Lanes>(value, threadIdx.x ^ distance));
  }
  return value;
}

template <int Lanes>
__device__ int largest_of_lanes(int value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Lanes == warp_size) return __reduce_max_sync(all_lanes, value);
  if constexpr (Lanes == warp_size / 2) {
    const bool is_first = threadIdx.x % warp_size < Lanes;
    const int first = __reduce_max_sync(all_lanes, is_first ? value : INT_MIN);
    const int second = __reduce_max_sync(all_lanes, is_first ? INT_MIN : value);
    return is_first ? first : second;
  }
#endif
  return reduce_lanes<Lanes>(value, [](int a, int b) { return max(a, b); });
}

/// A team in the sense of backend/pagewise/team.hpp: a group of lanes, or else all warps of the block.
template <int Lanes, bool ManyWarps>
struct LaneTeam {
  char* values;  ///< Shared memory for `largest_reduced_value` bytes from each warp.

  __device__ static int rank() { return ManyWarps ? threadIdx.x : threadIdx.x % Lanes; }
  __device__ static int size() { return ManyWarps ? blockDim.x : Lanes; }
  __device__ static void sync() { ManyWarps ? __syncthreads() : __syncwarp(); }

  template <class V, class Merge>
  __device__ V reduce(V value, Merge merge) const {
    value = reduce_lanes<Lanes>(value, merge);
    if constexpr (ManyWarps) {
      V* of_warp = reinterpret_cast<V*>(values);
      if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
      sync();
      value = of_warp[0];
#pragma unroll 1
      for (int warp = 1; warp * warp_size < size(); ++warp) value = merge(value, of_warp[warp]);
    }
    sync();
    return value;
  }
};

/// All bits of a magnitude as an integer that is not negative. NaN is the largest, so a search always has a winner.
__device__ inline int pivot_key(float x) { return __float_as_int(x) & 0x7fffffff; }
__device__ inline long long pivot_key(double x) { return __double_as_longlong(x) & 0x7fffffffffffffff; }
template <class R>
__device__ auto pivot_key(element::Complex<R> z) {
  return pivot_key(fabs(z.re) + fabs(z.im));  // as in LAPACK
}

/// The group's first lane with the largest key.
template <int Lanes, class Key>
__device__ int lane_of_largest(Key key) {
  if constexpr (Lanes == 1) return 0;
  const int high = static_cast<int>(key >> (8 * sizeof(Key) - 32));
  const bool leads = high == largest_of_lanes<Lanes>(high);
  unsigned leaders = __ballot_sync(all_lanes, leads);
  if (sizeof(Key) > sizeof(int) && __popc(leaders) != warp_size / Lanes) {
    const int low = leads ? static_cast<int>(key) ^ INT_MIN : INT_MIN;
    const int largest = largest_of_lanes<Lanes>(low);
    leaders = __ballot_sync(all_lanes, leads && low == largest);
  }
  return __ffs(leaders >> (threadIdx.x % warp_size / Lanes * Lanes)) - 1;
}

__device__ inline float reciprocal(float x) { return __frcp_rn(x); }
__device__ inline double reciprocal(double x) { return __drcp_rn(x); }

/// Smith's form, which never squares z. It is NaN where even that overflows.
template <class R>
__device__ element::Complex<R> reciprocal(element::Complex<R> z) {
  const bool is_upright = fabs(z.re) < fabs(z.im);
  const R large = is_upright ? z.im : z.re;
  const R little = is_upright ? z.re : z.im;
  const R ratio = little * reciprocal(large);
  const R divisor = fma(little, ratio, large);
  const R scale = element::is_finite(divisor) ? reciprocal(divisor) : element::not_a_number<R>();
  return {is_upright ? ratio * scale : scale, is_upright ? -scale : -ratio * scale};
}

/// a·b + c.
template <class T>
__device__ T multiply_add(T a, T b, T c) {
  if constexpr (element::is_complex<T>) {
    return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
  } else {
    return fma(a, b, c);
  }
}

}  // namespace cayley::detail::cuda::small
