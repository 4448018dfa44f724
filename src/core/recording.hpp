// The calls of a recorded step, and the storages that they use.
#pragma once

#include "core/storage.hpp"

#include <unordered_map>

namespace cayley::detail {

/// A storage that one call reads or writes.
struct Use {
  std::shared_ptr<Storage> storage;
  bool writes;
};

class Recording {
 public:
  Recording();

  [[nodiscard]] std::uint64_t id() const noexcept { return id_; }
  [[nodiscard]] const std::vector<Step>& steps() const noexcept { return steps_; }

  void add(Backend& backend, Call call, std::vector<Use> uses);
  /// For a storage from outside the body, whose values and own version stay as they are until a run.
  void mark_written(const Storage& storage);
  [[nodiscard]] std::optional<std::uint64_t> version_of(const Storage& storage) const noexcept;
  /// For a fault that happens where nothing may throw: `finish` throws it.
  void refuse_later(const char* reason) noexcept { refusal_ = reason; }
  void finish();

  /// Runs the calls, or adds them to the recording that this thread is making.
  void run() const;

 private:
  /// The steps that last touched a storage.
  struct History {
    std::optional<std::size_t> writer;
    std::vector<std::size_t> readers;
  };

  std::uint64_t id_;
  const char* refusal_ = nullptr;
  Backend* backend_ = nullptr;
  std::vector<Step> steps_;
  std::vector<std::vector<Use>> uses_;
  std::unordered_map<std::shared_ptr<Storage>, History> history_;
  std::unordered_map<const Storage*, std::uint64_t> versions_;
  std::vector<Watcher> watchers_;
  std::unique_ptr<Replay> replay_;
};

/// While it exists, this thread's calls run at once.
class Pause {
 public:
  Pause() noexcept;
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();

 private:
  Recording* paused_;
};

/// What this thread is recording, or null.
[[nodiscard]] Recording* current_recording() noexcept;
/// Its id, or 0.
[[nodiscard]] std::uint64_t current_recording_id() noexcept;

/// For operations that wait, or that cannot be replayed.
void require_not_recording(const char* operation);

}  // namespace cayley::detail
