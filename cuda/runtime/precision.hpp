// NVIDIA_TF32_OVERRIDE can make cuBLAS round floats to 10 bits, for which none of Cayley's checks allows.
#pragma once

#include <cayley/errors.hpp>

#include "backend/types.hpp"

#include <cstdlib>
#include <string_view>

namespace cayley::detail::cuda {

[[nodiscard]] inline bool is_tf32_forced() {
  static const bool is_forced = [] {
    const char* setting = std::getenv("NVIDIA_TF32_OVERRIDE");
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
  }();
  return is_forced;
}

/// For a library that calls cuBLAS through a handle of its own, whose math mode is out of reach.
inline void require_full_precision(const char* library, Type type) {
  if (real_type(type) == Type::float32 && is_tf32_forced()) {
    throw DeviceError(std::string("NVIDIA_TF32_OVERRIDE would make ") + library +
                      " round floats to 10 bits; unset it, or compute in double");
  }
}

}  // namespace cayley::detail::cuda
