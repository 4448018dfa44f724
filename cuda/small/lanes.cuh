// What the threads that share a page do together. A warp's groups of `Lanes` lanes each have a page, and all groups
// call these functions together.
#pragma once

#include "backend/pagewise/team.hpp"
#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

#include <cstring>

namespace cayley::detail::cuda::small {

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
  return merge_neighbours(value, Lanes, [](int a, int b) { return max(a, b); });
}

inline constexpr std::size_t team_shared_bytes = 16 * pagewise::largest_reduced_value;

/// Room for a value from each warp of a block.
__device__ inline void* values_of_warps() {
  __shared__ __align__(16) char bytes[team_shared_bytes];
  return bytes;
}

/// A team in the sense of backend/pagewise/team.hpp: a group of lanes, or else all warps of the block.
template <int Lanes, bool ManyWarps>
struct LaneTeam {
  __device__ static int rank() { return ManyWarps ? threadIdx.x : threadIdx.x % Lanes; }
  __device__ static int size() { return ManyWarps ? blockDim.x : Lanes; }
  __device__ static void sync() { ManyWarps ? __syncthreads() : __syncwarp(); }

  template <class V, class Merge>
  __device__ static V reduce(V value, Merge merge) {
    value = merge_neighbours(value, Lanes, merge);
    if constexpr (ManyWarps) {
      V* of_warp = static_cast<V*>(values_of_warps());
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

}  // namespace cayley::detail::cuda::small
