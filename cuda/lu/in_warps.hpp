// The LU of many small pages, with its factors, pivots and order of rows laid out as the blocked LU has them.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda::lu {

void factor_in_warps(const Lane& lane, const Getrf& call);
void solve_in_warps(const Lane& lane, const Getrs& call);

}  // namespace cayley::detail::cuda::lu
