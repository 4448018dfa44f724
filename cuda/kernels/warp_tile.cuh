// A warp's lanes, and the tiles that they hold in their registers for the tensor cores.
#pragma once

#include "backend/element/complex.hpp"
#include "kernels/hopper.cuh"
#include "kernels/warp.cuh"

namespace cayley::detail::cuda {

__device__ __forceinline__ int lane() { return threadIdx.x % warp_size; }

inline constexpr int tile_rows = 16;

// The rows and columns of a product that a lane holds.
__device__ __forceinline__ int lane_row(int i) { return 8 * i + lane() / 4; }
__device__ __forceinline__ int lane_col(int j) { return j / 2 * 8 + lane() % 4 * 2 + j % 2; }

/// The tensor cores multiply without any loss only in double, so floats are widened for them.
template <class T>
using Wide = element::WithParts<T, double>;

template <class T>
__device__ __forceinline__ Wide<T> widen(T value) {
  return element::convert<Wide<T>>(value);
}

/// The pitch at which the rows of a right operand in shared memory spread over the banks.
__host__ __device__ constexpr int padded(int cols) { return cols + 4; }

/// A left operand of `Inner` columns.
template <class T, int Inner>
struct LeftTile {
  T at[Inner / 4][2];

  /// Each lane reads two rows, 8 apart.
  template <class Read>
  __device__ __forceinline__ void load(Read read) {
#pragma unroll
    for (int k = 0; k < Inner / 4; ++k) {
#pragma unroll
      for (int half = 0; half < 2; ++half) at[k][half] = read(lane_row(half), 4 * k + lane() % 4);
    }
  }
};

template <class T, int Cols>
class Tile {
 public:
  /// Calls `visit(row, column, value)` for each of this lane's entries. Its rows are those of a LeftTile.
  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) {
#pragma unroll
    for (int j = 0; j < Cols / 8; ++j) {
#pragma unroll
      for (int e = 0; e < 4; ++e) visit(lane_row(e / 2), lane_col(2 * j + e % 2), sums_[j][e]);
    }
  }

  /// Adds A·B, where `b(k, column)` is an entry of B.
  template <int Inner, class Read>
  __device__ __forceinline__ void add_product(const LeftTile<T, Inner>& a, Read b) {
#pragma unroll
    for (int k = 0; k < Inner / 4; ++k) {
#pragma unroll
      for (int j = 0; j < Cols / 8; ++j) {
        add(sums_[j], widen(a.at[k][0]), widen(a.at[k][1]), b(4 * k + lane() % 4, 8 * j + lane() / 4));
      }
    }
  }

  /// Adds A·Bᵀ.
  template <int Inner>
  __device__ __forceinline__ void add_product(const LeftTile<T, Inner>& a, const LeftTile<T, Inner>& b) {
    static_assert(Cols == tile_rows);
#pragma unroll
    for (int k = 0; k < Inner / 4; ++k) {
#pragma unroll
      for (int j = 0; j < 2; ++j) add(sums_[j], widen(a.at[k][0]), widen(a.at[k][1]), widen(b.at[k][j]));
    }
  }

 private:
  __device__ __forceinline__ static void add(Wide<T> (&c)[4], Wide<T> a0, Wide<T> a1, Wide<T> b) {
    if constexpr (element::is_complex<T>) {
      hopper::multiply_add(c[0].re, c[1].re, c[2].re, c[3].re, a0.re, a1.re, b.re);
      hopper::multiply_add(c[0].im, c[1].im, c[2].im, c[3].im, a0.re, a1.re, b.im);
      hopper::multiply_add(c[0].re, c[1].re, c[2].re, c[3].re, a0.im, a1.im, -b.im);
      hopper::multiply_add(c[0].im, c[1].im, c[2].im, c[3].im, a0.im, a1.im, b.re);
    } else {
      hopper::multiply_add(c[0], c[1], c[2], c[3], a0, a1, b);
    }
  }

  Wide<T> sums_[Cols / 8][4];
};

}  // namespace cayley::detail::cuda
