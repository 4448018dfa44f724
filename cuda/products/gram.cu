// The symmetric products of a batch. A warp takes a tile of a page's lower triangle, and writes it on both sides.
#include "kernels/divisor.hpp"
#include "kernels/launch.cuh"
#include "products/products.hpp"
#include "products/strided.cuh"

namespace cayley::detail::cuda {
namespace {

constexpr int warps = 4;
constexpr int depth = 16;

template <class T>
__global__ void __launch_bounds__(warps* warp_size)
    gram_kernel(Product<T> p, kernels::Divisor tiles, unsigned pages, bool is_hermitian) {
  const unsigned task = blockIdx.x * warps + threadIdx.x / warp_size;
  const unsigned page = task / tiles;
  if (page >= pages) return;
  p.turn_to(page);
  int row_tile = 0;
  int col_tile = task - page * tiles.value;
  while (col_tile > row_tile) col_tile -= ++row_tile;
  const int first_row = row_tile * tile_rows;
  const int first_col = col_tile * tile_rows;

  Tile<T, tile_rows> sums = {};
  for (int first = 0; first < p.k; first += depth) p.template add_terms<depth>(sums, first_row, first_col, first);
  sums.each([&](int i, int j, const Wide<T>& sum) {
    const int row = first_row + i;
    const int col = first_col + j;
    if (row >= p.n || col > row) return;
    const T below = element::convert<T>(widen(p.alpha) * sum);
    p.c.at(row, col) = is_hermitian && row == col ? T(element::real_part(below)) : below;
    if (col < row) p.c.at(col, row) = is_hermitian ? element::conjugate(below) : below;
  });
}

}  // namespace

void multiply_gram(Lane& lane, const Gemm& call) {
  const Index side = divide_up(call.n, tile_rows);
  const Index tiles = side * (side + 1) / 2;
  visit_floating(call.type, [&]<class T> {
    launch(lane, gram_kernel<T>, divide_up(narrow(tiles * call.pages), warps), warps * warp_size, Product<T>(call),
           kernels::Divisor(tiles), narrow<unsigned>(call.pages), call.symmetry == Symmetry::hermitian);
  });
}

}  // namespace cayley::detail::cuda
