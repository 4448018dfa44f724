// What the hand-written kernels of every GPU share: a warp's lanes, and the hardware's reciprocal.
#pragma once

namespace cayley::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = ~0U;

// 1 / x to about 23 bits for a float and 20 for a double. Subnormals count as 0.
__device__ __forceinline__ float estimate_reciprocal(float x) {
  float estimate;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return estimate;
}

__device__ __forceinline__ double estimate_reciprocal(double x) {
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  return estimate;
}

}  // namespace cayley::detail::cuda
