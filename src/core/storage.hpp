// The memory under a matrix, and what its views, expressions, graphs and arena need to know about it.
#pragma once

#include <cayley/detail/window.hpp>

#include "backend/backend.hpp"

#include <atomic>

namespace cayley::detail {

class Storage {
 public:
  enum class State : unsigned char {
    live,
    not_yet_run,  ///< Made while recording, so it has no values until the graph runs.
    resized,      ///< Its matrix has moved on to another shape or device.
    released,     ///< By its arena.
  };

  Storage(Backend& backend, std::size_t bytes);
  /// Over foreign memory, for which it holds on to `keeper`.
  Storage(Backend& backend, void* data, std::size_t bytes, std::shared_ptr<const void> keeper);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] Backend& backend() const noexcept { return backend_; }
  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  /// The recording in which it was made, or 0.
  [[nodiscard]] std::uint64_t recording() const noexcept { return recording_; }

  [[nodiscard]] bool is_foreign() const noexcept { return is_foreign_; }
  /// Whether it has one of those bytes.
  [[nodiscard]] bool overlaps(const void* data, std::size_t bytes) const noexcept;
  /// Two storages have bytes in common only if both are foreign.
  [[nodiscard]] bool overlaps(const Storage& other) const noexcept {
    return this == &other || (is_foreign_ && other.is_foreign_ && overlaps(other.data_, other.bytes_));
  }
  /// A share in the memory, which keeps it from being freed.
  [[nodiscard]] std::shared_ptr<const void> lend();

  /// Changes with each write. A write that is only recorded changes it just for the rest of that recording.
  [[nodiscard]] std::uint64_t version() const noexcept;
  void mark_written();
  void mark_run();

  [[nodiscard]] bool is_retired() const noexcept { return state_ == State::resized || state_ == State::released; }
  /// Throws unless it holds values that may be used.
  void require_usable() const;
  /// Throws if its memory is gone.
  void require_memory() const;
  /// Ends its use, and frees it unless the running recording still needs it.
  void retire(State reason) noexcept;

  /// Whether a view, a graph or an exported pointer relies on its address.
  [[nodiscard]] bool is_pinned() const noexcept { return watchers_ > 0 || is_exposed_; }
  void add_watchers(int count) noexcept { watchers_ += count; }
  /// Whether it is listed in core/exposed.hpp.
  [[nodiscard]] bool is_exposed() const noexcept { return is_exposed_; }
  void mark_exposed() noexcept { is_exposed_ = true; }

  /// Moves it to that arena, or to none. Throws OutOfMemory, and changes nothing, if it does not fit in
  /// the place of `leaving`, which the caller is about to take out.
  void join(const std::shared_ptr<ArenaState>& arena, Storage* leaving = nullptr);

 private:
  void count_write();

  Backend& backend_;
  std::size_t bytes_;
  Allocation memory_;  ///< Empty once it is lent, since the keeper has it then.
  void* data_;
  std::shared_ptr<const void> keeper_;
  bool is_foreign_ = false;
  bool is_lent_ = false;
  std::uint64_t recording_;
  std::shared_ptr<ArenaState> arena_;
  std::atomic<std::uint64_t> version_ = 0;
  std::atomic<int> watchers_ = 0;
  std::atomic<bool> is_exposed_ = false;
  std::atomic<State> state_;
};

}  // namespace cayley::detail
