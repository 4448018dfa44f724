// The teams of backend/pagewise/team.hpp on a GPU.
#pragma once

#include "backend/pagewise/team.hpp"
#include "kernels/launch.cuh"

#include <cooperative_groups.h>

namespace cayley::detail::cuda {

inline constexpr int most_team_threads = 512;

struct alignas(16) ReducedValue {
  char bytes[pagewise::largest_reduced_value];
};

__device__ inline ReducedValue* shared_values() {
  __shared__ ReducedValue values[most_team_threads];
  return values;
}

/// Merges the values of the block's first `count` threads, in a fixed order, for all of its threads.
template <class V, class Merge>
__device__ V reduce_in_block(V value, Merge merge, unsigned count) {
  static_assert(sizeof(V) <= sizeof(ReducedValue));
  V* values = reinterpret_cast<V*>(shared_values());
  values[threadIdx.x] = value;
  __syncthreads();
  for (; count > 1; count = (count + 1) / 2) {
    const unsigned partner = threadIdx.x + (count + 1) / 2;
    if (partner < count) values[threadIdx.x] = merge(values[threadIdx.x], values[partner]);
    __syncthreads();
  }
  value = values[0];
  __syncthreads();
  return value;
}

// `index()` and `count()` tell the teams of one launch apart.

struct ThreadTeam : pagewise::SoloTeam {
  __device__ static Index index() { return first_index(); }
  __device__ static Index count() { return index_step(); }
};

struct BlockTeam {
  __device__ static Index index() { return blockIdx.x; }
  __device__ static Index count() { return gridDim.x; }
  __device__ static Index rank() { return threadIdx.x; }
  __device__ static Index size() { return blockDim.x; }
  __device__ static void sync() { __syncthreads(); }

  template <class V, class Merge>
  __device__ static V reduce(V value, Merge merge) {
    return reduce_in_block(value, merge, blockDim.x);
  }
};

/// Needs a cooperative launch, which guarantees that all blocks are running, and no more blocks than a block has
/// threads.
struct GridTeam {
  ReducedValue* block_values;

  __device__ static Index index() { return 0; }
  __device__ static Index count() { return 1; }
  __device__ static Index rank() { return first_index(); }
  __device__ static Index size() { return index_step(); }
  __device__ static void sync() { cooperative_groups::this_grid().sync(); }

  template <class V, class Merge>
  __device__ V reduce(V value, Merge merge) const {
    V* values = reinterpret_cast<V*>(block_values);
    value = BlockTeam::reduce(value, merge);
    if (threadIdx.x == 0) values[blockIdx.x] = value;
    sync();
    if (threadIdx.x < gridDim.x) value = values[threadIdx.x];
    sync();
    return reduce_in_block(value, merge, gridDim.x);
  }
};

}  // namespace cayley::detail::cuda
