// The symmetric products of a batch. A block takes a page, and each of its warps up to three tiles of the lower
// triangle. The operand and the result pass through shared memory, so that neighbouring threads are at neighbouring
// addresses.
#include "kernels/launch.cuh"
#include "products/products.hpp"
#include "products/strided.cuh"
#include "routing.hpp"
#include "small/staging.cuh"

namespace cayley::detail::cuda {
namespace {

using kernels::Divisor;

constexpr int threads_for(Index n, int tiles_of_a_warp) {
  const Index side = divide_up(n, tile_rows);
  return static_cast<int>(divide_up(side * (side + 1) / 2, tiles_of_a_warp)) * warp_size;
}

template <class T, int Tiles>
inline constexpr int most_threads = threads_for(largest_gram_product(element::is_complex<T>, Tiles), Tiles);

/// The terms in each of two stages, of which one is filled while the other is multiplied.
template <class T>
inline constexpr int depth = sizeof(T) <= 8 ? 16 : 8;

/// The columns of C go out in strips, which take the place of both stages.
template <class T>
inline constexpr int strip_width = 2 * depth<T>;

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

/// One of a warp's tiles. Those of the last warp may lie past the triangle.
template <class T>
struct Part {
  int first_row, first_col;
  Tile<T, tile_rows> sums;

  __device__ __forceinline__ static Part number(int tile) {
    int row = 0;
    while (tile > row) tile -= ++row;
    return {row * tile_rows, tile * tile_rows, {}};
  }
};

/// Line i is to receive the terms of row i from `first` on, and zeros after the last.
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
}

template <class T>
__device__ __forceinline__ void add_terms(const Gram<T>& gram, const Line<T>* lines, int terms, Part<T>& part) {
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
    left.load([&](int i, int l) { return read(part.first_row + i, first + l, gram.a.is_conjugate); });
    right.load(
        [&](int j, int l) { return read(part.first_col + j, first + l, gram.a.is_conjugate != gram.is_hermitian); });
    part.sums.add_product(left, right);
  }
}

/// Puts those of the tile's entries, and of their mirror images, that lie in the strip from column `first` on.
template <class T>
__device__ __forceinline__ void fill_strip(const Gram<T>& gram, T* strip, int pitch, int first, Part<T>& part) {
  const auto is_in_strip = [&](int corner) { return corner >= first && corner < first + strip_width<T>; };
  if (!is_in_strip(part.first_row) && !is_in_strip(part.first_col)) return;
  part.sums.each([&](int i, int j, const Wide<T>& sum) {
    const int row = part.first_row + i;
    const int col = part.first_col + j;
    if (row >= gram.n.value || col > row) return;
    const T below = element::convert<T>(widen(gram.alpha) * sum);
    const T above = !gram.is_hermitian ? below : row == col ? T(element::real_part(below)) : element::conjugate(below);
    if (is_in_strip(part.first_col)) strip[row + (col - first) * pitch] = below;
    if (is_in_strip(part.first_row)) strip[col + (row - first) * pitch] = above;
  });
}

template <class T, int Tiles>
__device__ __forceinline__ void write_page(const Gram<T>& gram, T* strip, Part<T> (&parts)[Tiles]) {
  const int n = gram.n.value;
  const int pitch = n | 1;
  for (int first = 0; first < n; first += strip_width<T>) {
    __syncthreads();
#pragma unroll
    for (Part<T>& part : parts) fill_strip(gram, strip, pitch, first, part);
    __syncthreads();
    T* columns = gram.c.data + blockIdx.x * gram.c.page_stride + first * gram.c.steps.col;
#pragma unroll 4
    for (unsigned e = threadIdx.x; e < n * min(n - first, strip_width<T>); e += blockDim.x) {
      const int col = e / gram.n;
      const int row = e - col * n;
      columns[row + col * gram.c.steps.col] = strip[row + col * pitch];
    }
  }
}

template <class T, int Tiles>
__global__ void __launch_bounds__(most_threads<T, Tiles>, Tiles == 1 ? 1 : 2)
    gram_kernel(const __grid_constant__ Gram<T> gram) {
  Part<T> parts[Tiles];
#pragma unroll
  for (int k = 0; k < Tiles; ++k) parts[k] = Part<T>::number(threadIdx.x / warp_size * Tiles + k);
  follow_previous_kernel();

  const auto stage = [&](int first) { return dynamic_shared<Line<T>>() + (first & depth<T> ? gram.n.value : 0); };
  stage_terms(gram, 0, stage(0));
  for (int first = 0; first < gram.k; first += depth<T>) {
    small::finish_loading();
    __syncthreads();
    if (const int next = first + depth<T>; next < gram.k) stage_terms(gram, next, stage(next));
#pragma unroll
    for (Part<T>& part : parts) add_terms(gram, stage(first), gram.k - first, part);
  }
  write_page(gram, dynamic_shared<T>(), parts);
}

}  // namespace

void multiply_gram(Lane& lane, const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    const Gram<T> gram{Strided<T>(call.a), Strided<T>(call.c), Divisor(call.n),
                       narrow(call.k),     call.alpha.as<T>(), call.symmetry == Symmetry::hermitian};
    const auto launch = [&]<int Tiles> {
      launch_early(lane, gram_kernel<T, Tiles>, call.pages, threads_for(call.n, Tiles),
                   2 * (call.n | 1) * sizeof(Line<T>), gram);
    };
    if constexpr (!element::is_complex<T>) {
      const int tiles = real_gram_tiles_of_a_warp(call, lane.gpu().multiprocessors);
      if (tiles == 3) return launch.template operator()<3>();
      if (tiles == 2) return launch.template operator()<2>();
    }
    launch.template operator()<1>();
  });
}

}  // namespace cayley::detail::cuda
