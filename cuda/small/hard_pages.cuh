// The rare pages that need an algorithm of backend/pagewise. The whole crew takes them in turn.
#pragma once

#include "small/results.cuh"

namespace cayley::detail::cuda::small {

template <class T>
struct HardPage {
  const FusedSolve& call;
  Index number;
  pagewise::Page<T> on_chip;
  void* scratch;
  bool is_doubtful;  ///< Whether the singularity test may yet accept it.

  __device__ int n() const { return static_cast<int>(call.n); }
  __device__ pagewise::Page<const T> a() const { return page_of<const T>(call.a, number); }
  __device__ pagewise::Page<T> x() const { return page_of<T>(call.x, number); }
};

/// For a page whose pivots are not all finite.
struct RedoDeterminant {
  template <class Crew, class T>
  __device__ static void run(Crew crew, const HardPage<T>& page) {
    const auto det =
        pagewise::all_finite(crew, page.a(), page.n(), page.n())
            ? pagewise::eliminate<T>(crew, page.a(), page.on_chip, page.n(), page.scratch).product_without(-1)
            : Scaled<T>::of(pagewise::nan_entry<T>());
    if (crew.rank() == 0) write_determinant(page.call, page.number, det);
  }
};

/// For a page that has no finite inverse.
struct RedoAdjugate {
  template <class Crew, class T>
  __device__ static void run(Crew crew, const HardPage<T>& page) {
    const int n = page.n();
    if (!pagewise::all_finite(crew, page.a(), n, n)) return pagewise::fill_with_nan(crew, page.x(), n, n);
    pagewise::adjugate_by_elimination<T>(crew, page.a(), page.on_chip, n, page.scratch, [&](Index i, Index j, T entry) {
      page.x()(i, j) = page.call.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
    });
  }
};

/// For a page that is not clearly ok, whose inverse is on the chip.
struct Settle {
  template <class Crew, class T>
  __device__ static void run(Crew crew, const HardPage<T>& page) {
    const FusedSolve& call = page.call;
    const pagewise::Page<const T> inverse{page.on_chip.data, page.on_chip.row_stride, page.on_chip.col_stride};
    const bool ok =
        page.is_doubtful && pagewise::has_small_residual<T>(crew, page.a(), inverse, page.n(), page.scratch);
    if (crew.rank() == 0 && call.ok != nullptr) call.ok[page.number] = ok;
    if (ok) return;
    if (crew.rank() == 0 && call.alarm != nullptr) *call.alarm = call.stamp;
    pagewise::fill_with_nan(crew, page.x(), page.n(), call.goal == FusedSolve::Goal::solution ? call.columns : call.n);
  }
};

/// The masks have a bit for each lane.
template <class S, class Task>
__device__ __noinline__ void take_in_turn(const FusedSolve& call, unsigned hard, unsigned doubtful) {
  const SharedPage<S> shared{static_cast<int>(call.n)};
  for (; hard != 0; hard &= hard - 1) {
    const int lane = __ffs(hard) - 1;
    const int group = lane / S::lanes;
    S::Crew::sync();
    Task::run(typename S::Crew(), HardPage<typename S::T>{call, S::first_page() + group, shared.of_group(group),
                                                          &shared.crew.scratch, (doubtful >> lane & 1U) != 0});
  }
}

/// Must come last in a kernel. With nothing to keep across the call, the usual path spills no registers for it.
template <class S, class Task>
__device__ void finish_hard_pages(const FusedSolve& call, bool is_hard, bool is_doubtful = false) {
  const unsigned hard = __ballot_sync(all_lanes, is_hard && threadIdx.x % S::lanes == 0);
  if (hard != 0) take_in_turn<S, Task>(call, hard, __ballot_sync(all_lanes, is_doubtful));
}

}  // namespace cayley::detail::cuda::small
