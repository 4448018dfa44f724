#include "core/storage.hpp"

#include <cayley/errors.hpp>

#include "core/arena_state.hpp"
#include "core/exposed.hpp"
#include "core/recording.hpp"
#include "support/text.hpp"

#include <functional>
#include <mutex>

namespace cayley::detail {
namespace {

/// Memory that another library has had. Its work on it may still be queued, on streams that the pool does not follow.
struct LentMemory {
  LentMemory(Backend& owner, Allocation&& block, std::shared_ptr<const void>&& foreign)
      : backend(owner), memory(std::move(block)), keeper(std::move(foreign)) {}
  ~LentMemory() { backend.wait_for_everyone(); }

  Backend& backend;
  Allocation memory;
  std::shared_ptr<const void> keeper;
};

}  // namespace

Storage::Storage(Backend& backend, std::size_t bytes)
    : backend_(backend),
      bytes_(bytes),
      memory_(backend, bytes),
      data_(memory_.data()),
      recording_(current_recording_id()),
      state_(recording_ == 0 || bytes == 0 ? State::live : State::not_yet_run) {}

Storage::Storage(Backend& backend, void* data, std::size_t bytes, std::shared_ptr<const void> keeper)
    : backend_(backend),
      bytes_(bytes),
      data_(data),
      keeper_(std::move(keeper)),
      is_foreign_(true),
      recording_(0),
      state_(State::live) {}

Storage::~Storage() {
  if (arena_) arena_->remove(*this);
  if (is_exposed_) exposed::remove(*this);
}

bool Storage::overlaps(const void* data, std::size_t bytes) const noexcept {
  const auto starts_before_end = [](const void* start, const void* other, std::size_t size) {
    return std::less<const void*>()(start, static_cast<const char*>(other) + size);
  };
  return starts_before_end(data, data_, bytes_) && starts_before_end(data_, data, bytes);
}

std::shared_ptr<const void> Storage::lend() {
  static std::mutex mutex;  // Lending only reads a matrix, so threads may do it at once.
  const std::scoped_lock lock(mutex);
  if (!is_lent_) keeper_ = std::make_shared<LentMemory>(backend_, std::move(memory_), std::move(keeper_));
  is_lent_ = true;
  return keeper_;
}

std::uint64_t Storage::version() const noexcept {
  const std::uint64_t writes = version_.load(std::memory_order_relaxed);
  const Recording* recording = current_recording();
  return recording != nullptr && recording->id() != recording_ ? recording->version_of(*this).value_or(writes) : writes;
}

void Storage::mark_written() { is_foreign_ ? exposed::for_each_alias(*this, &Storage::count_write) : count_write(); }

void Storage::count_write() {
  if (Recording* recording = current_recording(); recording != nullptr && recording->id() != recording_) {
    recording->mark_written(*this);
  } else {
    version_.fetch_add(1, std::memory_order_relaxed);
  }
}

void Storage::mark_run() {
  mark_written();
  if (state_ == State::not_yet_run) state_ = State::live;
}

void Storage::require_usable() const {
  switch (state_.load()) {
    case State::live:
      return;
    case State::not_yet_run:
      if (recording_ == current_recording_id()) return;
      throw RecordingError("a matrix that was made inside record has no values until its graph has run");
    case State::resized:
      throw StaleExpression(
          "a view, expression or graph refers to a matrix that has changed its shape or device since");
    case State::released:
      throw StaleExpression(formatted("a matrix was used after its arena \"{}\" was released", arena_->name()));
  }
}

void Storage::require_memory() const {
  if (is_retired() && (data() == nullptr)) require_usable();
}

void Storage::retire(State reason) noexcept {
  state_ = reason;
  if (reason == State::resized && arena_) arena_->remove(*this);
  if (is_exposed_) exposed::remove(*this);
  if (recording_ != 0 && recording_ == current_recording_id()) return;
  data_ = nullptr;
  memory_ = {};
  keeper_ = nullptr;
}

void Storage::join(const std::shared_ptr<ArenaState>& arena, Storage* leaving) {
  if (arena == arena_ || is_retired()) return;
  if (arena) arena->add(*this, leaving);
  if (arena_) arena_->remove(*this);
  arena_ = arena;
}

}  // namespace cayley::detail
