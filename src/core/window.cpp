#include "core/window.hpp"

#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/exposed.hpp"

#include <algorithm>

namespace cayley::detail {
namespace {

struct Run {
  Index extent, stride;
};

std::array<Run, 3> runs_of(const Window& window) {
  return {{{window.shape.rows, window.strides.row},
           {window.shape.cols, window.strides.col},
           {window.shape.pages, window.strides.page}}};
}

Strides packed_strides(const Shape& shape) { return {1, std::max<Index>(shape.rows, 1), shape.rows * shape.cols}; }

/// How far the window reaches from its first entry, leaving out the dimensions whose stride `period` divides.
Index reach(const Window& window, Index period = 0) {
  Index distance = 0;
  for (const Run& run : runs_of(window)) {
    if (period == 0 || run.stride % period != 0) distance += (run.extent - 1) * run.stride;
  }
  return distance;
}

bool share_storage(const Window& a, const Window& b) {
  return a.storage == b.storage || (a.storage && b.storage && a.storage->overlaps(*b.storage));
}

/// The address of the first entry, as a number.
Index first_byte(const Window& window) {
  return (window.storage ? reinterpret_cast<Index>(window.storage->data()) : 0) + window.offset * size_of(window.type);
}

/// Whether their offsets differ modulo the period: blocks with other rows do, modulo the leading dimension.
bool are_apart_modulo(const Window& a, const Window& b, Index distance, Index period) {
  if (period <= 1) return false;
  const Index gap = (distance % period + period) % period;
  return gap > reach(a, period) && gap + reach(b, period) < period;
}

Window part(const Window& whole, Index row, Index col, Index page, const Shape& shape) {
  if (whole.storage) whole.storage->require_usable();
  const Index offset = count(shape) == 0 ? 0 : position_of(whole).at({row, col, page});
  return {whole.storage, whole.type, whole.offset + offset, shape, whole.strides};
}

}  // namespace

Window allocate(Backend& backend, Type type, const Shape& shape) {
  return {std::make_shared<Storage>(backend, count(shape) * size_of(type)), type, 0, shape, packed_strides(shape)};
}

Backend* backend_of(const Window& window) noexcept { return window.storage ? &window.storage->backend() : nullptr; }

Device device_of(const Window& window) {
  return window.storage ? window.storage->backend().device() : current_device();
}

void* address(const Window& window) {
  if (!window.storage) return nullptr;
  window.storage->require_usable();
  return static_cast<char*>(window.storage->data()) + window.offset * size_of(window.type);
}

void* export_pointer(const Window& window) {
  void* pointer = address(window);
  if (window.storage && !window.storage->is_exposed()) exposed::add(window.storage);
  return pointer;
}

Affine position_of(const Window& window) { return {0, {window.strides.row, window.strides.col, window.strides.page}}; }

Window block(const char* operation, const Window& whole, Index row, Index col, Index rows, Index cols) {
  require_block(operation, whole.shape, row, col, rows, cols);
  return part(whole, row, col, 0, {rows, cols, whole.shape.pages});
}

Window page_range(const char* operation, const Window& whole, Index first, Index count) {
  require_pages(operation, whole.shape, first, count);
  return part(whole, 0, 0, first, {whole.shape.rows, whole.shape.cols, count});
}

Window entry(const char* operation, const Window& whole, Index row, Index col, Index page) {
  require_entry(operation, whole.shape, row, col, page);
  return part(whole, row, col, page, {1, 1});
}

Window diagonal(const Window& whole) {
  Window result = part(whole, 0, 0, 0, {std::min(whole.shape.rows, whole.shape.cols), 1, whole.shape.pages});
  result.strides.row += whole.strides.col;
  return result;
}

Window transposed(Window window) {
  window.shape = transposed(window.shape);
  std::swap(window.strides.row, window.strides.col);
  return window;
}

std::optional<Window> try_reshape(Window window, const Shape& shape) {
  std::array<Index, 3> strides{};
  if (is_packed(window)) {
    window.strides = packed_strides(shape);
  } else {
    // Each new dimension is cut from the front of the evenly spaced run that the old dimensions form from here on.
    const std::array<Run, 3> old = runs_of(window);
    auto next = old.begin();
    Run run{1, 1};
    int d = 0;
    for (const Index extent : {shape.rows, shape.cols, shape.pages}) {
      for (; run.extent % extent != 0; ++next) {
        if (run.extent == 1) run.stride = next->stride;
        if (next->extent != 1 && next->stride != run.stride * run.extent) return std::nullopt;
        run.extent *= next->extent;
      }
      strides[d++] = run.stride;
      run = {run.extent / extent, run.stride * extent};
    }
    window.strides = {strides[0], strides[1], strides[2]};
  }
  window.shape = shape;
  return window;
}

bool is_packed(const Window& window) {
  if (count(window.shape) == 0) return true;
  Index expected = 1;
  for (const Run& run : runs_of(window)) {
    if (run.extent != 1 && run.stride != expected) return false;
    expected *= run.extent;
  }
  return true;
}

std::optional<Index> entries_between(const Window& from, const Window& to) {
  if (from.type != to.type) return std::nullopt;
  if (from.storage == to.storage) return to.offset - from.offset;
  return (first_byte(to) - first_byte(from)) / size_of(from.type);
}

bool is_same_place(const Window& a, const Window& b) {
  return share_storage(a, b) && entries_between(a, b) == 0 && a.shape == b.shape &&
         std::ranges::equal(runs_of(a), runs_of(b), [](Run p, Run q) { return p.extent == 1 || p.stride == q.stride; });
}

bool may_overlap(const Window& a, const Window& b) {
  if (!share_storage(a, b) || count(a.shape) == 0 || count(b.shape) == 0) return false;
  const auto end_byte = [](const Window& window) {
    return first_byte(window) + (reach(window) + 1) * size_of(window.type);
  };
  if (end_byte(a) <= first_byte(b) || end_byte(b) <= first_byte(a)) return false;
  const std::optional<Index> distance = entries_between(a, b);
  return !distance || std::ranges::none_of(
                          runs_of(a), [&](const Run& run) { return are_apart_modulo(a, b, *distance, run.stride); });
}

Watcher::Watcher(Window window) noexcept : window_(std::move(window)) {
  if (window_.storage) window_.storage->add_watchers(1);
}

Watcher::Watcher(const Watcher& other) noexcept : Watcher(other.window_) { detached_ = other.detached_; }

Watcher::Watcher(Watcher&& other) noexcept : window_(empty_window(other.window_.type)), detached_(true) { swap(other); }

void Watcher::swap(Watcher& other) noexcept {
  std::swap(window_, other.window_);
  std::swap(detached_, other.detached_);
}

Watcher::~Watcher() {
  if (window_.storage) window_.storage->add_watchers(-1);
}

}  // namespace cayley::detail
