// Owners of what the GPU baselines need. They are shared, since a timed call is copied.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include <format>
#include <memory>
#include <stdexcept>
#include <utility>

#include "case.hpp"
#include "timing.hpp"

namespace bench::cuda {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::format("baseline: {}", cudaGetErrorString(status)));
}

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::format("baseline: {}", cublasGetStatusName(status)));
  }
}

inline void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) {
    throw std::runtime_error(std::format("baseline: cuSOLVER status {}", static_cast<int>(status)));
  }
}

[[nodiscard]] inline int narrow(Index value) {
  if (!std::in_range<int>(value)) throw std::runtime_error(std::format("baseline: {} does not fit an int", value));
  return static_cast<int>(value);
}

inline void use_current_device() { check(cudaSetDevice(cy::current_device().index())); }

using Stream = std::shared_ptr<CUstream_st>;

[[nodiscard]] inline Stream make_stream() {
  use_current_device();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

/// A handle keeps its stream alive.
[[nodiscard]] inline std::shared_ptr<cublasContext> make_blas(const Stream& stream) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  std::shared_ptr<cublasContext> owner(handle, [stream](cublasHandle_t finished) { cublasDestroy(finished); });
  check(cublasSetStream(handle, stream.get()));
  return owner;
}

[[nodiscard]] inline std::shared_ptr<cusolverDnContext> make_solver(const Stream& stream) {
  cusolverDnHandle_t handle = nullptr;
  check(cusolverDnCreate(&handle));
  std::shared_ptr<cusolverDnContext> owner(handle,
                                           [stream](cusolverDnHandle_t finished) { cusolverDnDestroy(finished); });
  check(cusolverDnSetStream(handle, stream.get()));
  return owner;
}

template <class T>
[[nodiscard]] std::shared_ptr<T> allocate(Index count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, static_cast<std::size_t>(count) * sizeof(T)));
  return {static_cast<T*>(memory), cudaFree};
}

/// The address of each page, on the device, as the batched calls take them.
template <class T>
[[nodiscard]] std::shared_ptr<T*> page_pointers(T* first, Index page_stride, Index pages) {
  std::vector<T*> pointers(static_cast<std::size_t>(pages));
  for (Index k = 0; k < pages; ++k) pointers[static_cast<std::size_t>(k)] = first + k * page_stride;
  std::shared_ptr<T*> on_device = allocate<T*>(pages);
  check(cudaMemcpy(static_cast<void*>(on_device.get()), static_cast<const void*>(pointers.data()),
                   pointers.size() * sizeof(T*), cudaMemcpyHostToDevice));
  // The copy may still be under way, and a non-blocking stream would not wait for it.
  check(cudaStreamSynchronize(nullptr));
  return on_device;
}

/// A null stream is CUDA's default stream.
[[nodiscard]] inline Call call_on(const Stream& stream, const char* name, std::function<void()> run) {
  return {std::move(run), name, [stream] { check(cudaStreamSynchronize(stream.get())); }};
}

}  // namespace bench::cuda
