// The step between two panels, in one kernel: the row swaps, U₁₂ = L₁₁⁻¹·A₁₂, and A₂₂ −= L₂₁·U₁₂.
//
// A cluster takes a strip of columns. Each of its blocks works out the strip's U₁₂ for itself, and updates its share of
// the rows below. They all read the panel, whose own rows are therefore swapped one step later, with those on its left.
#include "lu/arithmetic.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;
constexpr int block_rows = warps * tile_rows;

template <class T>
constexpr int strip_width = element::is_complex<T> ? 8 : 16;

/// Swaps the rows of a strip as far as it is factored. A warp takes a column, and a lane one of the panel's rows.
template <class T>
__device__ void swap_strip(const Factoring& matrix, const Moves& panel, int first_col) {
  const int end = panel.first + panel.width;
  const int row = panel.first + lane();
  const bool has_row = row < end;
  const int from = has_row ? panel.came_from[row] : 0;
  const int to = has_row ? panel.went_to[row] : 0;
  for (int col = first_col + threadIdx.x / warp_size; col < min(first_col + strip_width<T>, end); col += warps) {
    T* column = entry<T>(matrix.a, 0, col);
    const T arriving = has_row ? column[from] : T(0);
    const T leaving = has_row ? column[row] : T(0);
    __syncwarp();
    if (has_row) column[row] = arriving;
    if (to >= end) column[to] = leaving;
  }
  __syncwarp();
}

/// A warp's rows of L₂₁ and of the strip.
template <class T, int Width>
class Rows {
 public:
  static constexpr int strip = strip_width<T>;

  __device__ __forceinline__ Rows(const Factoring& matrix, const Moves& panel, int first_col, int cols)
      : matrix_(matrix), panel_(panel), first_col_(first_col), cols_(cols) {}

  __device__ __forceinline__ void load(int first_row) {
    first_row_ = first_row;
    if (!exist()) return;
    const auto row = [&](int i) { return min(first_row + i, matrix_.n - 1); };
    upper_came_from_ = panel_.came_from[row(lane_row(0))];
    lower_came_from_ = panel_.came_from[row(lane_row(1))];
    a_.each([&](int i, int c, Wide<T>& value) { value = widen(at(row(i), first_col_ + min(c, cols_ - 1))); });
    l_.load([&](int i, int k) { return at(came_from(i), panel_.first + k); });
  }

  __device__ __forceinline__ bool exist() const { return first_row_ < matrix_.n; }

  /// `displaced` holds the strip's top rows, some of which were swapped down to here.
  __device__ __forceinline__ void update(const Wide<T> (&negated_u)[Width][padded(strip)],
                                         const T (&displaced)[Width][strip + 1]) {
    a_.each([&](int i, int c, Wide<T>& value) {
      if (const int top = came_from(i) - panel_.first; top < Width) value = widen(displaced[top][c]);
    });
    a_.add_product(l_, [&](int k, int c) { return negated_u[k][c]; });
    a_.each([&](int i, int c, const Wide<T>& value) {
      if (first_row_ + i < matrix_.n && c < cols_) at(first_row_ + i, first_col_ + c) = element::convert<T>(value);
    });
  }

 private:
  /// Offsets of 32 bits are enough for the blocked LU's sizes, and save registers.
  __device__ __forceinline__ T& at(unsigned row, unsigned col) const {
    return entry<T>(matrix_.a, 0, 0)[row + col * matrix_.n];
  }
  __device__ __forceinline__ int came_from(int i) const { return i < 8 ? upper_came_from_ : lower_came_from_; }

  const Factoring& matrix_;
  const Moves& panel_;
  int first_col_, cols_;
  int first_row_;
  int upper_came_from_, lower_came_from_;
  LeftTile<T, Width> l_;
  Tile<T, strip> a_;
};

