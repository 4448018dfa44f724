// The step between two panels, in one kernel: the row swaps, U₁₂ = L₁₁⁻¹·A₁₂, and A₂₂ −= L₂₁·U₁₂.
//
// A cluster takes a strip of columns. Each of its blocks works out the strip's U₁₂ for itself, and updates its share of
// the rows below.
#include "lu/arithmetic.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;

template <class T>
constexpr int strip_width = sizeof(T) == sizeof(Complex<double>) ? 8 : 16;

/// Swaps the rows of a strip on the panel's left. A warp takes a column, and a lane one of the panel's rows.
template <class T>
__device__ void swap_strip(const Factoring& matrix, const Moves& panel, int first_col) {
  const int row = panel.first + threadIdx.x % warp_size;
  const bool has_row = row < panel.first + panel.width;
  const int from = has_row ? panel.came_from[row] : 0;
  const int to = has_row ? panel.went_to[row] : 0;
  for (int c = threadIdx.x / warp_size; c < strip_width<T>; c += warps) {
    T* column = entry<T>(matrix.a, 0, first_col + c);
    const T arriving = has_row ? column[from] : T(0);
    const T leaving = has_row ? column[row] : T(0);
    __syncwarp();
    if (has_row) column[row] = arriving;
    if (to >= panel.first + panel.width) column[to] = leaving;
  }
}

/// One thread's row of L₂₁ and of the strip.
template <class T, int Width>
struct Row {
  T l[Width];
  T a[strip_width<T>];
  int came_from;

  __device__ __forceinline__ void load(const Factoring& matrix, const Moves& panel, int row, int first_col, int cols) {
    if (row >= matrix.n) return;
    came_from = panel.came_from[row];
    const T* l_row = entry<T>(matrix.a, row, panel.first);
    const T* a_row = entry<T>(matrix.a, row, first_col);
#pragma unroll
    for (int c = 0; c < strip_width<T>; ++c) a[c] = c < cols ? a_row[c * matrix.n] : T(0);
#pragma unroll
    for (int k = 0; k < Width; ++k) l[k] = l_row[k * matrix.n];
  }
};

/// The panel has `Width` columns, unless it is the block's last, which has nothing on its right.
template <class T, int Width>
__global__ void __launch_bounds__(threads, 2)
    update_kernel(const __grid_constant__ Factoring matrix, const __grid_constant__ Moves panel, int block_first,
                  int block_end) {
  constexpr int strip = strip_width<T>;
  constexpr int cols_per_warp = strip / warps;
  __shared__ T l11[Width][Width];
  __shared__ Packed<T, strip> u[Width];
  __shared__ Packed<T, strip> displaced[Width];
  hopper::wait_for_previous_kernel();
  hopper::release_next_kernel();

  const int below = panel.first + panel.width;
  const int right_strips = (block_end - below + strip - 1) / strip;
  if (blockIdx.y >= right_strips) {
    const int first_col = block_first + ((blockIdx.y - right_strips) * gridDim.x + blockIdx.x) * strip;
    if (first_col < panel.first) swap_strip<T>(matrix, panel, first_col);
    return;
  }
  const int first_col = below + blockIdx.y * strip;
  const int cols = min(strip, block_end - first_col);
  const int lane = threadIdx.x % warp_size;
  const int warp_col = threadIdx.x / warp_size * cols_per_warp;
  const int top_row = panel.first + lane % Width;

  const int pivot_row = panel.came_from[top_row];
  T x[cols_per_warp];
#pragma unroll
  for (int c = 0; c < cols_per_warp; ++c) {
    const T* column = entry<T>(matrix.a, 0, first_col + min(warp_col + c, cols - 1));
    x[c] = column[pivot_row];
    if (lane < Width) displaced[lane].at[warp_col + c] = column[top_row];
  }
#pragma unroll
  for (int i = threadIdx.x; i < Width * Width; i += threads) {
    l11[i / Width][i % Width] = *entry<T>(matrix.a, panel.first + i % Width, panel.first + i / Width);
  }
  int row = below + blockIdx.x * threads + threadIdx.x;
  Row<T, Width> mine;
  __syncthreads();
  // No block may write to the strip before all have read its pivot rows.
  hopper::cluster_arrive();
  mine.load(matrix, panel, row, first_col, cols);

#pragma unroll 4
  for (int k = 0; k < Width - 1; ++k) {
    const T l = l11[k][lane % Width];
#pragma unroll
    for (int c = 0; c < cols_per_warp; ++c) {
      const T solved = from_lane(x[c], k);
      if (lane > k) x[c] = minus_product(x[c], l, solved);
    }
  }
  hopper::cluster_wait();
#pragma unroll
  for (int c = 0; c < cols_per_warp; ++c) {
    if (lane >= Width) continue;
    u[lane].at[warp_col + c] = x[c];
    if (blockIdx.x == 0 && warp_col + c < cols) *entry<T>(matrix.a, top_row, first_col + warp_col + c) = x[c];
  }
  __syncthreads();

  while (row < matrix.n) {
    if (mine.came_from != row) {
#pragma unroll
      for (int c = 0; c < strip; ++c) mine.a[c] = displaced[mine.came_from - panel.first].at[c];
    }
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      const Packed<T, strip> u_row = u[k];
#pragma unroll
      for (int c = 0; c < strip; ++c) mine.a[c] = minus_product(mine.a[c], mine.l[k], u_row.at[c]);
    }
    T* a_row = entry<T>(matrix.a, row, first_col);
#pragma unroll
    for (int c = 0; c < strip; ++c) {
      if (c < cols) a_row[c * matrix.n] = mine.a[c];
    }
    row += gridDim.x * threads;
    mine.load(matrix, panel, row, first_col, cols);
    asm volatile("" ::: "memory");  // Keeps U in shared memory: it is far too large for the registers.
  }
}

template <class T>
constexpr int widest = sizeof(T) == sizeof(Complex<double>) ? 16 : 32;

}  // namespace

void update_block(cudaStream_t stream, const Factoring& matrix, const Moves& panel, const Moves& block) {
  const int below = panel.first + panel.width;
  const int block_end = block.first + block.width;
  visit_floating(matrix.a.type, [&]<class T> {
    const Index right_strips = divide_up(block_end - below, strip_width<T>);
    const Index left_strips = divide_up(panel.first - block.first, strip_width<T>);
    if (right_strips + left_strips == 0) return;
    static const Index most = knob("UC", 16);
    const auto shares =
        static_cast<unsigned>(right_strips == 0 ? 1 : std::clamp<Index>(divide_up(matrix.n - below, threads), 1, most));
    const dim3 blocks(shares, static_cast<unsigned>(right_strips + divide_up(left_strips, shares)));
    hopper::launch_early(stream, panel.width > 16 ? update_kernel<T, widest<T>> : update_kernel<T, 16>,
                         {blocks, threads, shares}, matrix, panel, block.first, block_end);
  });
}

bool set_up_update_kernels() {
  const auto set_up = []<class... T> {
    return ((hopper::allow_largest_cluster(update_kernel<T, widest<T>>, threads) &&
             hopper::allow_largest_cluster(update_kernel<T, 16>, threads)) &&
            ...);
  };
  return set_up.operator()<float, double, Complex<float>, Complex<double>>();
}

}  // namespace cayley::detail::cuda::lu
