// What the LU kernels compute with.
#pragma once

#include "kernels/warp_tile.cuh"
#include "lu/kernels.hpp"

namespace cayley::detail::cuda::lu {

using element::Complex;

template <class T>
__device__ __forceinline__ T* entry(const Columns& matrix, int row, Index col) {
  return static_cast<T*>(matrix.data) + blockIdx.z * matrix.page_stride + row + col * matrix.leading_dimension;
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

inline dim3 on_each_page(const Columns& pages, Index x, Index y = 1) {
  return {narrow<unsigned>(x), narrow<unsigned>(y), narrow<unsigned>(pages.pages)};
}

template <class T>
inline constexpr int widest_panel = sizeof(T) == sizeof(Complex<double>) ? 16 : 32;

/// N entries that move to and from shared memory 16 bytes at a time.
template <class T, int N>
struct alignas(sizeof(T) * N >= 16 ? 16 : sizeof(T) * N) Packed {
  T at[N];
};

// Each file's part of `set_up_kernels`.
bool set_up_update_kernels(Type type);
void set_up_permutation_kernels(Type type);

}  // namespace cayley::detail::cuda::lu
