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
#include "small/pivoting.cuh"

namespace cayley::detail::cuda::small {

using pagewise::sampled_diagonals;

/// Unless it `Inverts`, only the pivots are computed. If it `KeepsFactors`, the rows of U and of −L replace those of A
/// from which they came.
template <class S, bool Inverts, bool KeepsFactors>
class GaussJordan {
  using T = typename S::T;
  static constexpr bool watches_steps = S::can_grow && !S::many_warps;

 public:
  /// Takes A from the shared page.
  __device__ explicit GaussJordan(const SharedPage<S>& page) : page_(page) {
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      rows_.state[r] = page.row(r) < page.n ? page.row(r) : used_at(page.row(r));
      // What lies beyond n stays in its own rows and columns, so it may be anything.
#pragma unroll
      for (int k = 0; k < S::cols; ++k) rows_.at[r][k] = page(min(page.row(r), S::size - 1), first() + k);
    }
  }

  __device__ void run() {
    S::Team::sync();
    if constexpr (S::many_warps) {
      // The panels are a serial chain, so a panel's warp first catches up alone. Then it takes its steps, while the
      // others catch up.
      for (int phase = 1; phase < 2 * S::warps_for(page_.n) + 2; ++phase) {
        const int panel = phase / 2;
        const bool leads = page_.warp == panel;
        const bool is_behind = panel > 0 && (page_.warp >= panel || (Inverts && page_.warp < panel - 1));
        if (is_behind && leads == (phase % 2 == 0)) follow(panel - 1);
        if (leads && phase % 2 == 1) {
          eliminate_own_panel();
#pragma unroll
          for (int r = 0; r < S::rows; ++r) steps_of(panel).states[page_.row(r)] = rows_.state[r];
        }
        __syncthreads();
      }
    } else {
      eliminate_own_panel();
      S::Team::sync();
    }
  }

  /// The largest of those entries of U that cost little to look at. With several panels they are those beside a panel.
  /// With one they are all that are kept, or else the sampled diagonals.
  __device__ Real<T> peak() const {
    const auto larger = [](Peak<T> a, Peak<T> b) { return Peak<T>{fmaxf(a.bits, b.bits)}; };
    return (S::many_warps || (watches_steps && KeepsFactors) ? S::Team::reduce(peak_, larger) : peak_).value();
  }

  /// Writes X to the shared page. It is not finite if a pivot is zero or not finite.
  __device__ void write_inverse() const {
    T scale[S::rows];
    T* row[S::rows];
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      scale[r] = reciprocal(page_.pivot(min(step_of(rows_.state[r]), page_.n - 1)));
      row[r] = &page_(step_of(rows_.state[r]), 0);
    }
    // What lies beyond n goes back there. The columns are read ahead, as the compiler moves no read past a write.
    const int unused = S::cols - width(page_.warp);
    constexpr int ahead = 8;
#pragma unroll
    for (int begin = 0; begin < S::cols; begin += ahead) {
      int offset[ahead];
#pragma unroll
      for (int k = begin; k < min(begin + ahead, S::cols); ++k) {
        offset[k - begin] = (k < unused ? page_.n + k : page_.pivot_row(first() + k - unused)) * S::col_stride;
      }
#pragma unroll
      for (int k = begin; k < min(begin + ahead, S::cols); ++k) {
#pragma unroll
        for (int r = 0; r < S::rows; ++r) {
          if (page_.row(r) < S::size) row[r][offset[k - begin]] = rows_.at[r][k] * scale[r];
        }
      }
    }
    S::Team::sync();
  }

 private:
  __device__ int first() const { return page_.warp * S::cols; }
  __device__ int width(int panel) const { return S::many_warps ? min(S::cols, page_.n - panel * S::cols) : page_.n; }
  __device__ auto& steps_of(int panel) const { return page_.crew.panels[panel % 2]; }
  __device__ typename S::Line* lines() const { return page_.crew.lines[page_.warp * S::pages + page_.group]; }

  __device__ void eliminate_own_panel() { take_steps<S::cols>(0, guess_pivot(rows_)); }

  /// Takes the panel's steps from `t` on. Without an inverse to build, the columns that matter become fewer.
  template <int Width>
  __device__ void take_steps(int t, Pivot<T> pivot) {
    constexpr int next_width = Inverts || S::is_exact ? 0 : Width - (S::cols > 8 ? 4 : 2);
#pragma unroll(S::is_exact ? S::size : 1)
    for (; t < width(page_.warp) - max(next_width, 0); ++t) {
      if (!pivot.is_certain) pivot = find_pivot(rows_);
      take_step<Width>(t, pivot);
      // With no branch in between, this search overlaps the update of the other columns.
      pivot = guess_pivot(rows_);
    }
    if constexpr (next_width > 0) take_steps<next_width>(t, pivot);
  }

  template <int Width>
  __device__ void take_step(int t, const Pivot<T>& pivot) {
    const int step = first() + t;
    const int remaining = width(page_.warp) - t;
    // Every lane has these, but one write is enough.
    if (page_.lane == 0) {
      page_.pivot(step) = pivot.value;
      page_.pivot_row(step) = pivot.row;
    }
    // Shuffles spread the pivot row sooner. But to keep a wide one, it is cheaper to pass it through shared memory.
    constexpr bool via_line = KeepsFactors && S::lanes > 1 && !S::many_warps;
    if constexpr (via_line) {
      if (pivot.row % S::lanes == page_.lane) {
#pragma unroll
        for (int k = 0; k < Width; ++k) lines()->at[k] = rows_.candidate(pivot.row, k);
      }
      __syncwarp();
    }

    T multiplier[S::rows];
    bool is_pivot_row[S::rows];
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      is_pivot_row[r] = rows_.state[r] == pivot.row;
      if (is_pivot_row[r]) rows_.state[r] = used_at(step);
      multiplier[r] = is_pivot_row[r] ? T(0) : rows_.at[r][0] * pivot.minus_inverse;
      if constexpr (S::many_warps) steps_of(page_.warp).multipliers[t][page_.row(r)] = multiplier[r];
    }
    T kept[S::lanes == 1 ? S::cols : 1] = {};
