#include "runtime/status.hpp"

#include "support/fail.hpp"

namespace cayley::detail::cuda {

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  (void)cudaGetLastError();  // Otherwise the next launch would report it again.
  if (status == cudaErrorMemoryAllocation) fail<OutOfMemory>(call, "{}", cudaGetErrorString(status));
  fail<DeviceError>(call, "{} ({})", cudaGetErrorString(status), cudaGetErrorName(status));
}

void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) fail<OutOfMemory>(call, "{}", cublasGetStatusString(status));
  fail<DeviceError>(call, "{} ({})", cublasGetStatusString(status), cublasGetStatusName(status));
}

void check(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) fail<OutOfMemory>(call, "cuSOLVER could not allocate its memory");
  fail<DeviceError>(call, "cuSOLVER returned the status {}", static_cast<int>(status));
}

bool is_being_captured(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  check(cudaStreamIsCapturing(stream, &capture), "cudaStreamIsCapturing");
  return capture != cudaStreamCaptureStatusNone;
}

void require_not_captured(const char* operation, cudaStream_t stream) {
  if (is_being_captured(stream)) {
    fail<DeviceError>(operation, "the stream is being captured; to make a graph of Cayley's calls, use record");
  }
}

}  // namespace cayley::detail::cuda
