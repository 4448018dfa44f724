// Moving pages between global and shared memory, with neighbouring threads at neighbouring addresses.
#pragma once

#include "backend/fused_solve.hpp"
#include "kernels/divisor.hpp"
#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

#include <cuda_pipeline_primitives.h>

namespace cayley::detail::cuda::small {

using kernels::Divisor;

/// Pages in global memory as lines: their columns, or their rows if the entries of those lie closer together.
struct Lines {
  Lines(const StridedPages& pages, Index rows, Index cols)
      : data(pages.data),
        are_rows(cols > 1 && (rows == 1 || pages.col < pages.row)),
        length(are_rows ? cols : rows),
        count(are_rows ? rows : cols),
        entry_stride(are_rows ? pages.col : pages.row),
        line_stride(are_rows ? pages.row : pages.col),
        page_stride(pages.page),
        is_packed(entry_stride == 1 && (count.value == 1 || line_stride == length.value) &&
                  page_stride == rows * cols) {}

  void* data;
  bool are_rows;
  Divisor length, count;
  Index entry_stride, line_stride, page_stride;
  bool is_packed;
};

/// The distances between neighbours in shared memory, in entries.
struct SharedStrides {
  int row, col, page;
};

/// Shares out the entries of `pages` pages from `first` on among the threads along x: `move(global entry, shared
/// entry)`.
template <class T, class Move>
__device__ void for_each_staged(const Lines& lines, Index first, int pages, T* staged, SharedStrides shared,
                                Move move) {
  T* global = static_cast<T*>(lines.data) + first * lines.page_stride;
  const int entry_step = lines.are_rows ? shared.col : shared.row;
  const int line_step = lines.are_rows ? shared.row : shared.col;
  const int line_gap = line_step - lines.length.value * entry_step;
  const int page_gap = shared.page - lines.count.value * line_step;
  const int entries = pages * lines.count.value * lines.length.value;
  const int threads = blockDim.x;
  if (lines.is_packed) {
    const auto move_entry = [&](int e) {
      const int line = e / lines.length;
      move(global[e], staged[e * entry_step + line * line_gap + line / lines.count * page_gap]);
    };
    // With no branch between them, several moves overlap.
    constexpr int together = 4;
    int e = threadIdx.x;
#pragma unroll 1
    for (; e + (together - 1) * threads < entries; e += together * threads) {
#pragma unroll
      for (int k = 0; k < together; ++k) move_entry(e + k * threads);
    }
#pragma unroll 1
    for (; e < entries; e += threads) move_entry(e);
    return;
  }
#pragma unroll 1
  for (int e = threadIdx.x; e < entries; e += threads) {
    const int line = e / lines.length;
    const int page = line / lines.count;
    move(global[(e - line * lines.length.value) * lines.entry_stride +
                (line - page * lines.count.value) * lines.line_stride + page * lines.page_stride],
         staged[e * entry_step + line * line_gap + page * page_gap]);
  }
}

/// A move to shared memory. These need no registers, and so are all in flight at once.
struct StartCopy {
  template <class T>
  __device__ void operator()(const T& global, T& staged) const {
    __pipeline_memcpy_async(&staged, &global, sizeof(T));
  }
};

__device__ inline void prefetch(const void* global) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(global)));
}

/// Waits for this thread's copies.
__device__ inline void finish_loading() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

}  // namespace cayley::detail::cuda::small
