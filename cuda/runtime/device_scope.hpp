// The state of a thread under which Cayley calls CUDA.
#pragma once

#include "runtime/status.hpp"

#include <cuda.h>

namespace cayley::detail::cuda {

/// Makes a GPU current for this thread, and then gives the program its own choice back. Meanwhile the thread may wait
/// and allocate although another one captures a graph.
class DeviceScope {
 public:
  explicit DeviceScope(int index);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  bool has_pushed_ = false;
  CUstreamCaptureMode capture_mode_ = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;  ///< Exchanged with the thread's.
};

/// Runs the body in such a scope, for a destructor. A failure of the device comes up again in the next call.
template <class Body>
void quietly_on(int gpu, const Body& body) noexcept {
  try {
    const DeviceScope scope(gpu);
    body();
  } catch (...) {  // NOLINT(bugprone-empty-catch): see above
  }
}

}  // namespace cayley::detail::cuda
