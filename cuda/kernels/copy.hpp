// A small copy by a kernel, which may write straight into pinned host memory.
#pragma once

#include <cayley/types.hpp>

#include <cuda_runtime_api.h>

namespace cayley::detail::cuda {

/// The destination is aligned to four bytes.
void copy_by_kernel(cudaStream_t stream, void* destination, const void* source, Index bytes);

}  // namespace cayley::detail::cuda
