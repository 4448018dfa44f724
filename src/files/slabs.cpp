#include "files/slabs.hpp"

#include "backend/types.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"

#include <sys/mman.h>

#include <memory>

namespace cayley::files {

detail::Window allocate_to_fill(detail::Type type, const Shape& shape) {
  detail::Window window = detail::allocate(detail::current_backend(), type, shape);
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  auto bytes =
      static_cast<std::size_t>(shape.rows * shape.cols * shape.pages) * static_cast<std::size_t>(detail::size_of(type));
  if (!current_device().is_gpu() && bytes >= 2 * huge_page) {
    // Faulting in small pages takes longer than reading the file. The kernel is free to ignore the advice.
    void* start = detail::address(window);
    std::align(huge_page, huge_page, start, bytes);
    ::madvise(start, bytes, MADV_HUGEPAGE);
  }
  return window;
}

}  // namespace cayley::files
