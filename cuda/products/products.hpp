// The ways to a product besides the plain cuBLAS call. routing.hpp chooses among them.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda {

/// One of m and n is long, and the other two extents are at most `longest_thin_side`.
void multiply_tall(Lane& lane, const Gemm& call);
/// k is long, and C is at most 32×32.
void multiply_deep(Lane& lane, const Gemm& call);

/// Pages with a symmetry, which they get exactly.
void multiply_gram(Lane& lane, const Gemm& call);

// These two throw OutOfMemory before they launch anything.

/// Doubles at any address and of any extents.
void multiply_misaligned(Lane& lane, const Gemm& call);
/// Floats on the tensor cores.
void multiply_split(Lane& lane, const Gemm& call);

/// Whether `enqueue` would take one of those two.
[[nodiscard]] bool packs_operands(const Lane& lane, const Gemm& call);

/// The product for a block of each page of C.
[[nodiscard]] Gemm part_of(Gemm call, Index row, Index col, Index rows, Index cols);

/// Makes C exactly symmetric or Hermitian, from its lower triangle.
void mirror(Lane& lane, const Gemm& call);

}  // namespace cayley::detail::cuda
