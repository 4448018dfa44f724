// Cayley's work, in order with a program's own CUDA work.
#pragma once

#include <cayley/device.hpp>

#include <memory>

struct CUstream_st;

namespace cayley {

namespace detail {
class StreamLoan;
}

/// The same type as cudaStream_t. Null is CUDA's legacy default stream.
using Stream = CUstream_st*;

/// While it exists, this thread's work on that GPU runs on the stream, in order with what else the thread queues there.
/// The stream first waits for Cayley's earlier work, and Cayley's later work waits for the stream; the host never does.
/// Scopes nest. One must end on the thread that began it, and before its stream does. On the CPU it does nothing.
///
/// Throws DeviceError if the stream is another GPU's or is being captured, and RecordingError inside `record`.
class StreamScope {
 public:
  [[nodiscard]] explicit StreamScope(Stream stream, Device device = current_device());
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope();

 private:
  std::unique_ptr<detail::StreamLoan> loan_;
};

/// A kernel that this thread launches on this stream is in order with its Cayley calls. It is that of the innermost
/// StreamScope, or else Cayley's own, or null on the CPU. Throws RecordingError inside `record`.
[[nodiscard]] Stream current_stream(Device device = current_device());

}  // namespace cayley
