// Writing a matrix as text.
#pragma once

#include "files/slabs.hpp"
#include "support/atomic_file.hpp"
#include "support/text.hpp"

#include <cayley/errors.hpp>

namespace cayley::files {

/// Writes the header, then what `append(text, value)` adds for each entry in the layout's order.
template <Element T, class Append>
void write_text(const std::string& path, std::string_view header, const ConstView<T>& a, Layout layout, Append append) {
  if (a.pages() != 1) {
    throw FileError(formatted(
        "save: {}: the format holds one page, but the matrix has {}; use .npy, page or from_pages", path, a.pages()));
  }
  detail::AtomicFile file(path);
  file.write(header);
  std::string text;
  for_each_slab(a, layout, [&](const ConstView<T>& slab, std::span<T> values) {
    slab.copy_to(values, layout);
    text.clear();
    for (const T& value : values) append(text, value);
    file.write(text);
  });
  file.commit();
}

}  // namespace cayley::files
