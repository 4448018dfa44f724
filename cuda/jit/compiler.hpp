// NVRTC, which needs no GPU.
#pragma once

#include <string>

namespace cayley::detail::cuda {

/// Machine code for that architecture, such as 90, or PTX for one that NVRTC does not know yet. Throws DeviceError,
/// with the compiler's log, if that fails.
[[nodiscard]] std::string compile(const std::string& source, int architecture);

/// The source and everything else that decides what `compile` returns.
[[nodiscard]] std::string compilation_key(const std::string& source, int architecture);

}  // namespace cayley::detail::cuda
