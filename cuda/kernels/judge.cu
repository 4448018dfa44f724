#include "backend/pagewise/judge.hpp"

#include "kernels/pagewise.cuh"

namespace cayley::detail::cuda {

void enqueue(Lane& lane, const pagewise::Inspect& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::Judge& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::Seal& call) { enqueue_pagewise(lane, call); }

}  // namespace cayley::detail::cuda
