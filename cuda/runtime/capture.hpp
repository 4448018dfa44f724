// Turns recorded steps into a CUDA graph.
#pragma once

#include "runtime/lane.hpp"

#include <deque>
#include <mutex>

namespace cayley::detail::cuda {

/// Captures on lanes of its own, so other threads can go on using the GPU's stream. Steps that do not depend on each
/// other go to different lanes, and become branches of the graph that run side by side. Graphs run one after another
/// on the GPU's stream, so they can all use these lanes' workspaces.
class Capture {
 public:
  Capture(const Gpu& gpu, cudaStream_t replay_stream) : gpu_(gpu), replay_stream_(replay_stream) {}

  [[nodiscard]] std::unique_ptr<Replay> prepare(const std::vector<Step>& steps);
  /// No capture runs while the lock is held.
  [[nodiscard]] std::unique_lock<std::mutex> hold_off() { return std::unique_lock(mutex_); }

 private:
  void launch_all(const std::vector<Step>& steps, const std::vector<std::size_t>& lane_of, Resources& resources);

  const Gpu& gpu_;
  cudaStream_t replay_stream_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
};

}  // namespace cayley::detail::cuda
