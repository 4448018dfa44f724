// The symmetric products of a batch. A block takes a page, and each of its warps a tile of the lower triangle. Both the
// operand and the result pass through shared memory, so that neighbouring threads are at neighbouring addresses.
#include "kernels/launch.cuh"
#include "products/products.hpp"
#include "products/strided.cuh"
#include "routing.hpp"
#include "small/staging.cuh"

namespace cayley::detail::cuda {
namespace {

using kernels::Divisor;

constexpr int tiles_in_triangle(Index n) {
  const int side = static_cast<int>(divide_up(n, tile_rows));
  return side * (side + 1) / 2;
}

template <class T>
inline constexpr int most_threads = tiles_in_triangle(largest_gram_product(element::is_complex<T>)) * warp_size;

/// The terms that are staged at once.
template <class T>
inline constexpr int depth = sizeof(T) <= 8 ? 32 : 16;

template <class T>
using Line = T[padded(depth<T>)];

template <class T>
struct Gram {
  Strided<T> a, c;
  Divisor n;
  int k;
  T alpha;
  bool is_hermitian;
};

/// Line i receives the terms of row i from `first` on, and zeros after the last.
template <class T>
__device__ __forceinline__ void stage_terms(const Gram<T>& gram, int first, Line<T>* lines) {
  const T* page = gram.a.data + blockIdx.x * gram.a.page_stride;
  const bool goes_by_rows = gram.a.steps.col < gram.a.steps.row;
  for (unsigned e = threadIdx.x; e < gram.n.value * depth<T>; e += blockDim.x) {
    const int i = goes_by_rows ? e / depth<T> : e - e / gram.n * gram.n.value;
    const int l = goes_by_rows ? e % depth<T> : e / gram.n;
    if (first + l < gram.k) {
      small::StartCopy()(page[i * gram.a.steps.row + (first + l) * gram.a.steps.col], lines[i][l]);
    } else {
      lines[i][l] = T(0);
    }
  }
  small::finish_loading();
}

template <class T>
__device__ __forceinline__ void add_terms(const Gram<T>& gram, const Line<T>* lines, int first_row, int first_col,
                                          int terms, Tile<T, tile_rows>& sums) {
  constexpr int step = 8;
  const auto read = [&](int i, int l, bool is_conjugate) {
    const T stored = lines[min(i, gram.n.value - 1)][l];
    return is_conjugate ? element::conjugate(stored) : stored;
  };
#pragma unroll
  for (int first = 0; first < depth<T>; first += step) {
    if (first >= terms) break;
    LeftTile<T, step> left;
    LeftTile<T, step> right;
    left.load([&](int i, int l) { return read(first_row + i, first + l, gram.a.is_conjugate); });
    right.load([&](int j, int l) { return read(first_col + j, first + l, gram.a.is_conjugate != gram.is_hermitian); });
    sums.add_product(left, right);
  }
}

/// The columns of C go out in strips, each as wide as the staged terms were.
template <class T>
__device__ __forceinline__ void write_page(const Gram<T>& gram, T* strip, int first_row, int first_col,
                                           Tile<T, tile_rows>& sums) {
  const int n = gram.n.value;
  const int pitch = n | 1;
  for (int first = 0; first < n; first += depth<T>) {
    const auto is_in_strip = [&](int corner) { return corner >= first && corner < first + depth<T>; };
    __syncthreads();
    sums.each([&](int i, int j, const Wide<T>& sum) {
      const int row = first_row + i;
      const int col = first_col + j;
      if (row >= n || col > row) return;
      const T below = element::convert<T>(widen(gram.alpha) * sum);
      const T above = !gram.is_hermitian ? below
                      : row == col       ? T(element::real_part(below))
                                         : element::conjugate(below);
      if (is_in_strip(first_col)) strip[row + (col - first) * pitch] = below;
      if (is_in_strip(first_row)) strip[col + (row - first) * pitch] = above;
    });
    __syncthreads();
    T* columns = gram.c.data + blockIdx.x * gram.c.page_stride + first * gram.c.steps.col;
#pragma unroll 4
    for (unsigned e = threadIdx.x; e < n * min(n - first, depth<T>); e += blockDim.x) {
      const int col = e / gram.n;
      const int row = e - col * n;
      columns[row + col * gram.c.steps.col] = strip[row + col * pitch];
    }
  }
}

template <class T>
__global__ void __launch_bounds__(most_threads<T>) gram_kernel(const __grid_constant__ Gram<T> gram) {
  int row_tile = 0;
  int col_tile = threadIdx.x / warp_size;
  while (col_tile > row_tile) col_tile -= ++row_tile;
  follow_previous_kernel();

  Tile<T, tile_rows> sums = {};
  for (int first = 0; first < gram.k; first += depth<T>) {
    if (first > 0) __syncthreads();
    stage_terms(gram, first, dynamic_shared<Line<T>>());
    __syncthreads();
    add_terms(gram, dynamic_shared<Line<T>>(), row_tile * tile_rows, col_tile * tile_rows, gram.k - first, sums);
  }
  write_page(gram, dynamic_shared<T>(), row_tile * tile_rows, col_tile * tile_rows, sums);
}

}  // namespace

void multiply_gram(Lane& lane, const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    const Gram<T> gram{Strided<T>(call.a), Strided<T>(call.c), Divisor(call.n),
                       narrow(call.k),     call.alpha.as<T>(), call.symmetry == Symmetry::hermitian};
    launch_early(lane, gram_kernel<T>, call.pages, tiles_in_triangle(call.n) * warp_size,
                 (call.n | 1) * sizeof(Line<T>), gram);
  });
}

}  // namespace cayley::detail::cuda
