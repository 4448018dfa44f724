// Every status that CUDA and its libraries return goes through one of these.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolver_common.h>

#include <memory>
#include <type_traits>

namespace cayley::detail::cuda {

// They throw OutOfMemory or DeviceError, which names the call.
void check(cudaError_t status, const char* call);
void check(cublasStatus_t status, const char* call);
void check(cusolverStatus_t status, const char* call);

[[nodiscard]] bool is_being_captured(cudaStream_t stream);
/// A program's graph would outlive the temporaries of Cayley's calls, and draw in the work of every thread.
void require_not_captured(const char* operation, cudaStream_t stream);

/// Ignores the status: a destructor cannot throw, and at exit the runtime may already be gone.
template <auto destroy>
struct Destroy {
  template <class T>
  void operator()(T* handle) const noexcept {
    (void)destroy(handle);
  }
};

template <class Handle, auto destroy>
using Unique = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

/// Owns the handle that `create(&handle, arguments...)` makes.
template <class Owner, class Create, class... Argument>
[[nodiscard]] Owner make(const char* call, Create create, Argument... argument) {
  typename Owner::pointer handle = nullptr;
  check(create(&handle, argument...), call);
  return Owner(handle);
}

using Event = Unique<cudaEvent_t, cudaEventDestroy>;

[[nodiscard]] inline Event make_event() {
  return make<Event>("cudaEventCreate", cudaEventCreateWithFlags, cudaEventDisableTiming);
}

/// Makes what comes next on `waiting` wait for all that is on `running` now.
inline void order_streams(cudaStream_t running, cudaStream_t waiting, const Event& handover) {
  check(cudaEventRecord(handover.get(), running), "cudaEventRecord");
  check(cudaStreamWaitEvent(waiting, handover.get()), "cudaStreamWaitEvent");
}

}  // namespace cayley::detail::cuda