/// The panel has `Width` columns, unless it is the block's last, which has nothing on its right.
template <class T, int Width>
__global__ void __launch_bounds__(threads, 2)
    update_kernel(const __grid_constant__ Factoring matrix, const __grid_constant__ Moves panel,
                  const __grid_constant__ Moves previous, int block_first, int block_end) {
  constexpr int strip = strip_width<T>;
  constexpr int cols_per_warp = strip / warps;
  __shared__ T l11[Width][Width];
  __shared__ Wide<T> negated_u[Width][padded(strip)];
  __shared__ T displaced[Width][strip + 1];
  follow_previous_kernel();

  const int below = panel.first + panel.width;
  const int right_strips = (block_end - below + strip - 1) / strip;
  if (blockIdx.y >= right_strips) {
    const int first_col = block_first + ((blockIdx.y - right_strips) * gridDim.x + blockIdx.x) * strip;
    swap_strip<T>(matrix, previous, first_col);
    if (right_strips == 0) swap_strip<T>(matrix, panel, first_col);
    return;
  }
  const int first_col = below + blockIdx.y * strip;
  const int cols = min(strip, block_end - first_col);
  const int warp_col = threadIdx.x / warp_size * cols_per_warp;
  const int top_row = panel.first + lane() % Width;

  const int pivot_row = panel.came_from[top_row];
  T x[cols_per_warp];
#pragma unroll
  for (int c = 0; c < cols_per_warp; ++c) {
    const T* column = entry<T>(matrix.a, 0, first_col + min(warp_col + c, cols - 1));
    x[c] = column[pivot_row];
    if (lane() < Width) displaced[lane()][warp_col + c] = column[top_row];
  }
#pragma unroll
  for (int k = 0; k < Width; k += warps) {
    const int col = k + threadIdx.x / warp_size;
    if (lane() < Width) l11[col][lane()] = *entry<T>(matrix.a, pivot_row, panel.first + col);
  }
  int row = below + blockIdx.x * block_rows + threadIdx.x / warp_size * tile_rows;
  Rows<T, Width> mine(matrix, panel, first_col, cols);
  __syncthreads();
  // No block may write to the strip before all have read its pivot rows.
  hopper::cluster_arrive();
  mine.load(row);

#pragma unroll 4
  for (int k = 0; k < Width - 1; ++k) {
    const T l = l11[k][lane() % Width];
#pragma unroll
    for (int c = 0; c < cols_per_warp; ++c) {
      const T solved = from_lane(x[c], k);
      if (lane() > k) x[c] = minus_product(x[c], l, solved);
    }
  }
  hopper::cluster_wait();
#pragma unroll
  for (int c = 0; c < cols_per_warp; ++c) {
    if (lane() >= Width) continue;
    negated_u[lane()][warp_col + c] = widen(-x[c]);
    if (blockIdx.x == 0 && warp_col + c < cols) *entry<T>(matrix.a, top_row, first_col + warp_col + c) = x[c];
  }
  __syncthreads();

  while (mine.exist()) {
    mine.update(negated_u, displaced);
    row += gridDim.x * block_rows;
    mine.load(row);
    asm volatile("" ::: "memory");  // Keeps U in shared memory: the registers are full.
  }
}

}  // namespace

void update_block(cudaStream_t stream, const Factoring& matrix, const Moves& panel, const Moves& previous,
                  const Moves& block) {
  const int below = panel.first + panel.width;
  const int block_end = block.first + block.width;
  visit_floating(matrix.a.type, [&]<class T> {
    const Index right_strips = divide_up(block_end - below, strip_width<T>);
    const Index left_strips = divide_up((right_strips == 0 ? below : panel.first) - block.first, strip_width<T>);
    const unsigned shares =
        right_strips == 0 ? 1 : update_shares(divide_up(matrix.n - below, block_rows), right_strips * matrix.a.pages);
    const dim3 blocks = on_each_page(matrix.a, shares, right_strips + divide_up(left_strips, shares));
    hopper::launch_early(stream, panel.width > 16 ? update_kernel<T, widest_panel<T>> : update_kernel<T, 16>,
                         {blocks, threads, shares}, matrix, panel, previous, block.first, block_end);
  });
}

bool set_up_update_kernels(Type type) {
  return visit_floating(type, []<class T> {
    return hopper::allow_largest_cluster(update_kernel<T, widest_panel<T>>, threads) &&
           hopper::allow_largest_cluster(update_kernel<T, 16>, threads);
  });
}

}  // namespace cayley::detail::cuda::lu
