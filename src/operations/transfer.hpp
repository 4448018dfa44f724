// Reading small results on the host. The general transfers are declared in <cayley/detail/window.hpp>.
#pragma once

#include "core/checks.hpp"

#include <vector>

namespace cayley::detail {

/// The entries in column-major order, as a T of the size of the window's type. Waits.
template <class T>
[[nodiscard]] std::vector<T> download(const char* operation, const Window& window) {
  std::vector<T> values(count(window.shape));
  copy_to_host(operation, leaf(window), values.data(), {values.size(), Layout::col_major, {}});
  return values;
}

/// The entries of a real window, as doubles. Waits.
[[nodiscard]] std::vector<double> download_real(const char* operation, const Window& window);

/// The largest of a real number for each page, or NaN if one is. Waits.
[[nodiscard]] double largest_of_pages(const char* operation, const Window& numbers);

}  // namespace cayley::detail
