// Gauss-Jordan elimination of one page in registers, with partial pivoting.
//
// Rows are never moved or scaled: each remembers the step at which it was the pivot row, and both are made up for
// when the inverse is written. Below the pivots this is LU, whose factors can be kept. With several panels the
// updates are only delayed, so the arithmetic is that of the unblocked form.
//
// Registers cannot be indexed, so a step shifts its panel to the left: the pivot column is always the first, and
// the new column of the inverse enters as the last.
#pragma once

#include "small/layout.cuh"

namespace cayley::detail::cuda::small {

/// Unless it `Inverts`, only the pivots are computed. If it `KeepsFactors`, the rows of U and of −L replace those of A
/// from which they came.
template <class S, bool Inverts, bool KeepsFactors>
class GaussJordan {
  using T = typename S::T;

 public:
  /// Takes A from the shared page.
  __device__ explicit GaussJordan(const SharedPage<S>& page) : page_(page) {
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      step_[r] = page.row(r) < page.n ? waiting : absent;
      // What lies beyond n stays in its own rows and columns, so it may be anything.
#pragma unroll
      for (int k = 0; k < S::cols; ++k) v_[r][k] = page(min(page.row(r), S::size - 1), first() + k);
    }
  }

  __device__ void run() {
    S::Team::sync();
    if constexpr (S::many_warps) {
      for (int panel = 0; panel * S::cols < page_.n; ++panel) {
        if (page_.warp == panel) eliminate_own_panel();
        __syncthreads();
        if (page_.warp > panel || (page_.warp < panel && Inverts)) follow(panel);
      }
    } else {
      eliminate_own_panel();
    }
    S::Team::sync();
  }

