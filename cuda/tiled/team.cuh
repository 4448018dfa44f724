// The team of backend/pagewise/tile.hpp on a GPU: some lanes of a warp, or a whole block.
#pragma once

#include "backend/pagewise/team.hpp"
#include "kernels/warp.cuh"
#include "routing.hpp"

#include <cstring>

namespace cayley::detail::cuda {

class TileTeam {
 public:
  /// What `reduce` keeps for the warps of a block.
  static constexpr std::size_t shared_bytes = warp_size * pagewise::largest_reduced_value;

  __device__ explicit TileTeam(const TileLayout& layout)
      : size_(layout.size),
        lanes_(layout.lanes),
        group_shift_(logarithm(lanes_)),
        team_mask_(mask_of(size_)),
        group_mask_(mask_of(lanes_)) {}

  [[nodiscard]] __device__ int rank() const { return static_cast<int>(threadIdx.x) & (size_ - 1); }
  [[nodiscard]] __device__ int size() const { return size_; }
  [[nodiscard]] __device__ int group() const { return rank() >> group_shift_; }
  [[nodiscard]] __device__ int groups() const { return size_ >> group_shift_; }
  [[nodiscard]] __device__ int lane() const { return static_cast<int>(threadIdx.x) & (lanes_ - 1); }
  [[nodiscard]] __device__ int lanes() const { return lanes_; }

  __device__ void sync() const { size_ > warp_size ? __syncthreads() : __syncwarp(team_mask_); }
  __device__ void sync_group() const { __syncwarp(group_mask_); }

  template <class... V>
  __device__ void group_sums(V&... values) const {
    for (int distance = 1; distance < lanes_; distance *= 2)
      ((values = values + from_partner(values, distance, group_mask_)), ...);
  }

  /// `merge` must not depend on the order of its two arguments.
  template <class V, class Merge>
  __device__ V reduce(V value, Merge merge) const {
    static_assert(sizeof(V) <= pagewise::largest_reduced_value);
    value = across_lanes(value, merge, min(size_, warp_size));
    sync();
    if (size_ <= warp_size) return value;
    V* of_warps = static_cast<V*>(shared_values());
    const int warps = size_ / warp_size;
    if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size] = value;
    __syncthreads();
    return across_lanes(of_warps[threadIdx.x & (warps - 1)], merge, warps);
  }

 private:
  __device__ static int logarithm(int power_of_two) { return __ffs(power_of_two) - 1; }

  /// The lanes of this warp in the aligned run of that many threads in which this thread is.
  __device__ static unsigned mask_of(int threads) {
    const int lanes = min(threads, warp_size);
    return all_lanes >> (warp_size - lanes) << (threadIdx.x % warp_size & ~(lanes - 1));
  }

  __device__ static void* shared_values() {
    __shared__ double values[shared_bytes / sizeof(double)];
    return values;
  }

  template <class V, class Merge>
  __device__ V across_lanes(V value, Merge merge, int count) const {
    for (int distance = 1; distance < count; distance *= 2)
      value = merge(value, from_partner(value, distance, team_mask_));
    return value;
  }

  int size_, lanes_, group_shift_;
  unsigned team_mask_, group_mask_;
};

}  // namespace cayley::detail::cuda
