// How the pages of one size class lie in a block's registers and shared memory.
#pragma once

#include "backend/pagewise/determinant.hpp"
#include "backend/pagewise/judge.hpp"
#include "small/arithmetic.cuh"
#include "small/lanes.cuh"
#include "small/staging.cuh"

#include <bit>

namespace cayley::detail::cuda::small {

/// For pages up to `Size`×`Size`. Lane l of a group holds rows l, l + Lanes and so on, and of those the `Cols` columns
/// of its warp's panel. A crew is one warp with several pages, or one page with a warp for each panel. It lies along
/// a block's x axis.
template <class Element, int Size, int Lanes, int Registers, int Cols = Size>
struct SizeClass {
  using T = Element;
  static constexpr int size = Size, lanes = Lanes, registers = Registers, cols = Cols;
  static constexpr int rows = divide_up(Size, Lanes);
  static constexpr unsigned row_bits = std::bit_ceil(unsigned{size}) - 1;
  static constexpr int warps = size / Cols;
  static constexpr bool many_warps = warps > 1;
  static constexpr int pages = warp_size / Lanes;
  /// Blocks start too slowly for each to take only one warp's worth of the tiniest pages.
  static constexpr int crews = Lanes == 1 ? 4 : 1;
  /// Whether it takes only pages of its full size, for which all loops unroll.
  static constexpr bool is_exact = Lanes == 1;
  /// Whether U has the steps to outgrow A by more than a few bits.
  static constexpr bool can_grow = Size > 8;
  static_assert(size % Cols == 0 && (!many_warps || Lanes == warp_size));
  static_assert(crews * warps * warp_size * registers <= 1 << 16);
  static_assert(warps * pagewise::largest_reduced_value <= team_shared_bytes);

  // With these strides, the lanes of a warp meet different banks along rows and along columns.
  static constexpr int col_stride = Lanes == 1 ? size : size | 1;
  static constexpr int page_stride =
      Lanes * sizeof(T) >= 128 ? size * col_stride : (divide_up(size * col_stride, Lanes) | 1) * Lanes;

  using Team = LaneTeam<Lanes, many_warps>;
  using Crew = LaneTeam<warp_size, many_warps>;

  /// A panel's part of a pivot row. It is read 16 bytes at a time, and an odd number of those spreads the banks.
  struct alignas(16) Line {
    T at[((Cols * sizeof(T) + 15) / 16 | 1) * 16 / sizeof(T)];
  };

  /// What the other warps need to follow a panel's steps.
  struct Steps {
    T multipliers[many_warps ? Cols : 1][many_warps ? Lanes * rows : 1];
    int states[many_warps ? Lanes * rows : 1];
  };

  /// For the algorithms in backend/pagewise.
  union Scratch {
    pagewise::Wide<T> for_power_steps[2 * size + std::max(size, warps* warp_size)];
    char for_complete_pivoting[pagewise::bytes_for_adjugate<T>(size)];
  };

  struct Shared {
    union {
      struct {
        T pivots[size][pages];
        int pivot_rows[size][pages];
        Line lines[Lanes == 1 ? 1 : warps * pages][many_warps ? Cols : 1];
        /// Two, so that one warp can write the next while the others read the last.
        Steps panels[2];
      };
      Scratch scratch;
    };
    /// A, then its factors if there is a system to solve, and then X.
    T entries[pages * page_stride];
  };

  __device__ static int crew_in_block() { return crews == 1 ? 0 : threadIdx.y; }
  __device__ static Index first_page() { return (Index{blockIdx.x} * crews + crew_in_block()) * pages; }

  static constexpr bool takes(Index n) { return n == size || (n < size && !is_exact); }
  __host__ __device__ static constexpr int warps_for(int n) { return (n + Cols - 1) / Cols; }
  /// Panels that lie beyond n take no room.
  static constexpr std::size_t shared_bytes(Index n) {
    return crews * sizeof(Shared) - (warps - warps_for(static_cast<int>(n))) * Cols * col_stride * sizeof(T);
  }
};

/// One page's share of its crew's shared memory, and this thread's place in it.
template <class S>
struct SharedPage {
  using T = typename S::T;

  int n;
  typename S::Shared& crew = dynamic_shared<typename S::Shared>()[S::crew_in_block()];
  int lane = threadIdx.x % S::lanes;
  int group = threadIdx.x % warp_size / S::lanes;
  int warp = S::many_warps ? threadIdx.x / warp_size : 0;

  __device__ T& operator()(int i, int j) const { return crew.entries[group * S::page_stride + i + j * S::col_stride]; }
  __device__ T& pivot(int step) const { return crew.pivots[step][group]; }
  __device__ int& pivot_row(int step) const { return crew.pivot_rows[step][group]; }
  /// The entries of any of the crew's pages.
  __device__ pagewise::Page<T> of_group(int g) const { return {crew.entries + g * S::page_stride, 1, S::col_stride}; }
  /// The thread's r-th row.
  __device__ int row(int r) const { return lane + r * S::lanes; }
};

}  // namespace cayley::detail::cuda::small
