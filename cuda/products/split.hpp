// Products of floats on the half-precision tensor cores, with the accuracy of Sgemm.
//
// Each row of op(A) and column of op(B), a line, is scaled by a power of two, and each entry is split into two halves:
// x = high + low·2⁻¹¹. Three products of those are summed, and every 32 terms are added into an ordinary float, since
// the tensor cores truncate as they add.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda::split {

/// A piece is the halves of 128 lines by 32 entries, in the order in which warps read them.
inline constexpr int piece_lines = 128;
inline constexpr int piece_depth = 32;
inline constexpr int piece_bytes = piece_lines * piece_depth * sizeof(float);
inline constexpr float low_scale = 0x1p11F;

/// The part of C that one block computes.
inline constexpr int block_rows = 2 * piece_lines;
inline constexpr int block_cols = piece_lines;

/// The magnitudes in a line. Integers add up to the same in any order.
struct Survey {
  unsigned largest;            ///< The bits of a float.
  unsigned inverted_smallest;  ///< Of those that are not zero.
  unsigned exponent_sum;
  unsigned nonzeros;
};

struct Operand {
  const float* data;
  Index line_stride, entry_stride;
  int lines, depth;
  bool is_right;
  Survey* surveys = nullptr;
  uint4* pieces = nullptr;  ///< Those of one group of lines lie end to end.

  [[nodiscard]] __host__ __device__ int pieces_deep() const { return (depth + piece_depth - 1) / piece_depth; }
  [[nodiscard]] int groups() const {
    return narrow(is_right ? divide_up(lines, block_cols) : divide_up(lines, block_rows) * (block_rows / piece_lines));
  }
};

/// Which way the product goes. The factors are for Sgemm, and make it leave C alone if the split is safe.
struct Verdict {
  float alpha, beta;
  bool is_safe;
};

/// Fills the surveys, which must be zero, and the verdict.
void examine(cudaStream_t stream, const Operand& a, const Operand& b, const Gemm& call, Verdict* verdict);

// These two do nothing unless the verdict is safe.
void cut_into_pieces(cudaStream_t stream, const Operand& operand, const Verdict* verdict);
void multiply_pieces(cudaStream_t stream, const Operand& a, const Operand& b, const Gemm& call, const Verdict* verdict);

/// Prepares the kernels for the current GPU, and tells whether they can run there.
[[nodiscard]] bool set_up_kernels();

}  // namespace cayley::detail::cuda::split
