// What the LU kernels compute with.
#pragma once

#include "backend/element/complex.hpp"
#include "kernels/hopper.cuh"
#include "lu/kernels.hpp"

namespace cayley::detail::cuda::lu {

using element::Complex;

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = ~0U;

template <class T>
__device__ __forceinline__ T* entry(const Columns& matrix, int row, Index col) {
  return static_cast<T*>(matrix.data) + row + col * matrix.leading_dimension;
}

/// c − a·b.
template <class T>
__device__ __forceinline__ T minus_product(T c, T a, T b) {
  if constexpr (element::is_complex<T>) {
    return {fma(a.im, b.im, fma(-a.re, b.re, c.re)), fma(-a.im, b.re, fma(-a.re, b.im, c.im))};
  } else {
    return fma(-a, b, c);
  }
}

template <class T>
__device__ __forceinline__ T from_lane(T value, int lane) {
  if constexpr (element::is_complex<T>) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
  } else {
    return __shfl_sync(all_lanes, value, lane);
  }
}

template <class T>
inline constexpr int widest_panel = sizeof(T) == sizeof(Complex<double>) ? 16 : 32;

/// The tensor cores multiply without any loss only in double, so floats are widened for them.
template <class T>
using Wide = element::WithParts<T, double>;

/// A warp's C += A·B, in the layout of `hopper::multiply_add`.
template <class W>
__device__ __forceinline__ void add_product(W (&c)[4], W a0, W a1, W b) {
  if constexpr (element::is_complex<W>) {
    hopper::multiply_add(c[0].re, c[1].re, c[2].re, c[3].re, a0.re, a1.re, b.re);
    hopper::multiply_add(c[0].im, c[1].im, c[2].im, c[3].im, a0.re, a1.re, b.im);
    hopper::multiply_add(c[0].re, c[1].re, c[2].re, c[3].re, a0.im, a1.im, -b.im);
    hopper::multiply_add(c[0].im, c[1].im, c[2].im, c[3].im, a0.im, a1.im, b.re);
  } else {
    hopper::multiply_add(c[0], c[1], c[2], c[3], a0, a1, b);
  }
}

/// N entries that move to and from shared memory 16 bytes at a time.
template <class T, int N>
struct alignas(sizeof(T) * N >= 16 ? 16 : sizeof(T) * N) Packed {
  T at[N];
};

// Each file's part of `set_up_kernels`.
bool set_up_update_kernels();
void set_up_permutation_kernels();

}  // namespace cayley::detail::cuda::lu
