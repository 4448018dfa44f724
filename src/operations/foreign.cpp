// Windows onto memory from outside, and the checks that it must pass.
#include <cayley/foreign.hpp>

#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/exposed.hpp"
#include "core/window.hpp"

#include <algorithm>

namespace cayley::detail {
namespace {

/// Gives memory back to its owner, who may reuse it at once, and so not while queued work still needs it.
class Borrowed {
 public:
  explicit Borrowed(Backend& backend) : backend_(backend) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    if (release_ == nullptr) return;
    backend_.wait_quietly();
    release_(owner_);
  }

  void take_over(const ForeignMemory& memory) noexcept {
    release_ = memory.release;
    owner_ = memory.owner;
  }

 private:
  Backend& backend_;
  void (*release_)(void*) = nullptr;
  void* owner_ = nullptr;
};

/// The entries from the first to the last of a matrix that is not empty.
Index checked_span(const char* operation, const ForeignMemory& memory) {
  const auto refuse = [&](const char* reason) {
    fail(operation, "a {} matrix cannot have the strides {} (rows), {} (columns) and {} (pages): {}", memory.shape,
         memory.strides.row, memory.strides.col, memory.strides.page, reason);
  };
  std::array<std::pair<Index, Index>, 3> runs{{{memory.strides.row, memory.shape.rows},
                                               {memory.strides.col, memory.shape.cols},
                                               {memory.strides.page, memory.shape.pages}}};
  std::ranges::sort(runs);
  Index span = 1;
  for (const auto& [stride, extent] : runs) {
    if (extent == 1) continue;
    if (stride < 0) refuse("one is negative");
    if (memory.is_writable && stride < span) refuse("entries may overlap, so it can only be viewed as const");
    if (stride > (most_entries - span) / (extent - 1)) refuse("its size overflows");
    span += stride * (extent - 1);
  }
  return span;
}

/// Along an extent of 1 a stride means nothing, and other libraries leave any number there.
Strides tidy_strides(const ForeignMemory& memory, Index span) {
  const auto& [rows, cols, pages] = memory.shape;
  const Strides& given = memory.strides;
  return {rows == 1 ? 1 : given.row, cols == 1 ? span : given.col, pages == 1 ? span : given.page};
}

void require_on_device(const char* operation, const Backend& backend, const ForeignMemory& memory, Index bytes) {
  if (const auto other = backend.foreign_place(memory.data)) {
    fail<DeviceError>(operation, "the pointer {} is to {}, but the view is to be on {}", memory.data, *other,
                      backend.name());
  }
  if (backend.foreign_place(static_cast<const char*>(memory.data) + bytes - 1)) {
    fail(operation, "the {} matrix takes {} bytes, but the memory at {} ends before that", memory.shape, bytes,
         memory.data);
  }
}

/// Over a matrix's own memory a window is one more view of that matrix.
Window in_own_storage(const char* operation, Window window, const void* data, Index bytes) {
  const Index before = static_cast<const char*>(data) - static_cast<const char*>(window.storage->data());
  if (before < 0 || std::cmp_greater(before + bytes, window.storage->bytes())) {
    fail(operation, "the {} matrix takes bytes {} to {} of a Cayley matrix that has only {}", window.shape, before,
         before + bytes, window.storage->bytes());
  }
  window.offset = before / size_of(window.type);
  return window;
}

Window needing_no_owner(Window window, const ForeignMemory& memory) {
  if (memory.release != nullptr) memory.release(memory.owner);
  return window;
}

}  // namespace

Strides strides_of(const char* operation, const Shape& shape, Layout layout, std::optional<Index> leading_dimension) {
  const Index pitch = checked_pitch(operation, shape, layout, leading_dimension);
  return layout == Layout::col_major ? Strides{1, pitch, pitch * shape.cols} : Strides{pitch, 1, pitch * shape.rows};
}

Window window_onto(const char* operation, const ForeignMemory& memory) {
  require_valid(operation, memory.shape);
  Backend& backend = backend_of(memory.device);
  if (count(memory.shape) == 0) return needing_no_owner(allocate(backend, memory.type, memory.shape), memory);

  const Index span = checked_span(operation, memory);
  const Index size = size_of(memory.type);
  const Index bytes = span * size;
  if (memory.data == nullptr) fail<ImportError>(operation, "the pointer to a {} matrix is null", memory.shape);
  if (reinterpret_cast<std::uintptr_t>(memory.data) % size != 0) {
    fail<ImportError>(operation, "the pointer {} is not aligned to the {} bytes of an entry", memory.data, size);
  }

  Window window{exposed::find_own(memory.data, bytes), memory.type, 0, memory.shape, tidy_strides(memory, span)};
  if (backend_of(window) == &backend) {
    return needing_no_owner(in_own_storage(operation, window, memory.data, bytes), memory);
  }

  require_on_device(operation, backend, memory, bytes);
  const auto borrowed = std::make_shared<Borrowed>(backend);
  window.storage = std::make_shared<Storage>(backend, const_cast<void*>(memory.data), bytes, borrowed);
  exposed::add(window.storage);
  borrowed->take_over(memory);
  return window;
}

std::shared_ptr<const void> lend(const Window& window) {
  return export_pointer(window) != nullptr ? window.storage->lend() : nullptr;
}

}  // namespace cayley::detail
