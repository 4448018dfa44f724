// Views over memory that Cayley did not allocate.
#pragma once

#include <cayley/matrix.hpp>

namespace cayley {

/// Entry (i, j) of page k lies i·row + j·col + k·page entries after the first one.
using Strides = detail::Strides;

namespace detail {

/// An Element, const or not.
template <class T>
concept Viewable = Element<std::remove_const_t<T>>;

template <Viewable T>
using ViewOf = std::conditional_t<std::is_const_v<T>, ConstView<std::remove_const_t<T>>, View<std::remove_const_t<T>>>;

struct ForeignMemory {
  const void* data;
  Type type;
  Shape shape;
  Strides strides;
  Device device;
  bool is_writable;
  /// If it is given, it is called with `owner` once no work needs the memory. After an error it never is.
  void (*release)(void* owner) = nullptr;
  void* owner = nullptr;
};

template <Viewable T>
[[nodiscard]] ForeignMemory foreign_memory(T* data, const Shape& shape, const Strides& strides, Device device) {
  return {data, type_of<std::remove_const_t<T>>, shape, strides, device, !std::is_const_v<T>};
}

[[nodiscard]] Strides strides_of(const char* operation, const Shape& shape, Layout layout,
                                 std::optional<Index> leading_dimension);

[[nodiscard]] Window window_onto(const char* operation, const ForeignMemory& memory);

/// Keeps the window's memory where it is, even if its matrix is resized, released or destroyed.
[[nodiscard]] std::shared_ptr<const void> lend(const Window& window);

}  // namespace detail

/// A View, or for a pointer to const a ConstView, of memory on that device. Nothing is copied, and the memory must
/// last until the work on it has finished. Views of the same memory are as safe together as views of one matrix.
///
/// Throws DeviceError if the memory is not the device's, ImportError if the pointer is null or no multiple of
/// sizeof(T), and ShapeError if a stride is negative or the entries of a writable view would overlap.
template <detail::Viewable T>
[[nodiscard]] detail::ViewOf<T> view_of(T* data, const Shape& shape, const Strides& strides,
                                        Device device = current_device()) {
  return detail::ViewOf<T>(detail::window_onto("view_of", detail::foreign_memory(data, shape, strides, device)));
}

/// The same for entries that are laid out as for `copy_to`. Throws ShapeError if the leading dimension is too small.
template <detail::Viewable T>
[[nodiscard]] detail::ViewOf<T> view_of(T* data, const Shape& shape, Layout layout,
                                        std::optional<Index> leading_dimension = {}, Device device = current_device()) {
  return view_of(data, shape, detail::strides_of("view_of", shape, layout, leading_dimension), device);
}

}  // namespace cayley