  /// Writes X to the shared page. It is not finite if a pivot is zero or not finite.
  __device__ void write_inverse() const {
    const int unused = S::cols - width(page_.warp);
    T scale[S::rows];
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      const T pivot = step_[r] == absent ? T(1) : page_.pivot(step_[r]);
      scale[r] = element::is_finite(pivot) ? reciprocal(pivot) : pagewise::nan_entry<T>();
    }
#pragma unroll
    for (int k = 0; k < S::cols; ++k) {
      if (k < unused) continue;
      const int col = page_.pivot_row(first() + k - unused);
#pragma unroll
      for (int r = 0; r < S::rows; ++r) {
        if (step_[r] != absent) page_(step_[r], col) = v_[r][k] * scale[r];
      }
    }
    S::Team::sync();
  }

 private:
  static constexpr int waiting = S::size;
  static constexpr int absent = -1;
  /// Columns that hold nothing of use are skipped, this many at a time.
  static constexpr int chunk = S::cols > 8 ? (S::cols % 8 == 0 && S::cols > 16 ? 8 : 4) : S::cols;

  __device__ int first() const { return page_.warp * S::cols; }
  __device__ int width(int panel) const { return S::many_warps ? min(S::cols, page_.n - panel * S::cols) : page_.n; }
  __device__ typename S::Line& line() const { return page_.crew.lines[page_.warp * S::pages + page_.group]; }

  /// Calls `body(k)` for at least the columns before `gap_begin` and from `gap_end` on, in order.
  template <class Body>
  __device__ static void for_columns(int gap_begin, int gap_end, Body body) {
#pragma unroll
    for (int begin = 0; begin < S::cols; begin += chunk) {
      if (begin != 0 && begin >= gap_begin && begin + chunk <= gap_end) continue;
#pragma unroll
      for (int k = begin; k < begin + chunk; ++k) body(k);
    }
  }

  /// Entry k of one of this thread's rows.
  __device__ T entry_of(int row, int k) const {
    T entry = v_[0][k];
#pragma unroll
    for (int r = 1; r < S::rows; ++r) entry = r == row ? v_[r][k] : entry;
    return entry;
  }

  struct Choice {
    int lane;   ///< That holds the pivot row.
    int row;    ///< This thread's best.
    T inverse;  ///< Of that row's first entry.
  };

  /// Makes the best waiting row the pivot row.
  __device__ Choice choose_pivot(int step) {
    decltype(pivot_key(T())) key = -1;
    int best = 0;
    T pivot = T(1);
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      if (step_[r] == waiting && pivot_key(v_[r][0]) > key) {
        key = pivot_key(v_[r][0]);
        best = r;
        pivot = v_[r][0];
      }
    }
    const int lane = lane_of_largest<S::lanes>(key);
    // A zero pivot eliminates nothing.
    const T inverse = reciprocal(key == 0 ? T(1) : pivot);
    if (lane == page_.lane) {
      page_.pivot(step) = pivot;
      page_.pivot_row(step) = page_.row(best);
    }
    return {lane, best, key == 0 ? T(0) : inverse};
  }

  /// Keeps the pivot row's entries from `begin` on as a part of U. The line's first entry is in column `col`.
  __device__ void keep_row_of_u(const typename S::Line& pivot_line, int row, int col, int begin, int end) const {
#pragma unroll
    for (int base = 0; base < S::cols; base += S::lanes) {
      const int k = base + page_.lane;
      if (k >= begin && k < end) page_(row, col + k) = pivot_line.at[k];
    }
  }

  __device__ void eliminate_own_panel() {
    const int steps = width(page_.warp);
#pragma unroll(S::is_exact ? S::size : 1)
    for (int t = 0; t < steps; ++t) {
      const int step = first() + t;
      const int gap_begin = steps - t;
      const int gap_end = Inverts ? S::cols - t : S::cols;
      const Choice choice = choose_pivot(step);
      const int chosen = choice.lane == page_.lane ? choice.row : -1;

      typename S::Line own_line;
      typename S::Line& p = S::lanes == 1 ? own_line : line();
      constexpr bool via_line = S::via < 2 || S::lanes == 1;
      if (via_line || KeepsFactors) {
        if constexpr (S::via == 0) {
#pragma unroll
          for (int r = 0; r < S::rows; ++r) {
            if (r == chosen) for_columns(gap_begin, gap_end, [&](int k) { p.at[k] = k == 0 ? choice.inverse : v_[r][k]; });
          }
        } else if (chosen >= 0) {
          for_columns(gap_begin, via_line ? gap_end : S::cols, [&](int k) { p.at[k] = k == 0 ? choice.inverse : entry_of(choice.row, k); });
        }
        if (S::lanes > 1) __syncwarp();
      }

      const T inverse = via_line ? p.at[0] : from_lane<S::lanes>(choice.inverse, choice.lane);
      T multiplier[S::rows];
#pragma unroll
      for (int r = 0; r < S::rows; ++r) {
        if (r == chosen) step_[r] = step;
        multiplier[r] = r == chosen ? T(0) : -v_[r][0] * inverse;
        if constexpr (S::many_warps) page_.crew.multipliers[page_.warp % 2][t][page_.row(r)] = multiplier[r];
      }
      for_columns(gap_begin, gap_end, [&](int k) {
        if (k == 0) return;
        const T entry = via_line ? p.at[k] : from_lane<S::lanes>(entry_of(choice.row, k), choice.lane);
#pragma unroll
        for (int r = 0; r < S::rows; ++r) v_[r][k - 1] = multiply_add(multiplier[r], entry, v_[r][k]);
      });
#pragma unroll
      for (int r = 0; r < S::rows; ++r) v_[r][S::cols - 1] = r == chosen ? T(1) : multiplier[r];

      if (KeepsFactors) {
        keep_row_of_u(p, page_.pivot_row(step), step, 1, gap_begin);
#pragma unroll
        for (int r = 0; r < S::rows; ++r) {
          if (step_[r] == waiting) page_(page_.row(r), step) = multiplier[r];
        }
      }
      if (S::lanes > 1 && (via_line || KeepsFactors)) __syncwarp();
    }
  }

  /// Applies another warp's steps to this warp's panel.
  __device__ void follow(int panel) {
    typename S::Line& p = line();
    const int steps = width(panel);
#pragma unroll 1
    for (int t = 0; t < steps; ++t) {
      const int step = panel * S::cols + t;
      const int pivot_row = page_.pivot_row(step);
      T multiplier[S::rows];
#pragma unroll
      for (int r = 0; r < S::rows; ++r) multiplier[r] = page_.crew.multipliers[panel % 2][t][page_.row(r)];
#pragma unroll
      for (int r = 0; r < S::rows; ++r) {
        if (page_.row(r) != pivot_row) continue;
        step_[r] = step;
        if (S::via == 2 && !(KeepsFactors && page_.warp > panel)) continue;
#pragma unroll
        for (int k = 0; k < S::cols; ++k) p.at[k] = v_[r][k];
      }
      __syncwarp();
#pragma unroll
      for (int k = 0; k < S::cols; ++k) {
        const T entry = S::via < 2 ? p.at[k] : from_lane<warp_size>(entry_of(pivot_row / warp_size, k), pivot_row);
#pragma unroll
        for (int r = 0; r < S::rows; ++r) v_[r][k] = multiply_add(multiplier[r], entry, v_[r][k]);
      }
      if (KeepsFactors && page_.warp > panel) keep_row_of_u(p, pivot_row, first(), 0, S::cols);
      __syncwarp();
    }
  }

  SharedPage<S> page_;
  T v_[S::rows][S::cols];
  int step_[S::rows];
};

}  // namespace cayley::detail::cuda::small
