// What an Arena and the storages that belong to it share. It lives as long as any of them.
#pragma once

#include "backend/backend.hpp"

#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace cayley::detail {

class Storage;

class ArenaState {
 public:
  ArenaState(std::string name, std::size_t byte_limit) : name_(std::move(name)), limit_(byte_limit) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t bytes_in_use() const;

  /// Throws OutOfMemory if that many more bytes would pass the limit, once `leaving` has left.
  void require_room(std::size_t bytes, Storage* leaving = nullptr) const;
  void add(Storage& storage, Storage* leaving);
  void remove(Storage& storage) noexcept;

  [[nodiscard]] void* allocate(Backend& backend, std::size_t bytes);
  void adopt(Backend& backend, void* pointer);

  void release() noexcept;
  /// The end of the Arena: its matrices live on, with no limit.
  void close() noexcept;

 private:
  void free_raw_memory() noexcept;

  const std::string name_;
  mutable std::recursive_mutex mutex_;
  std::size_t limit_;
  std::size_t bytes_ = 0;
  std::unordered_set<Storage*> storages_;
  /// The entry that was removed last. With it, the second half of a swap needs no memory.
  std::unordered_set<Storage*>::node_type spare_;
  std::unordered_map<void*, Allocation> allocated_;
  std::unordered_map<void*, Backend*> adopted_;
};

}  // namespace cayley::detail
