#include "backend/pagewise/staging.hpp"

#include "backend/pagewise/cholesky_strips.hpp"
#include "kernels/pagewise.cuh"

namespace cayley::detail::cuda {

void enqueue(Lane& lane, const pagewise::Stage& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::Finish& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::StageCholesky& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::FinishCholesky& call) { enqueue_pagewise(lane, call); }
void enqueue(Lane& lane, const pagewise::Vet& call) { enqueue_pagewise(lane, call); }

}  // namespace cayley::detail::cuda
