// The kernels that only move entries. A block takes a column.
#include "lu/arithmetic.cuh"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int threads = 256;
/// The tallest column that the blocked LU takes.
constexpr int most_shared_bytes = 128 << 10;

template <class T>
__device__ __forceinline__ T* column_buffer() {
  extern __shared__ __align__(16) char bytes[];
  return reinterpret_cast<T*>(bytes);
}

template <class T>
__global__ void move_kernel(Moves moves, Columns columns) {
  T* top = column_buffer<T>();
  T* column = entry<T>(columns, 0, blockIdx.x);
  const int below = moves.first + moves.width;
  hopper::wait_for_previous_kernel();
  hopper::release_next_kernel();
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

template <class T>
__global__ void gather_kernel(const int* order, int n, Columns columns) {
  T* gathered = column_buffer<T>();
  T* column = entry<T>(columns, 0, blockIdx.x);
  hopper::wait_for_previous_kernel();
  hopper::release_next_kernel();
#pragma unroll 4
  for (int i = threadIdx.x; i < n; i += blockDim.x) gathered[i] = column[order[i]];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) column[i] = gathered[i];
}

template <class T>
__global__ void copy_below_kernel(int n, Columns source, Columns destination) {
  const T* __restrict__ from = entry<T>(source, 0, blockIdx.x);
  T* __restrict__ to = entry<T>(destination, 0, blockIdx.x);
  hopper::wait_for_previous_kernel();
  hopper::release_next_kernel();
#pragma unroll 4
  for (int i = blockIdx.x + 1 + threadIdx.x; i < n; i += threads) to[i] = from[i];
}

template <class T>
__global__ void scatter_kernel(const int* order, int n, Columns lower, Columns x) {
  hopper::wait_for_previous_kernel();
  hopper::release_next_kernel();
  const int k = blockIdx.x;
  const T* __restrict__ from = entry<T>(lower, 0, k);
  T* __restrict__ to = entry<T>(x, 0, order[k]);
#pragma unroll 4
  for (int i = threadIdx.x; i < n; i += threads) to[i] = i > k && lower.data != nullptr ? from[i] : T(i == k ? 1 : 0);
}

}  // namespace

void move_rows(cudaStream_t stream, const Moves& moves, const Columns& columns, Index count) {
  if (count == 0) return;
  visit_floating(columns.type, [&]<class T> {
    hopper::launch_early(stream, move_kernel<T>, {narrow<unsigned>(count), threads, 1, 2 * moves.width * sizeof(T)},
                         moves, columns);
  });
}

void gather_rows(cudaStream_t stream, const int* order, int n, const Columns& columns, Index count) {
  const int block_threads = static_cast<int>(std::min<Index>(divide_up(n, 4 * warp_size) * warp_size, 1024));
  visit_floating(columns.type, [&]<class T> {
    hopper::launch_early(stream, gather_kernel<T>, {narrow<unsigned>(count), block_threads, 1, n * sizeof(T)}, order, n,
                         columns);
  });
}

void copy_below_diagonal(cudaStream_t stream, int n, const Columns& source, const Columns& destination) {
  visit_floating(source.type, [&]<class T> {
    hopper::launch_early(stream, copy_below_kernel<T>, {narrow<unsigned>(n), threads}, n, source, destination);
  });
}

void scatter_unit_lower(cudaStream_t stream, const int* order, int n, const Columns& lower, const Columns& x) {
  visit_floating(x.type, [&]<class T> {
    hopper::launch_early(stream, scatter_kernel<T>, {narrow<unsigned>(n), threads}, order, n, lower, x);
  });
}

void set_up_permutation_kernels() {
  for (const Type type : {Type::float32, Type::float64, Type::complex64, Type::complex128}) {
    visit_floating(type, []<class T> {
      check(cudaFuncSetAttribute(gather_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes),
            "cudaFuncSetAttribute");
      check(cudaFuncSetAttribute(move_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes),
            "cudaFuncSetAttribute");
    });
  }
}

}  // namespace cayley::detail::cuda::lu
