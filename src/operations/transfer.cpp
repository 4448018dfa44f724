// Between the host and a device. Only packed bytes cross: any gathering, and all but tiny transposes, are done on the
// device.
#include "operations/transfer.hpp"

#include <cayley/reductions.hpp>

#include "backend/trace.hpp"
#include "backend/types.hpp"
#include "core/devices.hpp"
#include "core/recording.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"

#include <array>
#include <cstring>

namespace cayley::detail {
namespace {

/// The shape whose column-major order is the host's order.
Shape in_host_order(const Shape& shape, Layout layout) {
  return layout == Layout::row_major ? transposed(shape) : shape;
}
Window in_host_order(const Window& window, Layout layout) {
  return layout == Layout::row_major ? transposed(window) : window;
}

HostLines checked_lines(const char* operation, Type type, const Shape& shape, const HostLayout& host) {
  const Index pitch = checked_pitch(operation, shape, host.layout, host.leading_dimension);
  const Shape ordered = in_host_order(shape, host.layout);
  const Index length = ordered.rows;
  const Index lines = ordered.cols * ordered.pages;
  const Index needed = count(shape) == 0 ? 0 : (lines - 1) * pitch + length;
  if (host.leading_dimension ? std::cmp_less(host.size, needed) : std::cmp_not_equal(host.size, needed)) {
    fail(operation, "the span has {} entries, but a {} matrix needs {}", host.size, shape, needed);
  }
  return {lines, length * size_of(type), pitch * size_of(type)};
}

/// On the CPU, a span may be the very memory that a window shows.
bool overlaps(const Window& window, const void* host, const HostLines& lines) {
  return window.storage->overlaps(host, (lines.count - 1) * lines.pitch + lines.length);
}

Window materialize_packed(const NodePtr& node) {
  const Window window = materialize(node);
  return is_packed(window) ? window : evaluate(node);
}

/// Up to this size the host transposes sooner than a kernel starts.
using TinyBuffer = std::array<std::byte, 4096>;

bool is_tiny_row_major(Layout layout, const HostLines& lines) {
  return layout == Layout::row_major && lines.pitch == lines.length && lines.bytes() <= Index{sizeof(TinyBuffer)};
}

/// Transposes each packed page of that shape.
void transpose_on_host(Type type, const Shape& shape, const void* from, void* to) {
  const auto [rows, cols, pages] = shape;
  const Index size = size_of(type);
  const auto* entry = static_cast<const std::byte*>(from);
  for (Index page = 0; page < pages; ++page) {
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i, entry += size) {
        std::memcpy(static_cast<std::byte*>(to) + ((page * rows + i) * cols + j) * size, entry, size);
      }
    }
  }
}

void upload(const Window& destination, const void* values, Layout layout, const HostLines& lines) {
  const Trace trace("upload");
  if (count(destination.shape) == 0) return;
  if (is_tiny_row_major(layout, lines)) {
    TinyBuffer columns;
    transpose_on_host(destination.type, transposed(destination.shape), values, columns.data());
    return upload(destination, columns.data(), Layout::col_major, lines);
  }
  Backend& backend = destination.storage->backend();
  const Window ordered = in_host_order(destination, layout);
  // While recording, the values are frozen now in a buffer of their own, and each replay copies from there.
  const bool is_direct = is_packed(ordered) && current_recording() == nullptr && !overlaps(ordered, values, lines);
  const Window packed = is_direct ? ordered : allocate(backend, ordered.type, ordered.shape);
  backend.upload(address(packed), values, lines);
  packed.storage->mark_written();
  if (!is_direct) write("copy_from", ordered, leaf(packed));
}

}  // namespace

Window from_host(const char* operation, Type type, const Shape& shape, const void* values, const HostLayout& layout,
                 Device device) {
  const HostLines lines = checked_lines(operation, type, shape, layout);
  Window result = allocate(backend_of(device), type, shape);
  upload(result, values, layout.layout, lines);
  return result;
}

void copy_from_host(const Window& destination, const void* values, const HostLayout& layout) {
  upload(destination, values, layout.layout, checked_lines("copy_from", destination.type, destination.shape, layout));
}

void copy_to_host(const char* operation, const NodePtr& source, void* values, const HostLayout& layout) {
  const Trace trace("download");
  require_not_recording(operation);
  const HostLines lines = checked_lines(operation, source->type, source->shape, layout);
  if (count(source->shape) == 0) return;
  if (is_tiny_row_major(layout.layout, lines)) {
    TinyBuffer columns;
    const Window packed = materialize_packed(source);
    packed.storage->backend().download(columns.data(), lines, address(packed));
    return transpose_on_host(source->type, source->shape, columns.data(), values);
  }
  Window packed = materialize_packed(layout.layout == Layout::row_major ? transpose(source) : source);
  if (overlaps(packed, values, lines)) packed = evaluate(leaf(packed));
  packed.storage->backend().download(values, lines, address(packed));
}

Window copy_to_device(const NodePtr& source, Device device) {
  Backend& target = backend_of(device);
  if (source->backend == nullptr || source->backend == &target) return evaluate(source, target);
  const HostLayout packed{static_cast<std::size_t>(count(source->shape)), Layout::col_major, {}};
  if (source->backend->device().is_gpu()) {
    const Window on_host = allocate(backend_of(Device::cpu()), source->type, source->shape);
    copy_to_host("to", source, address(on_host), packed);
    return device.is_gpu() ? copy_to_device(leaf(on_host), device) : on_host;
  }
  require_not_recording("to");
  const Window on_host = materialize_packed(source);
  return from_host("to", source->type, source->shape, address(on_host), packed, device);
}

double largest_of_pages(const char* operation, const Window& numbers) {
  const bool is_one = numbers.shape.pages == 1;
  return download_real(operation,
                       is_one ? numbers : reduce(operation, Reduction::max, leaf(numbers), Axis::across_pages))[0];
}

std::vector<double> download_real(const char* operation, const Window& window) {
  if (window.type == Type::float64) return download<double>(operation, window);
  const std::vector<float> values = download<float>(operation, window);
  return {values.begin(), values.end()};
}

}  // namespace cayley::detail
