// How the pages of one size class lie in a block's registers and shared memory.
#pragma once

#include "backend/pagewise/judge.hpp"
#include "small/lanes.cuh"
#include "small/staging.cuh"

namespace cayley::detail::cuda::small {

/// Lane l of a group holds `Rows` rows, l, l + Lanes and so on, and of those the `Cols` columns of its warp's panel.
/// A block is one warp with several pages, or one page with a warp for each panel.
template <class Element, int Lanes, int Rows, int Cols, int BlocksPerMultiprocessor>
struct SizeClass {
  using T = Element;
  static constexpr int lanes = Lanes, rows = Rows, cols = Cols, blocks = BlocksPerMultiprocessor;
  static constexpr int size = Lanes * Rows;
  static constexpr int warps = size / Cols;
  static constexpr bool many_warps = warps > 1;
  static constexpr int pages = warp_size / Lanes;
  static_assert(size % Cols == 0 && (!many_warps || Lanes == warp_size));

  // With these strides, the lanes of a warp meet different banks along rows and along columns.
  static constexpr int col_stride = Lanes == 1 ? size : size | 1;
  static constexpr int page_stride = (size * col_stride / Lanes | 1) * Lanes;

  using Team = LaneTeam<Lanes, many_warps>;
  using WholeBlock = LaneTeam<warp_size, many_warps>;

  /// A panel's part of a pivot row. It is read 16 bytes at a time, and an odd number of those spreads the banks.
  struct alignas(16) Line {
    T at[((Cols * sizeof(T) + 15) / 16 | 1) * 16 / sizeof(T)];
  };

  struct Shared {
    /// A, then its factors if there is a system to solve, and then X.
    T entries[pages * page_stride];
    T pivots[size][pages];
    unsigned char pivot_rows[size][pages];
    union {
      struct {
        Line lines[Lanes == 1 ? 1 : warps * pages];
        /// Of two panels, so that one warp can write the next while the others read the last.
        T multipliers[2][many_warps ? Cols : 1][many_warps ? size : 1];
      };
      pagewise::Wide<T> power_steps[2 * size + warps * warp_size];
    };
    alignas(16) char team_values[warps * pagewise::largest_reduced_value];
  };
};

/// One page's share of the block's shared memory, and this thread's place in it.
template <class S>
struct SharedPage {
  using T = typename S::T;

  typename S::Shared& block;
  int n;
  int lane = threadIdx.x % S::lanes;
  int group = threadIdx.x % warp_size / S::lanes;
  int warp = S::many_warps ? threadIdx.x / warp_size : 0;

  __device__ T& operator()(int i, int j) const { return block.entries[group * S::page_stride + i + j * S::col_stride]; }
  __device__ T& pivot(int step) const { return block.pivots[step][group]; }
  __device__ unsigned char& pivot_row(int step) const { return block.pivot_rows[step][group]; }
  __device__ typename S::Team team() const { return {block.team_values}; }
  /// The thread's r-th row.
  __device__ int row(int r) const { return lane + r * S::lanes; }
};

}  // namespace cayley::detail::cuda::small
