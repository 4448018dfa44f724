#include "small/solver.cuh"

namespace cayley::detail::cuda::small {

template std::size_t solver_shared_bytes<element::Complex<double>>(Index n);
template void enqueue_solver<element::Complex<double>>(Lane& lane, const FusedSolve& call);

}  // namespace cayley::detail::cuda::small
