// The ground for code that g++, nvcc and NVRTC all compile. Under NVRTC it includes no standard header, since those
// would cost ten times what a kernel does.
#pragma once

#include <cayley/detail/function.hpp>

#ifndef __CUDACC_RTC__
#include <math.h>  // NOLINT(modernize-deprecated-headers): the global overloads are the ones that devices have
#endif

#ifdef __CUDACC__
#define CAYLEY_PORTABLE __host__ __device__ __forceinline__
#define CAYLEY_RARE __host__ __device__ __noinline__
#else
#define CAYLEY_PORTABLE inline
#define CAYLEY_RARE inline
#endif

namespace cayley::element {

using Index = long;
using detail::Function;
using detail::Reduction;
using detail::Type;

using ::atan2, ::cos, ::cosh, ::exp, ::expm1, ::fabs, ::hypot, ::log, ::log1p, ::sin, ::sinh, ::sqrt, ::tan, ::tanh;

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T>
concept RealNumber = is_same<T, float> || is_same<T, double>;

template <RealNumber R>
inline constexpr R epsilon = is_same<R, float> ? 0x1p-23 : 0x1p-52;

/// The largest power of two.
template <RealNumber R>
inline constexpr R huge = is_same<R, float> ? 0x1p127 : 0x1p1023;

/// The least that has all its digits.
template <RealNumber R>
inline constexpr R tiny = is_same<R, float> ? 0x1p-126 : 0x1p-1022;

inline constexpr double ln2 = 0.693147180559945309417;  // NOLINT(modernize-use-std-numbers): no header here

template <RealNumber R>
CAYLEY_PORTABLE R infinity() {
#ifdef __CUDA_ARCH__
  return static_cast<R>(__int_as_float(0x7f800000));
#else
  return static_cast<R>(INFINITY);
#endif
}

template <RealNumber R>
CAYLEY_PORTABLE R not_a_number() {
#ifdef __CUDA_ARCH__
  return static_cast<R>(__int_as_float(0x7fc00000));
#else
  return static_cast<R>(NAN);
#endif
}

template <RealNumber R>
CAYLEY_PORTABLE bool is_nan(R x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <RealNumber R>
CAYLEY_PORTABLE bool is_finite(R x) {
  return fabs(x) < infinity<R>();
}

template <class To, class From>
CAYLEY_PORTABLE To bits_as(From x) {
  return __builtin_bit_cast(To, x);
}

/// 1 / x to about 23 bits for a float and 20 for a double. A GPU takes subnormals for 0.
template <RealNumber R>
CAYLEY_PORTABLE R estimate_reciprocal(R x) {
#ifdef __CUDA_ARCH__
  R estimate;
  if constexpr (is_same<R, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  }
  return estimate;
#else
  return 1 / x;
#endif
}

/// 1 / √x, to an ulp or two.
template <RealNumber R>
CAYLEY_PORTABLE R reciprocal_root(R x) {
#ifdef __CUDA_ARCH__
  return ::rsqrt(x);
#else
  return 1 / sqrt(x);
#endif
}

// Unlike fmin and fmax, these two pass a NaN on. In this form a host needs no branch on which is larger.
template <RealNumber R>
CAYLEY_PORTABLE R smaller(R x, R y) {
  const R least = x < y ? x : y;
  return is_nan(x) ? x : least;
}

template <RealNumber R>
CAYLEY_PORTABLE R larger(R x, R y) {
  const R most = x > y ? x : y;
  return is_nan(x) ? x : most;
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
CAYLEY_PORTABLE float smaller(float x, float y) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}

CAYLEY_PORTABLE float larger(float x, float y) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}
#endif

}  // namespace cayley::element
