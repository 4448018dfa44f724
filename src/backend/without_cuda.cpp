// Stands where the CUDA back end would, in a build without the toolkit.
#include <cayley/errors.hpp>

#include "backend/backend.hpp"
#include "backend/trace.hpp"

namespace cayley::detail {

int count_cuda_devices() { return 0; }

std::unique_ptr<Backend> make_cuda_backend(int index) {
  throw DeviceError("cuda:" + std::to_string(index) + " is not available: Cayley was built without CUDA");
}

bool is_profiled() noexcept { return false; }
bool begin_range(const char* /*name*/) noexcept { return false; }
void end_range() noexcept {}

}  // namespace cayley::detail
