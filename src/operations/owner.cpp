// The value semantics of Matrix and Scalar.
#include <cayley/arena.hpp>

#include "core/arena_state.hpp"
#include "core/checks.hpp"
#include "core/recording.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"

#include <utility>

namespace cayley::detail {
namespace {

constexpr const char* moved_while_recording =
    "record: a matrix from outside the body was moved or swapped, which a replay cannot repeat; assign a copy instead";

[[noreturn]] void refuse_resize(const Shape& from, const Shape& to) {
  fail<RecordingError>("record",
                       "a {} matrix from outside the body was assigned a {} value, but it must keep its shape and "
                       "device; give it that shape beforehand",
                       from, to);
}

}  // namespace

// What is constructed while recording belongs to the graph, and so to no arena.
Owner::Owner(Type type) noexcept : window_(empty_window(type)), recording_(current_recording_id()) {
  if (recording_ == 0) arena_ = current_arena();
}

Owner::Owner(Window fresh) : Owner(fresh.type) { take(std::move(fresh)); }

Owner::Owner(const NodePtr& source) : Owner(source->type) { assign(source); }

Owner::Owner(const Owner& other) : Owner(leaf(other.window_)) {}

Owner::Owner(Owner&& other) noexcept : window_(empty_window(other.window_.type)), recording_(other.recording_) {
  arena_ = other.arena_;  // The source stays in its arena too.
  if (!other.is_outside_recording()) {
    std::swap(window_, other.window_);
    return;
  }
  current_recording()->refuse_later(moved_while_recording);
  // Either of the two may be the one that outlives the refusal, as in a std::vector that grows. Both get the values.
  try {
    const Pause pause;
    window_ = evaluate(leaf(other.window_));
    window_.storage->join(arena_);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the recording's refusal is the error to report
  }
}

Owner::~Owner() = default;

Owner& Owner::operator=(const Owner& other) {
  if (this != &other) assign(leaf(other.window_));
  return *this;
}

Owner& Owner::operator=(Owner&& other) {  // NOLINT(performance-noexcept-move-constructor)
  if (this == &other) return *this;
  if (other.is_outside_recording()) throw RecordingError(moved_while_recording);
  if (other.window_.storage) other.window_.storage->require_usable();
  take(std::move(other.window_));
  other.window_ = empty_window(window_.type);
  return *this;
}

void Owner::assign(const NodePtr& source) {
  if (can_hold(source->shape, source->backend)) {
    if (auto elsewhere = write_unless_aliased(window_, source)) take(*std::move(elsewhere));
  } else if (source->shape == Shape() && source->backend == nullptr) {
    take(empty_window(window_.type));
  } else if (is_outside_recording()) {
    refuse_resize(window_.shape, source->shape);
  } else {
    const bool stays = source->backend == nullptr && window_.storage;
    take(evaluate(source, stays ? window_.storage->backend() : backend_for(source)));
  }
}

void Owner::swap(Owner& other) {
  if (is_outside_recording() || other.is_outside_recording()) throw RecordingError(moved_while_recording);
  // Each storage joins the arena of its new owner, and both must fit before either does.
  Storage* mine = window_.storage.get();
  Storage* theirs = other.window_.storage.get();
  if (theirs != nullptr && arena_ && arena_ != other.arena_) arena_->require_room(theirs->bytes(), mine);
  if (mine != nullptr) mine->join(other.arena_, theirs);
  if (theirs != nullptr) theirs->join(arena_, mine);
  std::swap(window_, other.window_);
}

bool Owner::is_outside_recording() const noexcept {
  const std::uint64_t current = current_recording_id();
  return current != 0 && current != recording_;
}

bool Owner::can_hold(const Shape& shape, const Backend* backend) const {
  return window_.storage && !window_.storage->is_retired() && window_.shape == shape &&
         (backend == nullptr || backend == &window_.storage->backend());
}

void Owner::take(Window&& source) {
  const bool same_kind = can_hold(source.shape, backend_of(source));
  if (same_kind && (window_.storage->is_pinned() || is_outside_recording())) {
    write("assignment", window_, leaf(source));
    return;
  }
  if (is_outside_recording() && (window_.storage || source.storage)) refuse_resize(window_.shape, source.shape);

  if (source.storage) source.storage->join(arena_, window_.storage.get());
  if (same_kind) {
    window_.storage->mark_written();
    window_.storage->join(nullptr);
  } else if (window_.storage && !window_.storage->is_retired()) {
    window_.storage->retire(Storage::State::resized);
  }
  window_ = std::move(source);
}

}  // namespace cayley::detail
