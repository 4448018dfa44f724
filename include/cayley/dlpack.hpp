// Matrices to and from PyTorch, CuPy, JAX, NumPy and others, without a copy. This is the only header that needs DLPack.
// `Managed` is DLManagedTensor or, from DLPack 1.0 on, DLManagedTensorVersioned.
#pragma once

#include <cayley/cayley.hpp>

#include <dlpack/dlpack.h>

#include <array>
#include <string>

namespace cayley {

namespace detail::dlpack {

#ifdef DLPACK_FLAG_BITMASK_READ_ONLY
template <class Managed>
concept Versioned = std::same_as<Managed, DLManagedTensorVersioned>;

inline void stamp(DLManagedTensorVersioned& tensor, bool is_writable) {
  tensor.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  tensor.flags = is_writable ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
}

inline void require_usable(const DLManagedTensorVersioned& tensor, bool is_writable) {
  if (tensor.version.major != DLPACK_MAJOR_VERSION) {
    throw ImportError("from_dlpack: the tensor is of DLPack " + std::to_string(tensor.version.major) +
                      ", but this program was built for DLPack " + std::to_string(DLPACK_MAJOR_VERSION));
  }
  if (is_writable && (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    throw ImportError("from_dlpack: the tensor is read-only, so take it with from_dlpack<const T>");
  }
}
#else
template <class Managed>
concept Versioned = false;
#endif

inline void stamp(DLManagedTensor& /*tensor*/, bool /*is_writable*/) {}
inline void require_usable(const DLManagedTensor& /*tensor*/, bool /*is_writable*/) {}

template <class Managed>
concept ManagedTensor = std::same_as<Managed, DLManagedTensor> || Versioned<Managed>;

template <Element T>
inline constexpr DLDataType data_type{ComplexElement<T> ? kDLComplex : kDLFloat, 8 * sizeof(T), 1};

/// Such as float32, and different for any two types.
inline std::string name_of(const DLDataType& type) {
  constexpr std::array kinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string kind = type.code < kinds.size() ? kinds[type.code] : "type" + std::to_string(type.code) + "_";
  return kind + std::to_string(type.bits) + (type.lanes == 1 ? "" : "x" + std::to_string(type.lanes));
}

inline Device device_of(const DLDevice& device) {
  if (device.device_type == kDLCPU || device.device_type == kDLCUDAHost) return Device::cpu();
  if (device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged) return Device::cuda(device.device_id);
  throw DeviceError("from_dlpack: the tensor's device type is " + std::to_string(device.device_type) +
                    ", which is neither the CPU nor CUDA");
}

template <Viewable T>
ForeignMemory memory_of(const DLTensor& tensor) {
  const std::string wanted = name_of(data_type<std::remove_const_t<T>>);
  if (name_of(tensor.dtype) != wanted) {
    throw ImportError("from_dlpack: the tensor holds " + name_of(tensor.dtype) + ", but " + wanted + " was asked for");
  }
  if (tensor.ndim < 0 || tensor.ndim > 3) {
    throw ShapeError("from_dlpack: the tensor has " + std::to_string(tensor.ndim) + " dimensions, but 3 is the most");
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) throw ImportError("from_dlpack: the tensor's shape is null");

  // Pages, rows and columns, of which a vector has only the rows.
  const auto spread = [&](const std::int64_t* given) {
    std::array<Index, 3> all{1, 1, 1};
    for (int d = 0; d < tensor.ndim; ++d) all[tensor.ndim == 3 ? d : d + 1] = given[d];
    return all;
  };
  const auto [pages, rows, cols] = spread(tensor.shape);
  const Shape shape{rows, cols, pages};
  Strides strides = strides_of("from_dlpack", shape, Layout::row_major, {});
  if (tensor.strides != nullptr) {
    const auto [page, row, col] = spread(tensor.strides);
    strides = {row, col, page};
  }
  void* data = tensor.data != nullptr ? static_cast<char*>(tensor.data) + tensor.byte_offset : nullptr;
  return foreign_memory(static_cast<T*>(data), shape, strides, device_of(tensor.device));
}

/// A tensor, with all that it points to.
template <class Managed>
struct Export {
  Managed tensor{};  // NOLINT(bugprone-invalid-enum-default-initialization): `share` fills it
  std::array<std::int64_t, 3> shape{};
  std::array<std::int64_t, 3> strides{};
  std::shared_ptr<const void> memory;
};

template <class Managed>
Managed* share(const Window& window, DLDataType type, int dimensions, bool is_writable, Stream consumer) {
  const auto [rows, cols, pages] = window.shape;
  if (dimensions < 1 || dimensions > 3) {
    throw ShapeError("to_dlpack: " + std::to_string(dimensions) + " dimensions were asked for, but 1 to 3 can be had");
  }
  if (dimensions < 3) require_one_page("to_dlpack", window.shape);
  if (dimensions == 1 && rows != 1 && cols != 1) {
    throw ShapeError("to_dlpack: the matrix is " + std::to_string(rows) + "x" + std::to_string(cols) +
                     ", but one dimension needs a column or a row");
  }
  const Device device = detail::device_of(window);
  const StreamScope in_order(consumer, device);

  auto exported = std::make_unique<Export<Managed>>();
  exported->shape = {pages, rows, cols};
  exported->strides = {window.strides.page, window.strides.row, window.strides.col};
  exported->memory = lend(window);
  const int first = dimensions == 1 && cols == 1 ? 1 : 3 - dimensions;
  Managed& tensor = exported->tensor;
  tensor.dl_tensor = {export_pointer(window),
                      {device.is_gpu() ? kDLCUDA : kDLCPU, device.index()},
                      dimensions,
                      type,
                      &exported->shape[first],
                      &exported->strides[first],
                      0};
  stamp(tensor, is_writable);
  tensor.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->manager_ctx); };
  tensor.manager_ctx = exported.release();
  return &tensor;
}

}  // namespace detail::dlpack

