#include "core/storage.hpp"

#include <cayley/errors.hpp>

#include "core/arena_state.hpp"
#include "core/recording.hpp"

#include <fmt/core.h>

namespace cayley::detail {

Storage::Storage(Backend& backend, std::size_t bytes)
    : backend_(backend),
      bytes_(bytes),
      memory_(backend, bytes),
      recording_(current_recording_id()),
      state_(recording_ == 0 || bytes == 0 ? State::live : State::not_yet_run) {}

Storage::~Storage() {
  if (arena_) arena_->remove(*this);
}

std::uint64_t Storage::version() const noexcept {
  const std::uint64_t writes = version_.load(std::memory_order_relaxed);
  const Recording* recording = current_recording();
  return recording != nullptr ? recording->version_of(*this).value_or(writes) : writes;
}

void Storage::mark_written() {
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
      throw StaleExpression(fmt::format("a matrix was used after its arena \"{}\" was released", arena_->name()));
  }
}

void Storage::require_memory() const {
  if (is_retired() && (data() == nullptr)) require_usable();
}

void Storage::retire(State reason) noexcept {
  state_ = reason;
  if (reason == State::resized && arena_) arena_->remove(*this);
  if (recording_ == 0 || recording_ != current_recording_id()) memory_ = {};
}

void Storage::join(const std::shared_ptr<ArenaState>& arena, Storage* leaving) {
  if (arena == arena_ || is_retired()) return;
  if (arena) arena->add(*this, leaving);
  if (arena_) arena_->remove(*this);
  arena_ = arena;
}

}  // namespace cayley::detail
