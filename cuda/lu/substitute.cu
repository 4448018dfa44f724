// A triangular solve by substitution. A block takes a few columns of B, with 16 rows of them in each warp.
// Each warp in turn finishes its rows, a lane to a column, and the later warps subtract those on the tensor cores.
#include "lu/arithmetic.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int most_groups = largest_substitution / tile_rows;

/// An upper triangle is walked backwards, which makes it a lower one.
template <class T>
struct Walk {
  T* first;
  int row_step, col_step;
  Index page_step;
  bool is_conjugate = false;

  __device__ __forceinline__ T& operator()(int row, int col) const { return first[row * row_step + col * col_step]; }
  __device__ __forceinline__ auto read(int row, int col) const {
    const auto stored = (*this)(row, col);
    return is_conjugate ? element::conjugate(stored) : stored;
  }
};

/// A group's own triangle, column after column, with the reciprocals of its diagonal.
template <class T>
class alignas(16) Diagonal {
 public:
  __device__ __forceinline__ void load(const Walk<const T>& t, int first, int size, bool is_unit) {
    const int i = lane() % tile_rows;
    const bool has_row = first + i < size;
#pragma unroll
    for (int pair = 0; pair < tile_rows; pair += 2) {
      const int k = pair + lane() / tile_rows;
      if (k < i) at(i, k) = widen(has_row ? t.read(first + i, first + k) : T(0));
    }
    if (lane() == i) at(i, i) = has_row && !is_unit ? Wide<T>(1) / widen(t.read(first + i, first + i)) : Wide<T>(1);
  }

  /// Overwrites a column with its negated solution.
  template <int Pitch>
  __device__ __forceinline__ void solve(Wide<T> (&rows)[tile_rows][Pitch], int col) {
    Wide<T> x[tile_rows];
#pragma unroll
    for (int i = 0; i < tile_rows; ++i) x[i] = -rows[i][col];
#pragma unroll
    for (int k = 0; k < tile_rows; ++k) {
      x[k] = x[k] * at(k, k);
#pragma unroll
      for (int i = k + 1; i < tile_rows; ++i) x[i] = minus_product(x[i], at(i, k), x[k]);
    }
#pragma unroll
    for (int i = 0; i < tile_rows; ++i) rows[i][col] = x[i];
  }

 private:
  __device__ __forceinline__ Wide<T>& at(int i, int k) { return entries_[k * (2 * tile_rows - 1 - k) / 2 + i]; }

  Wide<T> entries_[tile_rows * (tile_rows + 1) / 2];
};

template <class T, int Cols>
__global__ void __launch_bounds__(most_groups* warp_size, 1)
    substitute_kernel(Walk<const T> t, Triangle triangle, int size, Walk<T> b, Index count) {
  __shared__ Diagonal<T> diagonals[most_groups];
  __shared__ Wide<T> negated[2][tile_rows][padded(Cols)];
  const int own_group = threadIdx.x / warp_size;
  const int first = own_group * tile_rows;
  const int cols = static_cast<int>(min(count - Index{blockIdx.x} * Cols, Index{Cols}));
  t.first += blockIdx.z * t.page_step;
  b.first += Index{blockIdx.x} * Cols * b.col_step + blockIdx.z * b.page_step;

  LeftTile<T, tile_rows> left;
  const auto load_left = [&](int group) {
    if (group < own_group)
      left.load([&](int i, int k) { return t.read(min(first + i, size - 1), group * tile_rows + k); });
  };
  if (triangle.is_fresh) wait_for_previous_kernel();
  load_left(0);
  diagonals[own_group].load(t, first, size, triangle.is_unit);
  if (blockIdx.x == 0) {
    for (int k = tile_rows + lane(); k < first; k += warp_size)
      hopper::prefetch(&t(min(first + tile_rows, size) - 1, k));
  }
  follow_previous_kernel();

  Tile<T, Cols> x;
  x.each([&](int i, int c, Wide<T>& value) { value = widen(b(min(first + i, size - 1), min(c, cols - 1))); });
#pragma unroll 1
  for (int group = 0; group < blockDim.x / warp_size; ++group) {
    auto& rows = negated[group % 2];
    if (group == own_group) {
      x.each([&](int i, int c, const Wide<T>& value) { rows[i][c] = value; });
      __syncwarp();
      if (lane() < Cols) diagonals[group].solve(rows, lane());
    }
    __syncthreads();
    if (group < own_group) {
      x.add_product(left, [&](int k, int c) { return rows[k][c]; });
      load_left(group + 1);
    } else if (group == own_group) {
      x.each([&](int i, int c, const Wide<T>& /*value*/) {
        if (first + i < size && c < cols) b(first + i, c) = element::convert<T>(-rows[i][c]);
      });
    }
  }
}

}  // namespace

void substitute(const Lane& lane, Triangle triangle, const Columns& t, int size, const Columns& b, Index count) {
  const int start = triangle.is_upper ? size - 1 : 0;
  const int step = triangle.is_upper ? -1 : 1;
  const Steps steps = steps_of(t.as_blas());
  const int cols = substitution_columns(t.type, count, b.pages, lane.gpu().multiprocessors);
  visit_floating(t.type, [&]<class T> {
    auto kernel = cols == 8 ? substitute_kernel<T, 8> : substitute_kernel<T, 16>;
    if constexpr (!element::is_complex<T>) kernel = cols == 32 ? substitute_kernel<T, 32> : kernel;
    const hopper::Geometry geometry{on_each_page(b, divide_up(count, cols)),
                                    narrow(divide_up(size, tile_rows) * warp_size)};
    hopper::launch_early(
        lane.stream(), kernel, geometry,
        Walk<const T>{static_cast<T*>(t.from(start, start).data), narrow(step * steps.row), narrow(step * steps.col),
                      t.page_stride, t.op == Op::adjoint},
        triangle, size,
        Walk<T>{static_cast<T*>(b.from(start, 0).data), step, narrow(b.leading_dimension), b.page_stride}, count);
  });
}

}  // namespace cayley::detail::cuda::lu
