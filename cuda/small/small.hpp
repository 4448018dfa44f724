// The kernels for pages that fit on one multiprocessor, as the rest of the back end sees them.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda {

/// Whether a fused solver is the faster way, and this GPU has room for a page.
[[nodiscard]] bool can_fuse(const Gpu& gpu, const FusedSolve& call);

/// See Backend::alarm.
using Alarm = Unique<void*, cudaFreeHost>;
[[nodiscard]] Alarm make_alarm();

void enqueue_small_product(Lane& lane, const Gemm& call);

namespace small {

/// The shared memory that a block needs for n×n pages, or the largest size_t if no kernel takes them.
template <class T>
[[nodiscard]] std::size_t solver_shared_bytes(Index n);

template <class T>
void enqueue_solver(Lane& lane, const FusedSolve& call);

}  // namespace small
}  // namespace cayley::detail::cuda
