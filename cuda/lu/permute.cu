// The kernels that only move entries. A block takes a column.
#include "lu/arithmetic.cuh"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int threads = 256;
constexpr int most_column_threads = 1024;
/// The tallest column that the blocked LU takes.
constexpr int most_shared_bytes = 128 << 10;

template <class T>
__global__ void move_kernel(Moves moves, Columns columns) {
  T* top = dynamic_shared<T>();
  T* column = entry<T>(columns, 0, blockIdx.x);
  const int below = moves.first + moves.width;
  follow_previous_kernel();
  for (int i = threadIdx.x; i < moves.width; i += threads) {
    top[i] = column[moves.first + i];
    top[moves.width + i] = column[moves.came_from[moves.first + i]];
  }
  __syncthreads();
  for (int i = threadIdx.x; i < moves.width; i += threads) {
    column[moves.first + i] = top[moves.width + i];
    if (const int to = moves.went_to[moves.first + i]; to >= below) column[to] = top[i];
  }
}

/// For i in [first, n), row i of the block's column becomes what row `source(i)` was, which is in that range too.
template <class T, class Source>
__device__ __forceinline__ void permute_column(const Columns& columns, int first, int n, Source source) {
  T* __restrict__ before = dynamic_shared<T>();
  T* __restrict__ column = entry<T>(columns, 0, blockIdx.x);
  follow_previous_kernel();
#pragma unroll 8
  for (int i = first + threadIdx.x; i < n; i += blockDim.x) before[i] = column[i];
  __syncthreads();
#pragma unroll 8
  for (int i = first + threadIdx.x; i < n; i += blockDim.x) column[i] = before[source(i)];
}

template <class T>
__global__ void __launch_bounds__(most_column_threads) gather_kernel(List order, int n, Columns columns) {
  permute_column<T>(columns, 0, n, [&](int i) { return order[i]; });
}

template <class T>
__global__ void __launch_bounds__(most_column_threads)
    settle_kernel(const __grid_constant__ Factoring matrix, const __grid_constant__ Blocks blocks) {
  int block = 0;
  while (blocks.end[block] <= blockIdx.x) ++block;
  const List place_of{blocks.place_of.data + block * matrix.a.pages * matrix.n, matrix.n};
  permute_column<T>(matrix.a, blocks.end[block], matrix.n, [&](int i) { return place_of[matrix.order[i]]; });
}

template <class T>
hopper::Geometry for_whole_columns(const Columns& columns, int n, Index count) {
  const Index wanted = divide_up(n, 8 * warp_size) * warp_size;
  return {on_each_page(columns, count), narrow(std::min<Index>(wanted, most_column_threads)), 1, n * sizeof(T)};
}

template <class T>
__global__ void copy_below_kernel(int n, Columns source, Columns destination) {
  const T* __restrict__ from = entry<T>(source, 0, blockIdx.x);
  T* __restrict__ to = entry<T>(destination, 0, blockIdx.x);
  follow_previous_kernel();
#pragma unroll 4
  for (int i = blockIdx.x + 1 + threadIdx.x; i < n; i += threads) to[i] = from[i];
}

template <class T>
__global__ void scatter_kernel(List order, int n, Columns lower, Columns x) {
  follow_previous_kernel();
  const int k = blockIdx.x;
  const T* __restrict__ from = entry<T>(lower, 0, k);
  T* __restrict__ to = entry<T>(x, 0, order[k]);
#pragma unroll 4
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    to[i] = i > k && lower.data != nullptr ? from[i] : T(i == k ? 1 : 0);
}

}  // namespace

void move_rows(cudaStream_t stream, const Moves& moves, const Columns& columns, Index count) {
  visit_floating(columns.type, [&]<class T> {
    hopper::launch_early(stream, move_kernel<T>,
                         {on_each_page(columns, count), threads, 1, 2 * moves.width * sizeof(T)}, moves, columns);
  });
}

void settle_rows(cudaStream_t stream, const Factoring& matrix, const Blocks& blocks) {
  if (blocks.count == 1) return;
  visit_floating(matrix.a.type, [&]<class T> {
    hopper::launch_early(stream, settle_kernel<T>,
                         for_whole_columns<T>(matrix.a, matrix.n, blocks.end[blocks.count - 2]), matrix, blocks);
  });
}

void gather_rows(cudaStream_t stream, const List& order, int n, const Columns& columns, Index count) {
  visit_floating(columns.type, [&]<class T> {
    hopper::launch_early(stream, gather_kernel<T>, for_whole_columns<T>(columns, n, count), order, n, columns);
  });
}

void copy_below_diagonal(cudaStream_t stream, int n, const Columns& source, const Columns& destination) {
  visit_floating(source.type, [&]<class T> {
    hopper::launch_early(stream, copy_below_kernel<T>, {on_each_page(source, n), threads}, n, source, destination);
  });
}

void scatter_unit_lower(cudaStream_t stream, const List& order, int n, const Columns& lower, const Columns& x) {
  visit_floating(x.type, [&]<class T> {
    hopper::launch_early(stream, scatter_kernel<T>,
                         {on_each_page(x, n), std::min(threads, narrow(divide_up(n, 4 * warp_size) * warp_size))},
                         order, n, lower, x);
  });
}

void set_up_permutation_kernels(Type type) {
  const auto allow = [](auto kernel) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes),
          "cudaFuncSetAttribute");
  };
  visit_floating(type, [&]<class T> {
    allow(gather_kernel<T>);
    allow(settle_kernel<T>);
  });
}

}  // namespace cayley::detail::cuda::lu
