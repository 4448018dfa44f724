#include "core/arena_state.hpp"

#include <cayley/errors.hpp>

#include "core/storage.hpp"
#include "support/text.hpp"

#include <limits>
#include <utility>

namespace cayley::detail {

std::size_t ArenaState::bytes_in_use() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

void ArenaState::require_room(std::size_t bytes, Storage* leaving) const {
  const std::scoped_lock lock(mutex_);
  const std::size_t staying = bytes_ - (storages_.contains(leaving) ? leaving->bytes() : 0);
  if (staying > limit_ || bytes > limit_ - staying) {
    throw OutOfMemory(formatted("arena \"{}\" cannot take {} more bytes: it holds {}, and its limit is {}", name_,
                                bytes, staying, limit_));
  }
}

void ArenaState::add(Storage& storage, Storage* leaving) {
  const std::scoped_lock lock(mutex_);
  require_room(storage.bytes(), leaving);
  if (spare_) {
    spare_.value() = &storage;
    storages_.insert(std::exchange(spare_, {}));
  } else {
    storages_.insert(&storage);
  }
  bytes_ += storage.bytes();
}

void ArenaState::remove(Storage& storage) noexcept {
  const std::scoped_lock lock(mutex_);
  auto entry = storages_.extract(&storage);
  if (!entry) return;
  bytes_ -= storage.bytes();
  spare_ = std::move(entry);
}

void* ArenaState::allocate(Backend& backend, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  require_room(bytes);
  Allocation memory(backend, bytes);
  void* pointer = memory.data();
  allocated_.emplace(pointer, std::move(memory));
  bytes_ += bytes;
  return pointer;
}

void ArenaState::adopt(Backend& backend, void* pointer) {
  const std::scoped_lock lock(mutex_);
  if (pointer != nullptr && !allocated_.contains(pointer)) adopted_.emplace(pointer, &backend);
}

void ArenaState::free_raw_memory() noexcept {
  const std::scoped_lock lock(mutex_);
  for (const auto& [pointer, memory] : allocated_) bytes_ -= memory.bytes();
  allocated_.clear();
  for (const auto& [pointer, backend] : adopted_) backend->free_foreign(pointer);
  adopted_.clear();
}

void ArenaState::release() noexcept {
  const std::scoped_lock lock(mutex_);
  free_raw_memory();
  for (Storage* storage : storages_) storage->retire(Storage::State::released);
  storages_.clear();
  bytes_ = 0;
}

void ArenaState::close() noexcept {
  const std::scoped_lock lock(mutex_);
  free_raw_memory();
  limit_ = std::numeric_limits<std::size_t>::max();
}

}  // namespace cayley::detail
