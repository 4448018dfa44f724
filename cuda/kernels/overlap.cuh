// From compute capability 9.0 on, a kernel can be launched early: before the previous one has ended.
#pragma once

namespace cayley::detail::cuda {

/// In such a kernel, this must come before the first write, and the first read of what the previous one writes.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel's blocks take their places, so that they start as soon as this kernel ends. It comes after the
/// wait, so that no more than two kernels overlap.
__device__ __forceinline__ void release_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ __forceinline__ void follow_previous_kernel() {
  wait_for_previous_kernel();
  release_next_kernel();
}

/// The same for an element kernel. One that fills the GPU releases the next only by ending, which is up to a third
/// faster on operands that the L2 cache holds.
__device__ __forceinline__ void follow_previous_kernel_sparingly() {
  wait_for_previous_kernel();
  if (gridDim.x <= 128) release_next_kernel();
}

}  // namespace cayley::detail::cuda
