// Cayley's own LU with partial pivoting, for matrices and batches. It gives LAPACK's factors and pivots, and
// keeps the order of the rows behind the pivots, where `solve` and `invert` expect it.
#pragma once

#include "lu/kernels.hpp"

namespace cayley::detail::cuda::lu {

void factor(Lane& lane, const Getrf& call);
void solve(Lane& lane, const Getrs& call);
void invert(Lane& lane, const Getri& call);

/// Its triangular solve, for any triangle.
void solve(Lane& lane, const pagewise::Trsm& call);

}  // namespace cayley::detail::cuda::lu
