// A page has a group of a warp's lanes, and each lane holds one row in its registers. As in a panel, rows stay where
// they are until they are written.
#include "kernels/launch.cuh"
#include "lu/in_warps.hpp"
#include "lu/pivot.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int threads = 128;

/// A lane that has no row goes through the same steps with zeros, and writes nothing.
template <class T, int Lanes>
struct Row {
  int n, number;
  Index page;
  bool exists;
  T* lu;
  int *pivots, *order;
  T at[Lanes];

  __device__ __forceinline__ explicit Row(const LuFactors& factors)
      : n(static_cast<int>(factors.n)),
        number(threadIdx.x % Lanes),
        page(first_index() / Lanes),
        exists(page < factors.pages && number < n),
        lu(static_cast<T*>(factors.lu) + page * n * n),
        pivots(factors.pivots + page * n),
        order(pivots + factors.pages * n) {
#pragma unroll
    for (int j = 0; j < Lanes; ++j) at[j] = exists && j < n ? lu[number + j * n] : T(0);
  }
};

/// The first lane of the group with the largest key.
template <int Lanes>
__device__ __forceinline__ int leader_of(Key key) {
  Key largest = key;
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2) {
    const Key other = from_partner(largest, distance);
    if (other > largest) largest = other;
  }
  return __ffs(__ballot_sync(all_lanes, !(largest > key)) >> (lane() & -Lanes)) - 1;
}

template <class T>
__device__ __forceinline__ T any_quotient(T value, T pivot, T reciprocal) {
  return reciprocal == T(0) ? careful_quotient(value, pivot) : quotient(value, pivot, reciprocal);
}

template <class T, int Lanes>
__global__ void __launch_bounds__(threads) factor_kernel(const __grid_constant__ Getrf call) {
  follow_previous_kernel();
  Row<T, Lanes> row(call.factors);
  int position = row.number;
  int first_zero_pivot = 0;
#pragma unroll
  for (int k = 0; k < Lanes; ++k) {
    if (k >= row.n) break;
    const int leader = leader_of<Lanes>(key_of(row.at[k], row.exists && position >= k));
    const int from = from_lane<Lanes>(position, leader);
    const T pivot = from_lane<Lanes>(row.at[k], leader);
    if (pivot == T(0) && first_zero_pivot == 0) first_zero_pivot = k + 1;
    if (row.exists && row.number == k) row.pivots[k] = from + 1;
    position = position == from ? k : position == k ? from : position;
    if (position > k) row.at[k] = any_quotient(row.at[k], pivot, rough_reciprocal(pivot));
#pragma unroll
    for (int j = k + 1; j < Lanes; ++j) {
      const T above = from_lane<Lanes>(row.at[j], leader);
      if (position > k) row.at[j] = minus_product(row.at[j], above, row.at[k]);
    }
  }
  if (!row.exists) return;
#pragma unroll
  for (int j = 0; j < Lanes; ++j) {
    if (j < row.n) row.lu[position + j * row.n] = row.at[j];
  }
  row.order[position] = row.number;
  if (row.number == 0) call.info[row.page] = first_zero_pivot;
}

template <class T, int Lanes>
__global__ void __launch_bounds__(threads) solve_kernel(const __grid_constant__ Getrs call) {
  follow_previous_kernel();
  const Row<T, Lanes> row(call.factors);
  const int source = row.exists ? row.order[row.number] : 0;
  const T pivot = row.exists ? row.lu[row.number * (row.n + 1)] : T(1);
  const T reciprocal = rough_reciprocal(pivot);
  for (Index column = blockIdx.y; column < call.columns; column += gridDim.y) {
    T* b = static_cast<T*>(call.b) + (row.page * call.columns + column) * row.n;
    T x = row.exists ? b[source] : T(0);
#pragma unroll
    for (int k = 0; k < Lanes; ++k) {
      if (k + 1 >= row.n) break;
      const T solved = from_lane<Lanes>(x, k);
      if (row.number > k) x = minus_product(x, row.at[k], solved);
    }
#pragma unroll
    for (int k = Lanes - 1; k >= 0; --k) {
      if (k >= row.n) continue;
      if (row.number == k) x = any_quotient(x, pivot, reciprocal);
      const T solved = from_lane<Lanes>(x, k);
      if (row.number < k) x = minus_product(x, row.at[k], solved);
    }
    if (row.exists) b[row.number] = x;
  }
}

/// `kernel_for<T, Lanes>()` takes the call. That many blocks share each page.
template <class Call, class KernelFor>
void launch_groups(const Lane& lane, const Call& call, Index shares, KernelFor kernel_for) {
  const auto start = [&]<class T, int Lanes> {
    cudaLaunchConfig_t config = lane.early_launch(divide_up(call.factors.pages * Lanes, threads), threads, 0);
    config.gridDim.y = narrow<unsigned>(shares);
    check(cudaLaunchKernelEx(&config, kernel_for.template operator()<T, Lanes>(), call), "cudaLaunchKernel");
  };
  visit_floating(call.factors.type, [&]<class T> {
    const Index n = call.factors.n;
    if (n <= 4) return start.template operator()<T, 4>();
    if (n <= 8) return start.template operator()<T, 8>();
    if (n <= 16) return start.template operator()<T, 16>();
    start.template operator()<T, warp_size>();
  });
}

}  // namespace

void factor_in_warps(const Lane& lane, const Getrf& call) {
  launch_groups(lane, call, 1, []<class T, int Lanes> { return factor_kernel<T, Lanes>; });
}

void solve_in_warps(const Lane& lane, const Getrs& call) {
  constexpr Index columns_of_a_block = 8;
  launch_groups(lane, call, std::min(divide_up(call.columns, columns_of_a_block), most_pages_in_a_grid),
                []<class T, int Lanes> { return solve_kernel<T, Lanes>; });
}

}  // namespace cayley::detail::cuda::lu
