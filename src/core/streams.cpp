#include <cayley/stream.hpp>

#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/recording.hpp"

namespace cayley {
namespace {

detail::Backend& backend_outside_recording(const char* operation, Device device) {
  if (detail::current_recording() != nullptr) {
    detail::fail<RecordingError>(operation,
                                 "a replay cannot repeat work on a stream; do that around the graph's run instead");
  }
  return detail::backend_of(device);
}

}  // namespace

StreamScope::StreamScope(Stream stream, Device device)
    : loan_(backend_outside_recording("StreamScope", device).borrow(stream)) {}

StreamScope::~StreamScope() = default;

Stream current_stream(Device device) { return backend_outside_recording("current_stream", device).current_stream(); }

}  // namespace cayley
