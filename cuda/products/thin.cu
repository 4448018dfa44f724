// Products with one long extent and two short ones, which memory bounds. Warps read their tiles straight from it.
#include "kernels/launch.cuh"
#include "products/products.hpp"
#include "products/strided.cuh"

namespace cayley::detail::cuda {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * warp_size;

/// Enough tiles for each warp that their loads keep the memory busy.
template <class T, int Size>
constexpr int tall_tiles = std::max<int>(1, 256 / (Size * sizeof(T)));

template <class T, int Size>
__global__ void __launch_bounds__(threads) tall_kernel(const __grid_constant__ Product<T> p) {
  constexpr int tiles = tall_tiles<T, Size>;
  __shared__ Wide<T> right[Size][padded(Size)];
  follow_previous_kernel();
  const Index first = (Index{blockIdx.x} * warps + threadIdx.x / warp_size) * tiles * tile_rows;
  const int rows = static_cast<int>(min(p.m - first, Index{tiles * tile_rows}));
  const int cols = static_cast<int>(p.n);
  const int inner = static_cast<int>(p.k);
  LeftTile<T, Size> left[tiles];
#pragma unroll
  for (int t = 0; t < tiles; ++t) {
    left[t].load(
        [&](int i, int k) { return p.a.read(first + t * tile_rows + i, k, t * tile_rows + i < rows && k < inner); });
  }
  for (int e = threadIdx.x; e < Size * Size; e += threads) {
    right[e % Size][e / Size] = widen(p.b.read(e % Size, e / Size, e % Size < inner && e / Size < cols));
  }
  __syncthreads();
#pragma unroll
  for (int t = 0; t < tiles; ++t) {
    Tile<T, Size> sums = {};
    sums.add_product(left[t], [&](int k, int j) { return right[k][j]; });
    sums.each([&](int i, int j, const Wide<T>& sum) {
      if (t * tile_rows + i < rows && j < cols) p.finish(first + t * tile_rows + i, j, sum);
    });
  }
}

template <class T, int Size>
void launch_tall(const Lane& lane, const Product<T>& product) {
  launch_early(lane, tall_kernel<T, Size>, divide_up(product.m, warps * tall_tiles<T, Size> * tile_rows), threads, 0,
               product);
}

/// A block sums a share of the terms of one square tile of C.
template <class T>
__global__ void __launch_bounds__(threads)
    deep_kernel(const __grid_constant__ Product<T> p, int row_tiles, int tiles, Wide<T>* shares) {
  constexpr int depth = sizeof(T) <= 8 ? 32 : 16;
  __shared__ Wide<T> of_warp[warps][tile_rows][tile_rows + 1];
  follow_previous_kernel();
  const int warp = threadIdx.x / warp_size;
  const int first_row = blockIdx.x % tiles % row_tiles * tile_rows;
  const int first_col = blockIdx.x % tiles / row_tiles * tile_rows;
  const int share = blockIdx.x / tiles;
  const int share_count = gridDim.x / tiles;
  const int rows = static_cast<int>(p.m) - first_row;
  const int cols = static_cast<int>(p.n) - first_col;

  Tile<T, tile_rows> sums = {};
  for (Index first = Index{share * warps + warp} * depth; first < p.k; first += share_count * warps * depth) {
    p.template add_terms<depth>(sums, first_row, first_col, first);
  }
  sums.each([&](int i, int j, const Wide<T>& sum) { of_warp[warp][j][i] = sum; });
  __syncthreads();

  const int i = threadIdx.x % tile_rows;
  const int j = threadIdx.x / tile_rows;
  Wide<T> sum = 0;
#pragma unroll
  for (int w = 0; w < warps; ++w) sum = sum + of_warp[w][j][i];
  if (i >= rows || j >= cols) return;
  if (share_count == 1) return p.finish(first_row + i, first_col + j, sum);
  shares[(first_row + i + (first_col + j) * p.m) * share_count + share] = sum;
}

/// A warp takes an entry of C.
template <class T>
__global__ void add_shares_kernel(const __grid_constant__ Product<T> p, const Wide<T>* shares, int share_count) {
  follow_previous_kernel();
  Wide<T> sum = 0;
#pragma unroll 8
  for (int share = lane(); share < share_count; share += warp_size)
    sum = sum + shares[blockIdx.x * share_count + share];
  sum = merge_neighbours(sum, warp_size, Plus());
  if (lane() == 0) p.finish(blockIdx.x % p.m, blockIdx.x / p.m, sum);
}

}  // namespace

void multiply_tall(Lane& lane, const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    const Product<T> product = call.m >= call.n ? Product<T>(call) : Product<T>(call).transposed();
    if constexpr (sizeof(element::Real<T>) == sizeof(float)) {
      if (std::max(product.n, product.k) > 8) return launch_tall<T, 16>(lane, product);
    }
    launch_tall<T, 8>(lane, product);
  });
}

void multiply_deep(Lane& lane, const Gemm& call) {
  const int row_tiles = narrow(divide_up(call.m, tile_rows));
  const int tiles = row_tiles * narrow(divide_up(call.n, tile_rows));
  const int share_count = narrow(std::min(divide_up(call.k, 256), Index{4} * lane.gpu().multiprocessors / tiles));
  visit_floating(call.type, [&]<class T> {
    auto* shares = static_cast<Wide<T>*>(lane.scratch(call.m * call.n * share_count * sizeof(Wide<T>)));
    const Product<T> product(call);
    launch_early(lane, deep_kernel<T>, tiles * share_count, threads, 0, product, row_tiles, tiles, shares);
    if (share_count > 1)
      launch_early(lane, add_shares_kernel<T>, call.m * call.n, warp_size, 0, product, shares, share_count);
  });
}

}  // namespace cayley::detail::cuda
