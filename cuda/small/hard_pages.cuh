// The rare pages that need an algorithm of backend/pagewise. The whole crew takes them in turn. The functions are
// not inlined, which keeps their registers apart from those of the elimination.
#pragma once

#include "small/results.cuh"

namespace cayley::detail::cuda::small {

/// Calls `body(crew, group)` for each of the crew's groups whose page `is_hard`.
template <class S, class Body>
__device__ void for_hard_pages(const SharedPage<S>& page, bool is_hard, Body body) {
  for (unsigned left = __ballot_sync(all_lanes, is_hard && page.lane == 0); left != 0; left &= left - 1) {
    S::Crew::sync();
    body(typename S::Crew{page.crew.team_values}, (__ffs(left) - 1) / S::lanes);
  }
}

/// The slow part of the singularity test, given the inverse X.
template <class T, class Crew>
__device__ __noinline__ bool has_small_residual(Crew crew, const FusedSolve& call, Index page, pagewise::Page<T> x,
                                                void* scratch) {
  return pagewise::has_small_residual<T>(crew, page_of<const T>(call.a, page), {x.data, x.row_stride, x.col_stride},
                                         static_cast<int>(call.n), scratch);
}

/// For a page whose pivots are not all finite.
template <class T, class Crew>
__device__ __noinline__ void redo_determinant(Crew crew, const FusedSolve& call, Index page, pagewise::Page<T> work,
                                              void* scratch) {
  const auto a = page_of<const T>(call.a, page);
  const auto det = pagewise::all_finite(crew, a, call.n, call.n)
                       ? pagewise::eliminate<T>(crew, a, work, call.n, scratch).product_without(-1)
                       : Scaled<T>::of(pagewise::nan_entry<T>());
  if (crew.rank() == 0) write_determinant(call, page, det);
}

/// For a page that has no finite inverse.
template <class T, class Crew>
__device__ __noinline__ void redo_adjugate(Crew crew, const FusedSolve& call, Index page, pagewise::Page<T> work,
                                           void* scratch) {
  const auto a = page_of<const T>(call.a, page);
  const auto x = page_of<T>(call.x, page);
  if (!pagewise::all_finite(crew, a, call.n, call.n)) return pagewise::fill_with_nan(crew, x, call.n, call.n);
  pagewise::adjugate_by_elimination<T>(crew, a, work, call.n, scratch, [&](Index i, Index j, T entry) {
    x(i, j) = call.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
  });
}

}  // namespace cayley::detail::cuda::small