/// A View of the tensor, or with a const T a ConstView. Its dimensions are (rows), (rows, cols) or (pages, rows, cols),
/// with any strides that `view_of` takes. Cayley's work waits for what is on the producer's stream; the host does not.
///
/// It takes the tensor over, and calls its deleter once no view, expression, graph or queued work needs it. If it
/// throws, the tensor is still the caller's. It throws as `view_of` and StreamScope do, and ImportError for another
/// type than T, or a read-only tensor unless T is const.
template <detail::Viewable T, detail::dlpack::ManagedTensor Managed>
[[nodiscard]] detail::ViewOf<T> from_dlpack(Managed* tensor, Stream producer = nullptr) {
  if (tensor == nullptr) throw ImportError("from_dlpack: the tensor is null");
  detail::dlpack::require_usable(*tensor, !std::is_const_v<T>);
  detail::ForeignMemory memory = detail::dlpack::memory_of<T>(tensor->dl_tensor);
  memory.owner = tensor;
  if (tensor->deleter != nullptr) {
    memory.release = [](void* owner) { static_cast<Managed*>(owner)->deleter(static_cast<Managed*>(owner)); };
  }
  if (tensor->dl_tensor.device.device_type == kDLCUDAHost) {
    const StreamScope copies_into_it(producer);
    synchronize();
  }
  const StreamScope in_order(producer, memory.device);
  return detail::ViewOf<T>(detail::window_onto("from_dlpack", memory));
}

/// A tensor over the matrix or view, or over the values of an expression. It has 2 dimensions for one page and
/// otherwise 3, unless `dimensions` says. The consumer's stream waits for Cayley's work; the host does not.
///
/// The memory stays until the tensor's deleter is called, whatever becomes of the matrix. A const matrix or a
/// ConstView gives a read-only tensor, which must be versioned. Throws ShapeError, or as StreamScope does.
template <detail::dlpack::ManagedTensor Managed = DLManagedTensor, class Source, class A = std::remove_cvref_t<Source>>
  requires MatrixOperand<A>
[[nodiscard]] Managed* to_dlpack(Source&& a, Stream consumer = nullptr, std::optional<int> dimensions = {}) {
  using T = typename A::value_type;
  if constexpr (std::same_as<A, Expr<T>>) {
    return to_dlpack<Managed>(eval(a), consumer, dimensions);
  } else {
    constexpr bool is_writable = std::same_as<decltype(a.data()), T*>;
    static_assert(is_writable || detail::dlpack::Versioned<Managed>,
                  "only a DLManagedTensorVersioned can be read-only: ask for one, or pass a copy with eval(a)");
    return detail::dlpack::share<Managed>(a.window(), detail::dlpack::data_type<T>,
                                          dimensions.value_or(a.pages() == 1 ? 2 : 3), is_writable, consumer);
  }
}

}  // namespace cayley
