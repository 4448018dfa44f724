// Recording a step once and replaying it many times.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace cayley {

namespace detail {
class Recorder;
class Recording;
}  // namespace detail

/// A recorded list of calls. It holds all its temporaries, and keeps the matrices that it uses alive and in place.
/// Copies share it.
class Graph {
 public:
  /// A step that does nothing.
  Graph() = default;

  /// Replays the calls, as one CUDA graph on a GPU, without waiting. Throws StaleExpression, and runs nothing, if one
  /// of its matrices changed shape or was released. Inside `record` it becomes part of that step.
  void run() const;

  /// A line for each back-end call, such as "gemm TN 3x4x5 alpha=2 beta=1": how to see what a statement costs.
  [[nodiscard]] std::vector<std::string> calls() const;

 private:
  friend class detail::Recorder;

  std::shared_ptr<const detail::Recording> recording_;
};

namespace detail {
/// While it exists, this thread's back-end calls are collected and not run.
class Recorder {
 public:
  Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  [[nodiscard]] Graph finish();

 private:
  std::shared_ptr<Recording> recording_;
};
}  // namespace detail

/// Calls `body` once, computing nothing, and returns what it would have done. Host numbers are frozen, so vary one
/// through a Scalar. Assignments to matrices from outside the body write in place. Resizing, moving or swapping
/// those, and anything that waits, throws RecordingError.
template <class Body>
[[nodiscard]] Graph record(Body&& body) {
  detail::Recorder recorder;
  body();
  return recorder.finish();
}

}  // namespace cayley
