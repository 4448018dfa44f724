// Products with one long extent and two short ones, which memory bounds. Warps read their tiles straight from it.
#include "kernels/launch.cuh"
#include "kernels/warp_tile.cuh"
#include "products/products.hpp"

namespace cayley::detail::cuda {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * warp_size;

template <class T>
struct Strided {
  T* data;
  Steps steps;
  bool is_conjugate;

  explicit Strided(const BlasMatrix& matrix)
      : data(static_cast<T*>(matrix.data)), steps(steps_of(matrix)), is_conjugate(matrix.op == Op::adjoint) {}

  [[nodiscard]] Strided transposed() const {
    Strided result = *this;
    result.steps = {steps.col, steps.row};
    return result;
  }

  __device__ __forceinline__ T& at(Index row, Index col) const { return data[row * steps.row + col * steps.col]; }
  __device__ __forceinline__ T read(Index row, Index col, bool exists) const {
    const T value = exists ? at(row, col) : T(0);
    return is_conjugate ? element::conjugate(value) : value;
  }
};

template <class T>
struct Product {
  Strided<T> a, b, c;
  Index m, n, k;
  T alpha, beta;

  explicit Product(const Gemm& call)
      : a(call.a),
        b(call.b),
        c(call.c),
        m(call.m),
        n(call.n),
        k(call.k),
        alpha(call.alpha.as<T>()),
        beta(call.beta.as<T>()) {}

  [[nodiscard]] Product transposed() const {
    Product result = *this;
    result.a = b.transposed();
    result.b = a.transposed();
    result.c = c.transposed();
    std::swap(result.m, result.n);
    return result;
  }

  __device__ __forceinline__ void finish(Index row, Index col, Wide<T> sum) const {
    Wide<T> result = widen(alpha) * sum;
    if (!(beta == T(0))) result = result + widen(beta) * widen(c.at(row, col));
    c.at(row, col) = element::convert<T>(result);
  }
};

/// Enough tiles for each warp that their loads keep the memory busy.
template <class T, int Size>
constexpr int tall_tiles = std::max<int>(1, 256 / (Size * sizeof(T)));

template <class T, int Size>
__global__ void __launch_bounds__(threads) tall_kernel(const __grid_constant__ Product<T> p) {
  constexpr int tiles = tall_tiles<T, Size>;
  __shared__ Wide<T> right[Size][padded(Size)];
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
  launch(lane, tall_kernel<T, Size>, narrow(divide_up(product.m, warps * tall_tiles<T, Size> * tile_rows)), threads,
         product);
}

/// A block sums a share of the terms of one square tile of C.
template <class T>
__global__ void __launch_bounds__(threads)
    deep_kernel(const __grid_constant__ Product<T> p, int row_tiles, int tiles, Wide<T>* shares) {
  constexpr int depth = sizeof(T) <= 8 ? 32 : 16;
  __shared__ Wide<T> of_warp[warps][tile_rows][tile_rows + 1];
  const int warp = threadIdx.x / warp_size;
  const int first_row = blockIdx.x % tiles % row_tiles * tile_rows;
  const int first_col = blockIdx.x % tiles / row_tiles * tile_rows;
  const int share = blockIdx.x / tiles;
  const int share_count = gridDim.x / tiles;
  const int rows = static_cast<int>(p.m) - first_row;
  const int cols = static_cast<int>(p.n) - first_col;

  Tile<T, tile_rows> sums = {};
  for (Index first = Index{share * warps + warp} * depth; first < p.k; first += share_count * warps * depth) {
    const int terms = static_cast<int>(min(p.k - first, Index{depth}));
    LeftTile<T, depth> left;
    LeftTile<T, depth> right_transposed;
    left.load([&](int i, int k) { return p.a.read(first_row + i, first + k, i < rows && k < terms); });
    right_transposed.load([&](int j, int k) { return p.b.read(first + k, first_col + j, j < cols && k < terms); });
    sums.add_product(left, right_transposed);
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
  Wide<T> sum = 0;
#pragma unroll 8
  for (int share = lane(); share < share_count; share += warp_size)
    sum = sum + shares[blockIdx.x * share_count + share];
  for (int distance = 1; distance < warp_size; distance *= 2) sum = sum + from_lane(sum, lane() ^ distance);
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
    launch(lane, deep_kernel<T>, tiles * share_count, threads, product, row_tiles, tiles, shares);
    if (share_count > 1) launch(lane, add_shares_kernel<T>, call.m * call.n, warp_size, product, shares, share_count);
  });
}

}  // namespace cayley::detail::cuda
