// A page's rows in the registers of a group of lanes, and the search for the pivot in their first column.
#pragma once

#include "small/arithmetic.cuh"
#include "small/lanes.cuh"

namespace cayley::detail::cuda::small {

// A row's state is its number while it waits to be a pivot row, and negative otherwise.
__device__ inline int used_at(int step) { return INT_MIN | step; }
__device__ inline int step_of(int state) { return state & 0xff; }
__device__ inline bool is_waiting(int state) { return state >= 0; }

/// One lane's share.
template <class S>
struct Rows {
  using T = typename S::T;

  T at[S::rows][S::cols];
  int state[S::rows];

  /// Entry k of that row of the page, in the lane that holds it.
  __device__ T candidate(unsigned row, int k) const {
    T value = at[0][k];
#pragma unroll
    for (int r = 1; r < S::rows; ++r) value = row >= r * S::lanes ? at[r][k] : value;
    return value;
  }

  /// The same in every lane.
  __device__ T entry(unsigned row, int k) const { return from_lane<S::lanes>(candidate(row, k), row); }
};

template <class T>
struct Pivot {
  unsigned row;
  T value;
  T minus_inverse;
  bool is_certain;  ///< For all of the warp's pages.
};

/// Compares leading bits only, with the row's number in place of the last few, so that one reduction finds the row.
/// That is certain unless another row comes close, or the pivot is zero, tiny, huge or not finite.
template <class S, class T = typename S::T>
__device__ Pivot<T> guess_pivot(const Rows<S>& rows) {
  constexpr unsigned row_bits = S::row_bits;
  int keys[S::rows];
  int best = INT_MIN;
#pragma unroll
  for (int r = 0; r < S::rows; ++r) {
    keys[r] = (short_key(rows.at[r][0]) & ~row_bits) | rows.state[r];
    best = max(best, keys[r]);
  }
  best = largest_of_lanes<S::lanes>(best);

  bool is_doubtful = static_cast<unsigned>(best) - least_moderate_key >= least_huge_key - least_moderate_key;
#pragma unroll
  for (int r = 0; r < S::rows; ++r) is_doubtful |= static_cast<unsigned>(best) - 1 - keys[r] <= row_bits;
  const T value = rows.entry(best & row_bits, 0);
  return {best & row_bits, value, moderate_reciprocal(-value), !__any_sync(all_lanes, is_doubtful)};
}

/// The first of the waiting rows with the largest entry. A zero pivot eliminates nothing.
template <class S, class T = typename S::T>
__device__ Pivot<T> find_pivot(const Rows<S>& rows) {
  struct Candidate {
    decltype(pivot_key(T())) key;
    int row;
  };
  const auto better = [](Candidate a, Candidate b) {
    return a.key > b.key || (a.key == b.key && a.row < b.row) ? a : b;
  };
  Candidate best{-1, 0};
#pragma unroll
  for (int r = 0; r < S::rows; ++r) {
    const auto key = pivot_key(rows.at[r][0]);
    if (is_waiting(rows.state[r]) && key > best.key) best = {key, rows.state[r]};
  }
  best = merge_neighbours(best, S::lanes, better);
  const T value = rows.entry(best.row, 0);
  return {static_cast<unsigned>(best.row), value, best.key == 0 ? T(0) : reciprocal(-value), true};
}

}  // namespace cayley::detail::cuda::small
