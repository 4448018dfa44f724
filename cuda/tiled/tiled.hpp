// Decompositions and triangular solves of pages that fit in shared memory.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda {

[[nodiscard]] bool fits_in_tile(const Gpu& gpu, const pagewise::Decompose& call);
[[nodiscard]] bool fits_in_tile(const Gpu& gpu, const pagewise::Trsm& call);

void enqueue_tiled(Lane& lane, const pagewise::Trsm& call);

}  // namespace cayley::detail::cuda
