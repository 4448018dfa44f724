// Products of small pages. A block copies a run of pages to shared memory and multiplies them there.
#include "backend/types.hpp"
#include "small/arithmetic.cuh"
#include "small/small.hpp"
#include "small/staging.cuh"

namespace cayley::detail::cuda {
namespace small {
namespace {

constexpr int threads = 128;
/// Little enough for many blocks on a multiprocessor, so that some load while others multiply. Large tiles need
/// more to give each thread one.
constexpr Index shared_bytes_for(int tile_entries) { return (tile_entries > 8 ? 24 : 12) << 10; }

/// op(A) or op(B), and how it lies in shared memory.
struct Operand {
  Operand(const BlasMatrix& matrix, Index rows, Index cols)
      : lines({matrix.data, steps_of(matrix).row, steps_of(matrix).col, matrix.page_stride}, rows, cols),
        is_conjugated(matrix.op == Op::adjoint) {
    const int pitch = lines.length.value | 1;  // An odd one spreads the banks.
    page_entries = pitch * lines.count.value;
    shared = {lines.are_rows ? pitch : 1, lines.are_rows ? 1 : pitch, matrix.page_stride == 0 ? 0 : page_entries};
  }

  /// A page that pairs with all others is held once.
  [[nodiscard]] __host__ __device__ int pages_held(int pages) const { return shared.page == 0 ? 1 : pages; }

  template <class T>
  __device__ T read(const T* entry) const {
    return is_conjugated ? element::conjugate(*entry) : *entry;
  }

  Lines lines;
  bool is_conjugated;
  int page_entries;
  SharedStrides shared;
};

template <class T>
struct ProductJob {
  Operand a, b;
  BlasMatrix c;
  T alpha, beta;
  int m, n, k, pages_per_block;
  Index pages;
  Divisor row_tiles, col_tiles;
};

/// A thread's entries of C are `row_tiles` rows and `col_tiles` columns apart, so neighbours write neighbours.
template <class T, int Rows, int Cols>
__device__ void multiply_tile(const ProductJob<T>& job, const T* a, const T* b, T* c, int row, int col) {
  const T* a_row[Rows];
  const T* b_col[Cols];
  for (int r = 0; r < Rows; ++r) a_row[r] = a + min(row + r * job.row_tiles.value, job.m - 1) * job.a.shared.row;
  for (int s = 0; s < Cols; ++s) b_col[s] = b + min(col + s * job.col_tiles.value, job.n - 1) * job.b.shared.col;

  T sum[Rows][Cols] = {};
#pragma unroll 2
  for (int l = 0; l < job.k; ++l) {
    for (int r = 0; r < Rows; ++r) {
      const T left = job.a.read(a_row[r] + l * job.a.shared.col);
      for (int s = 0; s < Cols; ++s) {
        sum[r][s] = multiply_add(left, job.b.read(b_col[s] + l * job.b.shared.row), sum[r][s]);
      }
    }
  }

  for (int s = 0; s < Cols; ++s) {
    for (int r = 0; r < Rows; ++r) {
      const int i = row + r * job.row_tiles.value;
      const int j = col + s * job.col_tiles.value;
      if (i >= job.m || j >= job.n) continue;
      T& entry = c[i + j * job.c.leading_dimension];
      const T product = job.alpha == T(1) ? sum[r][s] : job.alpha * sum[r][s];
      entry = job.beta == T(0) ? product : multiply_add(job.beta, entry, product);
    }
  }
}

template <class T, int Rows, int Cols>
__global__ void __launch_bounds__(threads) multiply(const __grid_constant__ ProductJob<T> job) {
  follow_previous_kernel();
  const Index first = Index{blockIdx.x} * job.pages_per_block;
  const int pages = static_cast<int>(min(Index{job.pages_per_block}, job.pages - first));
  T* a = dynamic_shared<T>();
  T* b = a + job.a.pages_held(pages) * job.a.page_entries;
  for_each_staged(job.a.lines, first, job.a.pages_held(pages), a, job.a.shared, StartCopy());
  for_each_staged(job.b.lines, first, job.b.pages_held(pages), b, job.b.shared, StartCopy());
  finish_loading();
  __syncthreads();

  T* c = static_cast<T*>(job.c.data) + first * job.c.page_stride;
  for (int tile = threadIdx.x; tile < pages * job.row_tiles.value * job.col_tiles.value; tile += threads) {
    const int line = tile / job.row_tiles;
    const int page = line / job.col_tiles;
    multiply_tile<T, Rows, Cols>(job, a + page * job.a.shared.page, b + page * job.b.shared.page,
                                 c + page * job.c.page_stride, tile - line * job.row_tiles.value,
                                 line - page * job.col_tiles.value);
  }
}

template <class T, int Rows, int Cols>
void launch_tiles(Lane& lane, const Gemm& call) {
  const Operand a(call.a, call.m, call.k);
  const Operand b(call.b, call.k, call.n);
  const Index row_tiles = divide_up(call.m, Rows);
  const Index col_tiles = divide_up(call.n, Cols);

  // As many pages as fit, but a few are spread over the GPU, and the last round of tiles should be nearly full.
  const Index fitting = shared_bytes_for(Rows * Cols) / ((a.page_entries + b.page_entries) * Index{sizeof(T)});
  Index pages = std::clamp<Index>(fitting, 1, divide_up(call.pages, lane.gpu().multiprocessors));
  const Index tiles = row_tiles * col_tiles;
  if (pages * tiles > threads) pages = std::max<Index>(1, pages * tiles / threads * threads / tiles);

  const ProductJob<T> job{a,
                          b,
                          call.c,
                          call.alpha.as<T>(),
                          call.beta.as<T>(),
                          narrow(call.m),
                          narrow(call.n),
                          narrow(call.k),
                          narrow(pages),
                          call.pages,
                          Divisor(row_tiles),
                          Divisor(col_tiles)};
  const int entries =
      a.pages_held(job.pages_per_block) * a.page_entries + b.pages_held(job.pages_per_block) * b.page_entries;
  launch_early(lane, multiply<T, Rows, Cols>, narrow(divide_up(call.pages, pages)), threads, entries * sizeof(T), job);
}

}  // namespace
}  // namespace small

void enqueue_small_product(Lane& lane, const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    if (call.n == 1) return small::launch_tiles<T, 1, 1>(lane, call);
    if (call.n == 2) return small::launch_tiles<T, 1, 2>(lane, call);
    if (call.n == 3 || call.n == 5 || call.n == 6) return small::launch_tiles<T, 1, 3>(lane, call);
    if (std::min(call.m, call.n) >= 16) return small::launch_tiles<T, 4, 4>(lane, call);
    return call.m < 8 ? small::launch_tiles<T, 1, 4>(lane, call) : small::launch_tiles<T, 2, 4>(lane, call);
  });
}

}  // namespace cayley::detail::cuda
