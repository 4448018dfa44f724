#include "backend/pagewise/determinant.hpp"

#include "backend/pagewise/refactor.hpp"
#include "kernels/pagewise.cuh"

namespace cayley::detail::cuda {

void enqueue(Lane& lane, const pagewise::Refactor& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::Determinant& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::Adjugate& call) { enqueue_pagewise(lane, call); }

}  // namespace cayley::detail::cuda
