// A scope pushes the GPU's context through the driver. Going back with cudaSetDevice would start the GPU that was
// current, which by default is the first, and take hundreds of megabytes there even if nothing else uses it.
#include "runtime/device_scope.hpp"

#include "backend/backend.hpp"

#include <atomic>
#include <vector>

namespace cayley::detail::cuda {
namespace {

/// The library must load without the driver's, so it asks the runtime for those functions.
template <class Function>
Function* find(const char* name) {
  constexpr unsigned version_of_signature = 12000;
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, version_of_signature, cudaEnableDefault), name);
  if (address == nullptr) check(cudaErrorSymbolNotFound, name);
  return reinterpret_cast<Function*>(address);
}

struct Driver {
  decltype(cuDeviceGet)* get_device = find<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(cuDevicePrimaryCtxRetain)* retain = find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(cuCtxGetCurrent)* get_current = find<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxPushCurrent)* push = find<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
  decltype(cuCtxPopCurrent)* pop = find<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
  decltype(cuThreadExchangeStreamCaptureMode)* exchange_capture_mode =
      find<decltype(cuThreadExchangeStreamCaptureMode)>("cuThreadExchangeStreamCaptureMode");
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

/// The runtime numbers its errors as the driver does.
void check_driver(CUresult status, const char* call) { check(static_cast<cudaError_t>(status), call); }

/// The context that the runtime uses. It is never released, as no back end is.
CUcontext primary_context(int index) {
  static auto& contexts = *new std::vector<std::atomic<CUcontext>>(count_cuda_devices());
  CUcontext context = contexts[index];
  if (context == nullptr) {
    CUdevice device = 0;
    check_driver(driver().get_device(&device, index), "cuDeviceGet");
    check_driver(driver().retain(&context, device), "cuDevicePrimaryCtxRetain");
    contexts[index] = context;
  }
  return context;
}

}  // namespace

DeviceScope::DeviceScope(int index) {
  // At exit this fails once the runtime is gone, which may have unloaded the driver too.
  int ignored = 0;
  check(cudaGetDevice(&ignored), "cudaGetDevice");

  CUcontext wanted = primary_context(index);
  CUcontext current = nullptr;
  check_driver(driver().get_current(&current), "cuCtxGetCurrent");
  has_pushed_ = current != wanted;
  if (has_pushed_) check_driver(driver().push(wanted), "cuCtxPushCurrent");
  (void)driver().exchange_capture_mode(&capture_mode_);  // It fails only for a mode that does not exist.
}

DeviceScope::~DeviceScope() {
  (void)driver().exchange_capture_mode(&capture_mode_);
  CUcontext popped = nullptr;
  if (has_pushed_) (void)driver().pop(&popped);
}

}  // namespace cayley::detail::cuda
