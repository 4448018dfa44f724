// The instructions of compute capability 9.0 that kernels use: clusters, their barriers, and the tensor cores.
// Compiled for an older GPU they are empty, and whoever launches such a kernel must ask `is_compiled_for_hopper`.
#pragma once

#include "kernels/overlap.cuh"
#include "runtime/status.hpp"

#if __CUDA_ARCH__ >= 900
#define CAYLEY_HOPPER_ASM(...) asm volatile(__VA_ARGS__)
#else
#define CAYLEY_HOPPER_ASM(...)
#endif

namespace cayley::detail::cuda::hopper {

inline constexpr int largest_cluster = 16;

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// The same place in shared memory. Otherwise the compiler works it out anew, from a slow special register, inside
/// loops.
template <class T>
__device__ __forceinline__ T* in_register(T* shared) {
  unsigned address = shared_address(shared);
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(address));
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

__device__ __forceinline__ void prefetch([[maybe_unused]] const void* global) {
  CAYLEY_HOPPER_ASM("prefetch.global.L2 [%0];" ::"l"(global));
}

// A barrier of the whole cluster, in two halves.
__device__ __forceinline__ void cluster_arrive() { CAYLEY_HOPPER_ASM("barrier.cluster.arrive;" :: : "memory"); }
__device__ __forceinline__ void cluster_wait() { CAYLEY_HOPPER_ASM("barrier.cluster.wait;" :: : "memory"); }

/// The same place in the shared memory of another block of the cluster.
template <class T>
__device__ __forceinline__ T* in_block([[maybe_unused]] unsigned block, T* shared) {
  CAYLEY_HOPPER_ASM("mapa.u64 %0, %0, %1;" : "+l"(shared) : "r"(block));
  return shared;
}

__device__ __forceinline__ unsigned warp_max(unsigned value) {
  CAYLEY_HOPPER_ASM("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(value));
  return value;
}

/// A warp's C += A·B on the tensor cores, for 16×4 times 4×8. Lane 4g + t holds A(g, t) and A(g + 8, t), B(t, g), and
/// C(g, 2t), C(g, 2t + 1), C(g + 8, 2t) and C(g + 8, 2t + 1).
__device__ __forceinline__ void multiply_add(double& c0, double& c1, double& c2, double& c3, double a0, double a1,
                                             double b) {
  CAYLEY_HOPPER_ASM(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+d"(c0),
      "+d"(c1), "+d"(c2), "+d"(c3) : "d"(a0), "d"(a1), "d"(b));
}

/// The same for 16×8 times 8×8, where the second four terms follow the first in each lane.
__device__ __forceinline__ void multiply_add([[maybe_unused]] double (&c)[4], [[maybe_unused]] const double (&a)[4],
                                             [[maybe_unused]] double b0, [[maybe_unused]] double b1) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b0), "d"(b1));
#endif
}

/// The same for 16×16 times 16×8 halves, with C in floats.
__device__ __forceinline__ void multiply_add([[maybe_unused]] float (&c)[4], [[maybe_unused]] uint4 a,
                                             [[maybe_unused]] uint2 b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
}

/// Must come between opening a mailbox and its first `fetch`.
__device__ __forceinline__ void publish_to_copies() {
  CAYLEY_HOPPER_ASM("fence.proxy.async.shared::cta;" :: : "memory");
}

/// Counts, in shared memory, the threads and the bytes that have arrived in this block.
struct Mailbox {
  unsigned long long state;

  __device__ __forceinline__ void open([[maybe_unused]] unsigned arrivals = 1) {
    CAYLEY_HOPPER_ASM("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory");
  }

  __device__ __forceinline__ void arrive() {
    CAYLEY_HOPPER_ASM("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  /// Starts a copy from global memory, whose bytes are counted here.
  __device__ __forceinline__ void fetch([[maybe_unused]] void* shared, [[maybe_unused]] const void* global,
                                        [[maybe_unused]] unsigned bytes) {
    CAYLEY_HOPPER_ASM("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                          shared_address(shared)),
                      "l"(global), "r"(bytes), "r"(shared_address(this)) : "memory");
  }

  /// Arrives, and makes the round wait for that many bytes too.
  __device__ __forceinline__ void expect([[maybe_unused]] unsigned bytes) {
    CAYLEY_HOPPER_ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                      "r"(bytes) : "memory");
  }

  /// Writes to `place` in another block's shared memory, and counts that in the same mailbox there.
  __device__ __forceinline__ void send([[maybe_unused]] unsigned block, [[maybe_unused]] const uint4* place,
                                       [[maybe_unused]] uint4 value) {
    CAYLEY_HOPPER_ASM(
        "{.reg .b32 to, box;"
        "mapa.shared::cluster.u32 to, %0, %2;"
        "mapa.shared::cluster.u32 box, %1, %2;"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [to], {%3, %4, %5, %6}, [box];}" ::"r"(
            shared_address(place)),
        "r"(shared_address(this)), "r"(block), "r"(value.x), "r"(value.y), "r"(value.z), "r"(value.w) : "memory");
  }

  __device__ __forceinline__ void wait([[maybe_unused]] unsigned round) {
    CAYLEY_HOPPER_ASM(
        "{.reg .pred done;"
        "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
        "@!done bra again;}" ::"r"(shared_address(this)),
        "r"(round % 2) : "memory");
  }
};

struct Geometry {
  dim3 blocks;
  int threads;
  unsigned cluster = 1;  ///< Blocks along x.
  std::size_t shared_bytes = 0;
};

/// Launches a kernel that may start before the previous one has ended.
template <class... Parameter, class... Argument>
void launch_early(cudaStream_t stream, void (*kernel)(Parameter...), const Geometry& geometry,
                  const Argument&... argument) {
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {geometry.cluster, 1, 1};
  const cudaLaunchConfig_t config{geometry.blocks, dim3(geometry.threads),        geometry.shared_bytes, stream,
                                  attributes,      geometry.cluster > 1 ? 2U : 1U};
  check(cudaLaunchKernelEx(&config, kernel, argument...), "cudaLaunchKernel");
}

template <class... Parameter>
bool is_compiled_for_hopper(void (*kernel)(Parameter...)) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "cudaFuncGetAttributes");
  return compiled.ptxVersion == 90 && compiled.binaryVersion == 90;
}

/// Allows the kernel the largest clusters, and tells whether it was compiled for them and this GPU has room for one.
template <class... Parameter>
bool allow_largest_cluster(void (*kernel)(Parameter...), int threads) {
  if (!is_compiled_for_hopper(kernel)) return false;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "cudaFuncSetAttribute");
  const cudaLaunchConfig_t config{dim3(largest_cluster), dim3(threads), 0, nullptr, nullptr, 0};
  int size = 0;
  check(cudaOccupancyMaxPotentialClusterSize(&size, kernel, &config), "cudaOccupancyMaxPotentialClusterSize");
  return size >= largest_cluster;
}

}  // namespace cayley::detail::cuda::hopper
