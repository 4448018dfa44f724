// A triangular solve by substitution. A block takes a few columns of B, with one row of them in each thread.
// Each warp in turn finishes its rows by shuffles, and the later warps then subtract those.
#include "lu/arithmetic.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

/// An upper triangle is walked backwards, which makes it a lower one.
template <class T, int Cols, bool IsUpper>
__global__ void __launch_bounds__(largest_substitution, sizeof(T) <= 8 ? 2 : 1)
    substitute_kernel(Columns t, int size, Columns b, Index count) {
  __shared__ Packed<T, Cols> solved[largest_substitution];
  const int i = threadIdx.x;
  const int lane = i % warp_size;
  const int own_group = i / warp_size;
  const bool has_row = i < size;
  const int row = IsUpper ? size - 1 - i : i;
  const Index first_col = Index{blockIdx.x} * Cols;
  const int step = static_cast<int>(IsUpper ? -t.leading_dimension : t.leading_dimension);
  const T* t_row = entry<T>(t, row, IsUpper ? size - 1 : 0);
  const int row_length = has_row ? i : 0;
  const auto coefficient = [&](int k) { return k < row_length ? t_row[k * step] : T(0); };
  hopper::wait_for_previous_kernel();
  hopper::release_next_kernel();

  T x[Cols];
  T coefficients[warp_size];
#pragma unroll
  for (int c = 0; c < Cols; ++c) x[c] = has_row && first_col + c < count ? *entry<T>(b, row, first_col + c) : T(0);
#pragma unroll
  for (int k = 0; k < warp_size; ++k) coefficients[k] = coefficient(k);
  const T reciprocal = IsUpper && has_row ? T(1) / t_row[i * step] : T(1);

  const int groups = blockDim.x / warp_size;
#pragma unroll 1
  for (int group = 0; group < groups; ++group) {
    if (group == own_group) {
#pragma unroll
      for (int k = 0; k < warp_size - 1; ++k) {
#pragma unroll
        for (int c = 0; c < Cols; ++c) {
          const T finished = from_lane(IsUpper ? x[c] * reciprocal : x[c], k);
          if (lane > k) x[c] = minus_product(x[c], coefficients[k], finished);
        }
      }
#pragma unroll
      for (int c = 0; c < Cols; ++c) {
        if (IsUpper) x[c] = x[c] * reciprocal;
        solved[i].at[c] = x[c];
        if (has_row && first_col + c < count) *entry<T>(b, row, first_col + c) = x[c];
      }
    }
    __syncthreads();
    if (group < own_group) {
#pragma unroll
      for (int k = 0; k < warp_size; ++k) {
        const Packed<T, Cols> finished = solved[group * warp_size + k];
#pragma unroll
        for (int c = 0; c < Cols; ++c) x[c] = minus_product(x[c], coefficients[k], finished.at[c]);
        coefficients[k] = coefficient((group + 1) * warp_size + k);
      }
    }
  }
}

template <class T, int Cols>
void launch_substitution(cudaStream_t stream, Triangle triangle, const Columns& t, int size, const Columns& b,
                         Index count) {
  const auto kernel =
      triangle == Triangle::upper ? substitute_kernel<T, Cols, true> : substitute_kernel<T, Cols, false>;
  const hopper::Geometry geometry{narrow<unsigned>(divide_up(count, Cols)),
                                  static_cast<int>(divide_up(size, warp_size)) * warp_size};
  hopper::launch_early(stream, kernel, geometry, t, size, b, count);
}

}  // namespace

void substitute(const Lane& lane, Triangle triangle, const Columns& t, int size, const Columns& b, Index count) {
  // Narrow blocks finish sooner, as long as they all run at once.
  static const Index per = knob("SUBW", 2);
  const Index at_once = per * lane.gpu().multiprocessors;
  visit_floating(t.type, [&]<class T> {
    const auto launch = count <= lane.gpu().multiprocessors ? launch_substitution<T, 1>
                        : count <= 2 * at_once              ? launch_substitution<T, 2>
                        : count <= 4 * at_once              ? launch_substitution<T, 4>
                                                            : launch_substitution < T,
               sizeof(T) <= 8 ? 8 : 4 > ;
    launch(lane.stream(), triangle, t, size, b, count);
  });
}

}  // namespace cayley::detail::cuda::lu
