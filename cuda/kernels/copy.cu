#include "kernels/copy.hpp"

#include "kernels/launch.cuh"

namespace cayley::detail::cuda {
namespace {

template <class Word>
__global__ void copy_words(void* destination, const void* source, Index count) {
  if (first_index() < count)
    static_cast<Word*>(destination)[first_index()] = static_cast<const Word*>(source)[first_index()];
}

}  // namespace

void copy_by_kernel(cudaStream_t stream, void* destination, const void* source, Index bytes) {
  const bool in_words = (reinterpret_cast<std::uintptr_t>(source) | bytes) % sizeof(int) == 0;
  const Index count = in_words ? bytes / sizeof(int) : bytes;
  launch(stream, in_words ? copy_words<int> : copy_words<char>, divide_up(count, loop_threads), loop_threads,
         destination, source, count);
}

}  // namespace cayley::detail::cuda
