#include "kernels/copy.hpp"

#include "kernels/launch.cuh"

#include <atomic>
#include <chrono>

namespace cayley::detail::cuda {
namespace {

constexpr int most_threads = 1024;

template <class Word>
__global__ void __launch_bounds__(most_threads)
    copy_words(void* __restrict__ destination, const void* __restrict__ source, int count, volatile int* arrived) {
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    static_cast<Word*>(destination)[i] = static_cast<const Word*>(source)[i];
  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence_system();
  *arrived = 1;
}

}  // namespace

void copy_to_pinned(cudaStream_t stream, void* destination, const void* source, Index bytes, int& arrived) {
  const std::uintptr_t alignment = reinterpret_cast<std::uintptr_t>(source) | bytes;
  const int word = alignment % sizeof(int4) == 0 ? sizeof(int4) : alignment % sizeof(int) == 0 ? sizeof(int) : 1;
  const int count = narrow(bytes / word);
  const std::atomic_ref flag(arrived);
  flag = 0;
  launch(stream,
         word == 1             ? copy_words<char>
         : word == sizeof(int) ? copy_words<int>
                               : copy_words<int4>,
         1, std::min(count, most_threads), destination, source, count, &arrived);

  // The flag comes microseconds before the driver knows of the kernel's end. A longer wait is the driver's job.
  const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (flag == 0) {
    if (std::chrono::steady_clock::now() > patience)
      return check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  }
}

}  // namespace cayley::detail::cuda
