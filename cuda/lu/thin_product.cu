// The product between two substitutions, for a few columns. A block takes 16 rows, and its warps share out the sum.
#include "lu/arithmetic.cuh"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int threads = tile_rows * most_thin_columns;
constexpr int warps = threads / warp_size;
constexpr int share = largest_substitution / warps;

template <class T>
__global__ void __launch_bounds__(threads)
    thin_product_kernel(int rows, int cols, int inner, Columns a, Columns b, Columns c) {
  __shared__ Wide<T> shares[warps][most_thin_columns][tile_rows + 1];
  const int warp = threadIdx.x / warp_size;
  const int first_row = blockIdx.x * tile_rows;
  const int first = warp * share;
  LeftTile<T, share> left;
  left.load([&](int i, int k) {
    const int row = min(first_row + i, rows - 1);
    const T stored =
        first + k >= inner ? T(0) : *(a.op == Op::none ? entry<T>(a, row, first + k) : entry<T>(a, first + k, row));
    return a.op == Op::adjoint ? element::conjugate(stored) : stored;
  });
  follow_previous_kernel();

  const int i = threadIdx.x % tile_rows;
  const int j = threadIdx.x / tile_rows;
  const bool has_entry = first_row + i < rows && j < cols;
  Wide<T> result = widen(has_entry ? *entry<T>(c, first_row + i, j) : T(0));

  Tile<T, most_thin_columns> product = {};
  product.add_product(left, [&](int k, int col) {
    return widen(first + k < inner && col < cols ? *entry<T>(b, first + k, col) : T(0));
  });
  product.each([&](int row, int col, const Wide<T>& value) { shares[warp][col][row] = value; });
  __syncthreads();
#pragma unroll
  for (int w = 0; w < warps; ++w) result = result - shares[w][j][i];
  if (has_entry) *entry<T>(c, first_row + i, j) = element::convert<T>(result);
}

}  // namespace

void subtract_thin_product(cudaStream_t stream, int m, int n, int k, const Columns& a, const Columns& b,
                           const Columns& c) {
  visit_floating(a.type, [&]<class T> {
    hopper::launch_early(stream, thin_product_kernel<T>, {on_each_page(c, divide_up(m, tile_rows)), threads}, m, n, k,
                         a, b, c);
  });
}

}  // namespace cayley::detail::cuda::lu
