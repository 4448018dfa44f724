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

Window empty_window(Type type) { return {nullptr, type, 0, {}, {}}; }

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

Owner::Owner(Owner&& other) noexcept : window_(other.window_), arena_(other.arena_), recording_(other.recording_) {
  if (other.is_outside_recording()) {
    current_recording()->refuse_later(moved_while_recording);
  } else {
    other.window_ = empty_window(window_.type);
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
  const std::array moves{std::pair(window_.storage.get(), &other.arena_),
                         std::pair(other.window_.storage.get(), &arena_)};
  for (const auto& [storage, arena] : moves) {
    if (storage != nullptr && *arena && arena_ != other.arena_) (*arena)->require_room(storage->bytes());
  }
  for (const auto& [storage, arena] : moves) {
    if (storage != nullptr) storage->join(*arena);
  }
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

  if (source.storage) source.storage->join(arena_);
  if (same_kind) {
    window_.storage->mark_written();
  } else if (window_.storage && !window_.storage->is_retired()) {
    window_.storage->retire(Storage::State::resized);
  }
  window_ = std::move(source);
}

}  // namespace cayley::detail
