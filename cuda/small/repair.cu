// Determinants and adjugates of the rare pages for which partial pivoting is not enough.
#include "backend/types.hpp"
#include "kernels/teams.cuh"
#include "small/results.cuh"
#include "small/small.hpp"

namespace cayley::detail::cuda::small {
namespace {

constexpr int most_threads = 256;

template <class T>
__device__ bool is_marked(const FusedSolve& call, Index page) {
  if (call.goal == FusedSolve::Goal::adjugate) return element::is_nan(element::real_part(page_of<T>(call.x, page)(0, 0)));
  return element::is_nan(element::real_part(static_cast<T*>(call.value != nullptr ? call.value : call.sign)[page]));
}

template <class T>
__device__ void repair_page(const FusedSolve& call, Index page, T* room) {
  const BlockTeam team;
  const Index n = call.n;
  const auto a = page_of<const T>(call.a, page);
  const pagewise::Page<T> work{room, 1, n};
  void* scratch = room + (n * n + 3) / 4 * 4;
  const bool is_finite = pagewise::all_finite(team, a, n, n);

  if (call.goal == FusedSolve::Goal::adjugate) {
    const auto x = page_of<T>(call.x, page);
    if (!is_finite) return pagewise::fill_with_nan(team, x, n, n);
    pagewise::adjugate_by_elimination<T>(team, a, work, n, scratch, [&](Index i, Index j, T entry) {
      x(i, j) = call.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
    });
  } else {
    const auto det = is_finite ? pagewise::eliminate<T>(team, a, work, n, scratch).product_without(-1)
                               : Scaled<T>::of(pagewise::nan_entry<T>());
    if (team.rank() == 0) write_determinant(call, page, det);
  }
}

/// `tickets[0]` says whether there is anything to do, and `tickets[1]` counts the blocks that have done it.
template <class T>
__global__ void __launch_bounds__(most_threads)
    repair(const __grid_constant__ FusedSolve call, unsigned* tickets, char* rooms, std::size_t room_bytes) {
  __shared__ bool marked[most_threads];
  if (tickets[0] == 0) return;
  // Neighbouring pages go to different blocks, because bad pages tend to come together.
  for (Index first = blockIdx.x; first < call.pages; first += index_step()) {
    const auto page = [&](Index k) { return first + k * gridDim.x; };
    marked[threadIdx.x] = page(threadIdx.x) < call.pages && is_marked<T>(call, page(threadIdx.x));
    if (__syncthreads_or(marked[threadIdx.x]) == 0) continue;
    for (unsigned k = 0; k < blockDim.x; ++k) {
      if (marked[k]) repair_page(call, page(k), reinterpret_cast<T*>(rooms + blockIdx.x * room_bytes));
      __syncthreads();
    }
  }
  if (threadIdx.x == 0 && atomicInc(tickets + 1, gridDim.x - 1) == gridDim.x - 1) tickets[0] = 0;
}

}  // namespace

void enqueue_repair(Lane& lane, const FusedSolve& call) {
  const bool is_tiny = call.n <= 16;
  const Index blocks = std::min<Index>(call.pages, lane.gpu().multiprocessors * (is_tiny ? 8 : 1));
  visit_floating(call.type, [&]<class T> {
    pagewise::Adjugate sizes{};
    sizes.rows = call.n;
    const std::size_t bytes = (call.n * call.n + 3) * sizeof(T) + pagewise::scratch_bytes<T>(sizes, 1);
    const std::size_t room_bytes = (bytes + 15) / 16 * 16;
    launch(lane, repair<T>, blocks, is_tiny ? warp_size : most_threads, call, lane.tickets(),
           static_cast<char*>(lane.scratch(blocks * room_bytes)), room_bytes);
  });
}

}  // namespace cayley::detail::cuda::small
