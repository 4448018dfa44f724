#include "small/solver.cuh"

namespace cayley::detail::cuda::small {

template std::size_t solver_shared_bytes<float>(Index n);
template void enqueue_solver<float>(Lane& lane, const FusedSolve& call);

}  // namespace cayley::detail::cuda::small
