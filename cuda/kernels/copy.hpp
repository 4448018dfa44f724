// A small copy by a kernel, which writes straight into pinned host memory.
#pragma once

#include <cayley/types.hpp>

#include <cuda_runtime_api.h>

namespace cayley::detail::cuda {

/// The destination is aligned to 16 bytes, and `arrived` is pinned too. Waits.
void copy_to_pinned(cudaStream_t stream, void* destination, const void* source, Index bytes, int& arrived);

}  // namespace cayley::detail::cuda
