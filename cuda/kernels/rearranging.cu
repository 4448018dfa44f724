#include "backend/pagewise/rearranging.hpp"

#include "kernels/pagewise.cuh"

namespace cayley::detail::cuda {
namespace {

template <class T, class Digit>
__global__ void __launch_bounds__(loop_threads)
    kron_kernel(const __grid_constant__ pagewise::Kron call, pagewise::KronPosition<Digit> stride, Digit count) {
  follow_previous_kernel();
  pagewise::write_kron<T, Digit>(call, Digit{blockIdx.x} * loop_threads * count + threadIdx.x, loop_threads, stride,
                                 count);
}

template <class T, class Digit>
void launch_kron(const Lane& lane, const pagewise::Kron& call, Index entries) {
  const Index count = std::clamp<Index>(entries / (lane.gpu().multiprocessors * 4096), 1, sizeof(T) <= 8 ? 8 : 4);
  launch_early(lane, kron_kernel<T, Digit>, divide_up(entries, loop_threads * count), loop_threads, 0, call,
               pagewise::KronPosition<Digit>::of(call, loop_threads), static_cast<Digit>(count));
}

}  // namespace

void enqueue(Lane& lane, const pagewise::JoinPairs& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::MovePages& call) { enqueue_pagewise(lane, call); }

void enqueue(Lane& lane, const pagewise::Kron& call) {
  const Index entries = call.a_rows * call.b_rows * call.a_cols * call.b_cols * call.pages;
  const auto reach = [&](const StridedPages& in, Index rows, Index cols) {
    return (rows - 1) * in.row + (cols - 1) * in.col + (call.pages - 1) * in.page;
  };
  const bool is_short = std::in_range<int>(
      std::max({entries, reach(call.a, call.a_rows, call.a_cols), reach(call.b, call.b_rows, call.b_cols)}));
  visit_floating(call.type, [&]<class T> {
    is_short ? launch_kron<T, unsigned>(lane, call, entries) : launch_kron<T, Index>(lane, call, entries);
  });
}

}  // namespace cayley::detail::cuda
