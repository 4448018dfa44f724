// The geometry of windows.
#pragma once

#include "core/storage.hpp"

namespace cayley::detail {

/// 0×0, with no storage.
[[nodiscard]] inline Window empty_window(Type type) noexcept { return {nullptr, type, 0, {}, {}}; }
/// New, uninitialised and packed.
[[nodiscard]] Window allocate(Backend& backend, Type type, const Shape& shape);

/// Null for a window without storage.
[[nodiscard]] Backend* backend_of(const Window& window) noexcept;
/// The address of the first entry. Throws if the storage may not be used.
[[nodiscard]] void* address(const Window& window);
[[nodiscard]] Affine position_of(const Window& window);
/// The window at that address, with one page standing for every page.
[[nodiscard]] inline StridedPages strided(void* data, const Window& window) {
  return {data, window.strides.row, window.strides.col, window.shape.pages == 1 ? 0 : window.strides.page};
}

[[nodiscard]] Window transposed(Window window);
/// The same entries in the same column-major order, if strides can express that.
[[nodiscard]] std::optional<Window> try_reshape(Window window, const Shape& shape);

/// Whether the entries lie end to end in column-major order.
[[nodiscard]] bool is_packed(const Window& window);
/// How far the first entry of `to` lies behind that of `from`. Empty if they differ in type.
[[nodiscard]] std::optional<Index> entries_between(const Window& from, const Window& to);
/// Whether the two put each entry at the same address.
[[nodiscard]] bool is_same_place(const Window& a, const Window& b);
/// False only if the two have no entry in common.
[[nodiscard]] bool may_overlap(const Window& a, const Window& b);

}  // namespace cayley::detail
