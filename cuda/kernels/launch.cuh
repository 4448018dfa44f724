// Launching a kernel with a checked status.
#pragma once

#include "kernels/overlap.cuh"
#include "runtime/lane.hpp"

#include <algorithm>

namespace cayley::detail::cuda {

template <class... Parameter, class... Argument>
void launch(cudaStream_t stream, void (*kernel)(Parameter...), Index blocks, int threads, const Argument&... argument) {
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(blocks)), dim3(threads), 0, stream, nullptr, 0};
  check(cudaLaunchKernelEx(&config, kernel, argument...), "cudaLaunchKernel");
}

template <class... Parameter, class... Argument>
void launch(const Lane& lane, void (*kernel)(Parameter...), Index blocks, int threads, const Argument&... argument) {
  launch(lane.stream(), kernel, blocks, threads, argument...);
}

template <class... Parameter, class... Argument>
void launch_with_shared(const Lane& lane, void (*kernel)(Parameter...), Index blocks, dim3 threads, std::size_t bytes,
                        const Argument&... argument) {
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(blocks)), threads, bytes, lane.stream(), nullptr, 0};
  check(cudaLaunchKernelEx(&config, kernel, argument...), "cudaLaunchKernel");
}

/// For a kernel that begins with `follow_previous_kernel`.
template <class... Parameter, class... Argument>
void launch_early(const Lane& lane, void (*kernel)(Parameter...), Index blocks, dim3 threads, std::size_t bytes,
                  const Argument&... argument) {
  const cudaLaunchConfig_t config = lane.early_launch(blocks, threads, bytes);
  check(cudaLaunchKernelEx(&config, kernel, argument...), "cudaLaunchKernel");
}

inline constexpr int loop_threads = 256;

/// For a kernel in which each thread goes from `first_index()` to `count` in steps of `index_step()`.
inline Index loop_blocks(const Lane& lane, Index count) {
  return std::min<Index>((count + loop_threads - 1) / loop_threads, lane.gpu().multiprocessors * 16);
}

__device__ inline Index first_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline Index index_step() { return Index{gridDim.x} * blockDim.x; }

}  // namespace cayley::detail::cuda
