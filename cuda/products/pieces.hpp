// Products of operands that were first packed into pieces, in the order in which warps read them.
//
// Floats go to the half-precision tensor cores. Each row of op(A) and column of op(B), a line, is scaled by a power of
// two, and each entry is split into two halves: x = high + low·2⁻¹¹. Where that is not safe, the floats are packed as
// they are and multiplied in double. Sgemm cannot serve there, since cuBLAS runs it in full even for an α of 0 on the
// device, and the host does not wait for the verdict.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda::packed {

inline constexpr int piece_lines = 128;
inline constexpr int line_bytes = 128;
inline constexpr int piece_bytes = piece_lines * line_bytes;
inline constexpr float low_scale = 0x1p11F;

/// Sixteen lines of a piece, of which each lane has four times 16 bytes.
struct Strip {
  uint4 at[4][32];
};

/// The magnitudes in a line of floats. Integers add up to the same in any order.
struct Survey {
  unsigned largest;           ///< The bits of a float.
  unsigned negated_smallest;  ///< Of those that are not zero.
  unsigned exponent_sum;
  unsigned nonzeros;
};

struct Operand {
  const void* data;
  Index line_stride, entry_stride;
  int lines, depth;
  bool is_right;
  int groups;       ///< Of `piece_lines` lines.
  int pieces_deep;  ///< In each group, where they lie end to end.
  char* pieces = nullptr;
  Survey* surveys = nullptr;
};

struct Destination {
  void* data;
  Index leading_dimension;
  double alpha, beta;
  bool lower_only;
};

struct Product {
  Operand a, b;
  Destination c;
  bool* is_split = nullptr;  ///< On the device, and only for floats.
};

/// Fills the surveys, which must be zero, and `is_split`.
void examine(cudaStream_t stream, const Product& product);

void pack(cudaStream_t stream, Type type, const Operand& operand, const bool* is_split);

// Each does nothing if the verdict is for the other. For halves, the groups of A are even in number.
void multiply_halves(cudaStream_t stream, const Product& product);
void multiply_in_double(cudaStream_t stream, Type type, const Product& product);

// Each prepares its kernels for the current GPU, and tells whether they can run there.
[[nodiscard]] bool set_up_halves();
[[nodiscard]] bool set_up_doubles();

}  // namespace cayley::detail::cuda::packed
