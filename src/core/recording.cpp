#include "core/recording.hpp"

#include <cayley/graph.hpp>

#include "backend/trace.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"

#include <utility>

namespace cayley {
namespace detail {
namespace {

thread_local Recording* current = nullptr;
std::atomic<std::uint64_t> recordings_made = 0;
/// Above any count of real writes, so that each recorded write has a version of its own.
std::atomic<std::uint64_t> recorded_version = std::uint64_t{1} << 63U;

}  // namespace

Recording* current_recording() noexcept { return current; }

std::uint64_t current_recording_id() noexcept { return current != nullptr ? current->id() : 0; }

void require_not_recording(const char* operation) {
  if (current != nullptr) {
    fail<RecordingError>(operation,
                         "this waits for the device, so it cannot be part of a recording; keep numbers in a Scalar, "
                         "and use try_inverse and try_solve");
  }
}

Pause::Pause() noexcept : paused_(std::exchange(current, nullptr)) {}

Pause::~Pause() { current = paused_; }

Recording::Recording() : id_(++recordings_made) {}

void Recording::add(Backend& backend, Call call, std::vector<Use> uses) {
  backend_ = common_backend("record", backend_, &backend);
  const std::size_t index = steps_.size();
  Step step{std::move(call), {}};
  for (const Use& use : uses) {
    const auto follow = [&](const History& history) {
      if (history.writer) step.after.push_back(*history.writer);
      if (use.writes) step.after.append_range(history.readers);
    };
    follow(history_[use.storage]);
    if (!use.storage->is_foreign()) continue;
    for (const auto& [other, history] : history_) {
      if (other != use.storage && other->overlaps(*use.storage)) follow(history);
    }
  }
  for (const Use& use : uses) {
    History& history = history_[use.storage];
    if (use.writes) {
      history = {index, {}};
    } else {
      history.readers.push_back(index);
    }
  }
  steps_.push_back(std::move(step));
  uses_.push_back(std::move(uses));
}

void Recording::mark_written(const Storage& storage) { versions_[&storage] = ++recorded_version; }

std::optional<std::uint64_t> Recording::version_of(const Storage& storage) const noexcept {
  const auto found = versions_.find(&storage);
  return found != versions_.end() ? std::optional(found->second) : std::nullopt;
}

void Recording::finish() {
  const Trace trace("record");
  if (refusal_ != nullptr) throw RecordingError(refusal_);
  // Pinned only now, so that the body's own temporaries could still be moved for free.
  for (const auto& [storage, history] : history_)
    watchers_.emplace_back(Window{.storage = storage, .shape = {}, .strides = {}});
  if (backend_ != nullptr) replay_ = backend_->prepare(steps_);
}

void Recording::run() const {
  const Trace trace("Graph::run");
  for (const auto& [storage, history] : history_) storage->require_memory();
  if (current != nullptr) {
    for (std::size_t i = 0; i < steps_.size(); ++i) current->add(*backend_, steps_[i].call, uses_[i]);
  } else if (replay_) {
    replay_->run();
  }
  for (const auto& [storage, history] : history_) {
    if (history.writer) current != nullptr ? storage->mark_written() : storage->mark_run();
  }
}

Recorder::Recorder() : recording_(std::make_shared<Recording>()) {
  if (current != nullptr)
    throw RecordingError("record: recordings do not nest; record the inner step first, and run it here");
  current = recording_.get();
}

Recorder::~Recorder() { current = nullptr; }

Graph Recorder::finish() {
  recording_->finish();
  Graph graph;
  graph.recording_ = recording_;
  return graph;
}

}  // namespace detail

void Graph::run() const {
  if (recording_) recording_->run();
}

std::vector<std::string> Graph::calls() const {
  std::vector<std::string> lines;
  if (!recording_) return lines;
  for (const detail::Step& step : recording_->steps()) lines.push_back(detail::describe(step.call));
  return lines;
}

}  // namespace cayley
