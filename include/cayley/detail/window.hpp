// The untyped core under Matrix, View and Scalar.
#pragma once

#include <cayley/detail/function.hpp>
#include <cayley/device.hpp>
#include <cayley/types.hpp>

#include <memory>
#include <optional>

namespace cayley::detail {

class ArenaState;
class Backend;
class Storage;
struct Node;

/// A formula: an immutable graph of operations whose leaves are windows and numbers.
using NodePtr = std::shared_ptr<const Node>;

template <Storable T>
inline constexpr Type type_of = std::same_as<T, float>                  ? Type::float32
                                : std::same_as<T, double>               ? Type::float64
                                : std::same_as<T, std::complex<float>>  ? Type::complex64
                                : std::same_as<T, std::complex<double>> ? Type::complex128
                                : std::same_as<T, Index>                ? Type::int64
                                                                        : Type::boolean;

/// The distance, in entries, between neighbours along each dimension.
struct Strides {
  Index row = 1;
  Index col = 1;
  Index page = 0;

  friend constexpr bool operator==(const Strides&, const Strides&) = default;
};

/// Entries of a storage, which it keeps alive. Only the window of a default-constructed matrix has no storage.
struct Window {
  std::shared_ptr<Storage> storage;
  Type type = Type::float64;
  Index offset = 0;
  Shape shape;
  Strides strides;
};

// Parts of a window. They throw ShapeError for a part that is out of range.
[[nodiscard]] Window block(const char* operation, const Window& whole, Index row, Index col, Index rows, Index cols);
[[nodiscard]] Window page_range(const char* operation, const Window& whole, Index first, Index count);
[[nodiscard]] Window entry(const char* operation, const Window& whole, Index row, Index col, Index page);
[[nodiscard]] Window diagonal(const Window& whole);

[[nodiscard]] Device device_of(const Window& window);

/// The window's address. From now on, assigning the same shape to its matrix keeps that address.
[[nodiscard]] void* export_pointer(const Window& window);

/// Computes a formula into the window, which keeps its shape.
void write(const char* operation, const Window& destination, const NodePtr& source);
void swap_contents(const Window& a, const Window& b);

/// How a matrix's entries lie in a span of host memory.
struct HostLayout {
  std::size_t size = 0;
  Layout layout = Layout::col_major;
  std::optional<Index> leading_dimension;
};

[[nodiscard]] Window from_host(const char* operation, Type type, const Shape& shape, const void* values,
                               const HostLayout& layout, Device device);
void copy_from_host(const Window& destination, const void* values, const HostLayout& layout);
void copy_to_host(const char* operation, const NodePtr& source, void* values, const HostLayout& layout);
[[nodiscard]] Window copy_to_device(const NodePtr& source, Device device);

/// A window that tells its storage that someone relies on its address.
class Watcher {
 public:
  explicit Watcher(Window window) noexcept;
  Watcher(const Watcher& other) noexcept;
  /// Leaves `other` detached: 0×0, and watching nothing.
  Watcher(Watcher&& other) noexcept;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  [[nodiscard]] const Window& window() const noexcept { return window_; }
  [[nodiscard]] bool is_detached() const noexcept { return detached_; }
  void swap(Watcher& other) noexcept;

 private:
  Window window_;
  bool detached_ = false;
};

/// The one holder of a whole storage, with value semantics. It stays in the arena and the recording in which it
/// was constructed, whatever is assigned to it.
class Owner {
 public:
  explicit Owner(Type type) noexcept;
  /// Takes a window over a storage that nothing else owns.
  explicit Owner(Window fresh);
  explicit Owner(const NodePtr& source);
  Owner(const Owner& other);
  Owner(Owner&& other) noexcept;
  Owner& operator=(const Owner& other);
  Owner& operator=(Owner&& other);  // NOLINT(performance-noexcept-move-constructor): copies to keep an address
  ~Owner();

  void assign(const NodePtr& source);
  void swap(Owner& other);

  [[nodiscard]] const Window& window() const noexcept { return window_; }

 private:
  [[nodiscard]] bool is_outside_recording() const noexcept;
  [[nodiscard]] bool can_hold(const Shape& shape, const Backend* backend) const;
  void take(Window&& source);

  Window window_;
  std::shared_ptr<ArenaState> arena_;
  std::uint64_t recording_ = 0;
};

}  // namespace cayley::detail
