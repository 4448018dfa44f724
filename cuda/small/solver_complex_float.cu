#include "small/solver.cuh"

namespace cayley::detail::cuda::small {

template std::size_t solver_shared_bytes<element::Complex<float>>(Index n);
template void enqueue_solver<element::Complex<float>>(Lane& lane, const FusedSolve& call);

}  // namespace cayley::detail::cuda::small
