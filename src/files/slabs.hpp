// Moving a matrix between a file and a device in parts, so that the host never holds a second copy of all of it.
#pragma once

#include <cayley/matrix.hpp>

#include <algorithm>
#include <vector>

namespace cayley::files {

/// Small enough to stay in the cache, and large enough to hide the cost of a call to the device.
inline constexpr Index slab_entries = Index{1} << 18;

/// A new matrix on the current device, for a reader to fill.
[[nodiscard]] detail::Window allocate_to_fill(detail::Type type, const Shape& shape);

template <Element T>
[[nodiscard]] Matrix<T> uninitialized(const Shape& shape) {
  return Matrix<T>(allocate_to_fill(detail::type_of<T>, shape));
}

/// Calls `use(slab, buffer)` with views that cover `a` in the layout's order, each with a host buffer of its size.
template <class AnyView, class Use>
void for_each_slab(const AnyView& a, Layout layout, const Use& use) {
  if (a.size() == 0) return;
  std::vector<typename AnyView::value_type> buffer;
  const auto visit = [&](const AnyView& slab) {
    buffer.resize(static_cast<std::size_t>(slab.size()));
    use(slab, std::span(buffer));
  };

  const bool by_rows = layout == Layout::row_major;
  const Index lines = by_rows ? a.rows() : a.cols();
  // Several lines, however long, so that transposing them fills whole cache lines.
  const Index step = std::max<Index>(16, slab_entries / (by_rows ? a.cols() : a.rows()));
  const Index page_step = std::max<Index>(1, slab_entries / (a.rows() * a.cols()));
  for (Index page = 0; page < a.pages(); page += page_step) {
    const AnyView pages = a.page_range(page, std::min(page_step, a.pages() - page));
    for (Index line = 0; line < lines; line += step) {
      const Index count = std::min(step, lines - line);
      visit(by_rows ? pages.block(line, 0, count, a.cols()) : pages.block(0, line, a.rows(), count));
    }
  }
}

}  // namespace cayley::files
