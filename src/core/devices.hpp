// From a Device to the back end that serves it.
#pragma once

#include "backend/backend.hpp"

namespace cayley::detail {

/// Starts the device on first use. Throws DeviceError if it is unusable.
[[nodiscard]] Backend& backend_of(Device device);
[[nodiscard]] Backend& current_backend();

/// The one of the two that is not null. Throws DeviceError if they are different devices.
[[nodiscard]] Backend* common_backend(const char* operation, Backend* a, Backend* b);

}  // namespace cayley::detail
