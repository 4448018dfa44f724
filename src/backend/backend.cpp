#include "backend/backend.hpp"

#include "support/text.hpp"

#include <cayley/errors.hpp>

#include <algorithm>
#include <cstring>

namespace cayley::detail {
namespace {

/// Calls `copy(offset in the host memory, offset from begin, bytes)` for each unbroken run.
template <class Copy>
void for_each_run(const HostLines& lines, Index begin, Index end, const Copy& copy) {
  if (lines.pitch == lines.length) return copy(begin, 0, end - begin);
  for (Index at = begin; at < end;) {
    const Index within = at % lines.length;
    const Index bytes = std::min(lines.length - within, end - at);
    copy(at / lines.length * lines.pitch + within, at - begin, bytes);
    at += bytes;
  }
}

}  // namespace

void pack(const HostLines& lines, const void* host, Index begin, Index end, void* packed) {
  for_each_run(lines, begin, end, [&](Index from, Index to, Index bytes) {
    std::memcpy(static_cast<char*>(packed) + to, static_cast<const char*>(host) + from, bytes);
  });
}

void unpack(const HostLines& lines, void* host, Index begin, Index end, const void* packed) {
  for_each_run(lines, begin, end, [&](Index to, Index from, Index bytes) {
    std::memcpy(static_cast<char*>(host) + to, static_cast<const char*>(packed) + from, bytes);
  });
}

void* Backend::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const auto veto = veto_.load(std::memory_order_relaxed);
  void* pointer = veto != nullptr && veto() ? nullptr : take_from_pool(bytes);
  if (pointer == nullptr) {
    throw OutOfMemory(
        formatted("cannot allocate {} bytes on {}, where {} bytes are in use", bytes, name(), in_use_.load()));
  }
  ++allocations_;
  const std::size_t now = in_use_ += bytes;
  std::size_t peak = peak_;
  while (peak < now && !peak_.compare_exchange_weak(peak, now)) {
  }
  return pointer;
}

void Backend::deallocate(void* pointer, std::size_t bytes) noexcept {
  return_to_pool(pointer, bytes);
  in_use_ -= bytes;
}

MemoryStats Backend::memory_stats() const {
  const std::size_t in_use = in_use_;
  return {in_use, peak_, reserved_by_pool(in_use), allocations_};
}

void Backend::trim_memory() {
  trim_pool();
  peak_ = in_use_.load();
}

}  // namespace cayley::detail