#pragma unroll
    for (int k = 1; k < Width; ++k) {
      const T entry = via_line ? lines()->at[k] : rows_.entry(pivot.row, k);
      if (watches_steps && !KeepsFactors && k % sampled_diagonals == sampled_diagonals / 2 && k < remaining)
        peak_.see(entry);
      if (KeepsFactors && !via_line && k % S::lanes == page_.lane) kept[k / S::lanes] = entry;
#pragma unroll
      for (int r = 0; r < S::rows; ++r) rows_.at[r][k - 1] = multiply_add(multiplier[r], entry, rows_.at[r][k]);
    }
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      if (Inverts) rows_.at[r][S::cols - 1] = is_pivot_row[r] ? T(1) : multiplier[r];
      if (KeepsFactors && is_waiting(rows_.state[r])) page_(page_.row(r), step) = multiplier[r];
    }
    if constexpr (KeepsFactors) {
#pragma unroll
      for (int base = 0; base < S::cols; base += S::lanes) {
        const int k = base + page_.lane;
        const T entry = via_line ? lines()->at[min(k, S::cols - 1)] : kept[base / S::lanes];
        if (k > 0 && k < remaining) {
          page_(pivot.row, step + k) = entry;
          if (watches_steps) peak_.see(entry);
        }
      }
      if (via_line) __syncwarp();
    }
  }

  /// Applies another warp's steps to this warp's panel.
  __device__ void follow(int panel) {
    const auto& steps = steps_of(panel);
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      const int state = steps.states[page_.row(r)];
      if (state != rows_.state[r]) {
#pragma unroll
        for (int k = 0; k < S::cols; ++k) lines()[step_of(state) - panel * S::cols].at[k] = rows_.at[r][k];
      }
      rows_.state[r] = state;
    }
    __syncwarp();
    if (page_.lane < S::cols) update_pivot_rows(panel);
    __syncwarp();
#pragma unroll 2
    for (int t = 0; t < width(panel); ++t) {
      T multiplier[S::rows];
#pragma unroll
      for (int r = 0; r < S::rows; ++r) multiplier[r] = steps.multipliers[t][page_.row(r)];
#pragma unroll
      for (int k = 0; k < S::cols; ++k) {
        const T entry = lines()[t].at[k];
#pragma unroll
        for (int r = 0; r < S::rows; ++r) rows_.at[r][k] = multiply_add(multiplier[r], entry, rows_.at[r][k]);
      }
    }
    __syncwarp();
  }

  /// Brings each of the panel's pivot rows to what it was at its step, by forward substitution. A lane takes a column.
  __device__ void update_pivot_rows(int panel) {
    T entry[S::cols];
    int row[S::cols];
#pragma unroll
    for (int t = 0; t < S::cols; ++t) {
      row[t] = page_.pivot_row(min(panel * S::cols + t, page_.n - 1));
      entry[t] = lines()[t].at[page_.lane];
#pragma unroll
      for (int s = 0; s < t; ++s) entry[t] = multiply_add(steps_of(panel).multipliers[s][row[t]], entry[s], entry[t]);
    }
    Peak<T> peak = peak_;
#pragma unroll
    for (int t = 0; t < S::cols; ++t) {
      lines()[t].at[page_.lane] = entry[t];
      peak.see(entry[t]);
      if (KeepsFactors && page_.warp > panel) page_(row[t], first() + page_.lane) = entry[t];
    }
    if (page_.warp > panel && page_.lane < width(page_.warp)) peak_ = peak;
  }

  SharedPage<S> page_;
  Rows<S> rows_;
  Peak<T> peak_;
};

}  // namespace cayley::detail::cuda::small
