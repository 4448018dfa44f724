// A page has a group of a warp's lanes, and each lane holds one row in its registers. As in a panel, rows stay where
// they are until they are written.
#include "kernels/launch.cuh"
#include "lu/in_warps.hpp"
#include "lu/pivot.cuh"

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

  __device__ __forceinline__ Row(const LuFactors& factors, Index block)
      : n(static_cast<int>(factors.n)),
        number(threadIdx.x % Lanes),
        page((block * threads + threadIdx.x) / Lanes),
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
  Row<T, Lanes> row(call.factors, blockIdx.x);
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

/// That many blocks share the columns of each page.
template <class T, int Lanes>
__global__ void __launch_bounds__(threads) solve_kernel(const __grid_constant__ Getrs call, unsigned shares) {
  follow_previous_kernel();
  const Row<T, Lanes> row(call.factors, blockIdx.x / shares);
  const int source = row.exists ? row.order[row.number] : 0;
  const T pivot = row.exists ? row.lu[row.number * (row.n + 1)] : T(1);
  const T reciprocal = rough_reciprocal(pivot);
  for (Index column = blockIdx.x % shares; column < call.columns; column += shares) {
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

/// Calls `launch<T, Lanes>(blocks)` with the narrowest group that holds a page.
template <class Launch>
void with_groups(const LuFactors& factors, Launch launch) {
  const auto start = [&]<class T, int Lanes> {
    launch.template operator()<T, Lanes>(divide_up(factors.pages * Lanes, threads));
  };
  visit_floating(factors.type, [&]<class T> {
    if (factors.n <= 4) return start.template operator()<T, 4>();
    if (factors.n <= 8) return start.template operator()<T, 8>();
    if (factors.n <= 16) return start.template operator()<T, 16>();
    start.template operator()<T, warp_size>();
  });
}

}  // namespace

void factor_in_warps(const Lane& lane, const Getrf& call) {
  with_groups(call.factors, [&]<class T, int Lanes>(Index blocks) {
    launch_early(lane, factor_kernel<T, Lanes>, blocks, threads, 0, call);
  });
}

void solve_in_warps(const Lane& lane, const Getrs& call) {
  constexpr Index columns_of_a_block = 8;
  const auto shares = narrow<unsigned>(divide_up(call.columns, columns_of_a_block));
  with_groups(call.factors, [&]<class T, int Lanes>(Index blocks) {
    launch_early(lane, solve_kernel<T, Lanes>, blocks * shares, threads, 0, call, shares);
  });
}

}  // namespace cayley::detail::cuda::lu
