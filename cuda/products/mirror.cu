// Copies a lower triangle to the upper one, tile by tile.
#include "kernels/launch.cuh"
#include "products/products.hpp"

namespace cayley::detail::cuda {
namespace {

constexpr int side = 32;
constexpr int threads = 256;

template <class T>
__global__ void __launch_bounds__(threads) mirror_kernel(BlasMatrix c, Index n, unsigned tiles, bool conjugates) {
  __shared__ T tile[side][side + 1];
  follow_previous_kernel();
  const Index first_row = Index{blockIdx.x % tiles} * side;
  const Index first_col = Index{blockIdx.x / tiles % tiles} * side;
  if (first_row < first_col) return;
  T* page = static_cast<T*>(c.data) + blockIdx.x / tiles / tiles * c.page_stride;
  const int i = threadIdx.x % side;
#pragma unroll
  for (int step = 0; step < side; step += threads / side) {
    const int j = step + threadIdx.x / side;
    const Index row = first_row + i;
    const Index col = first_col + j;
    if (row < n && col <= row) tile[j][i] = page[row + col * c.leading_dimension];
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < side; step += threads / side) {
    const int j = step + threadIdx.x / side;
    const Index row = first_col + i;
    const Index col = first_row + j;
    if (col >= n || row > col) continue;
    const T below = tile[i][j];
    page[row + col * c.leading_dimension] = !conjugates  ? below
                                            : row == col ? T(element::real_part(below))
                                                         : element::conjugate(below);
  }
}

}  // namespace

void mirror(Lane& lane, const Gemm& call) {
  const Index tiles = divide_up(call.n, side);
  const auto kernel = visit_floating(call.type, []<class T> { return &mirror_kernel<T>; });
  launch_early(lane, kernel, tiles * tiles * call.pages, threads, 0, call.c, call.n, narrow<unsigned>(tiles),
               call.symmetry == Symmetry::hermitian);
}

}  // namespace cayley::detail::cuda
