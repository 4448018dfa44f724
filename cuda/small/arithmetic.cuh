// The arithmetic of the inner loops. None of it branches, so that the compiler can overlap it with other work.
#pragma once

#include "backend/element/complex.hpp"
#include "kernels/warp.cuh"

namespace cayley::detail::cuda::small {

using element::Real;

/// a·b + c.
template <class T>
__device__ T multiply_add(T a, T b, T c) {
  if constexpr (element::is_complex<T>) {
    return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
  } else {
    return fma(a, b, c);
  }
}

/// All bits of a magnitude as an integer that is not negative. NaN is the largest, so a search always has a winner.
__device__ inline int pivot_key(float x) { return __float_as_int(x) & 0x7fffffff; }
__device__ inline long long pivot_key(double x) { return __double_as_longlong(x) & 0x7fffffffffffffff; }
template <class R>
__device__ auto pivot_key(element::Complex<R> z) {
  return pivot_key(fabs(z.re) + fabs(z.im));  // as in LAPACK
}

/// The leading 32 bits of that key.
template <class T>
__device__ int short_key(T x) {
  return static_cast<int>(pivot_key(x) >> (8 * sizeof(Real<T>) - 32));
}

/// The largest part that it has seen, at one instruction each: the leading bits of doubles sort as floats do.
template <class T>
struct Peak {
  float bits = 0;

  __device__ void see(float x) { bits = fmaxf(bits, fabsf(x)); }
  __device__ void see(double x) { see(__int_as_float(__double2hiint(x))); }
  __device__ void see(element::Complex<Real<T>> z) {
    see(z.re);
    see(z.im);
  }
  __device__ Real<T> value() const {
    return element::is_same<Real<T>, float> ? bits : __hiloint2double(__float_as_int(bits), 0);
  }
};

/// Short keys between these two are far enough from both ends of the range for `moderate_reciprocal`.
inline constexpr int least_moderate_key = 0x0100'0000;
inline constexpr int least_huge_key = 0x7e00'0000;

// The hardware's estimate, refined by Newton's method. 0 and infinity give NaN.
__device__ inline float moderate_reciprocal(float x) {
  const float estimate = element::estimate_reciprocal(x);
  return fma(estimate, fma(-x, estimate, 1.0F), estimate);
}

__device__ inline double moderate_reciprocal(double x) {
  double estimate = element::estimate_reciprocal(x);
  const double error = fma(-x, estimate, 1.0);
  estimate = fma(estimate, fma(error, error, error), estimate);
  return fma(estimate, fma(-x, estimate, 1.0), estimate);
}

/// Smith's form, which never squares z.
template <class R>
__device__ element::Complex<R> moderate_reciprocal(element::Complex<R> z) {
  const bool is_upright = fabs(z.re) < fabs(z.im);
  const R large = is_upright ? z.im : z.re;
  const R little = is_upright ? z.re : z.im;
  const R ratio = little * moderate_reciprocal(large);
  const R scale = moderate_reciprocal(fma(little, ratio, large));
  return {is_upright ? ratio * scale : scale, is_upright ? -scale : -ratio * scale};
}

/// Over the whole range, and with the same bits wherever `moderate_reciprocal` applies.
template <class T>
__device__ T reciprocal(T x) {
  using R = Real<T>;
  const int key = short_key(x);
  const R scale = key < least_moderate_key ? R(0x1p64) : key < least_huge_key ? R(1) : R(0x1p-64);
  return moderate_reciprocal(x * scale) * scale;
}

}  // namespace cayley::detail::cuda::small
