// A thread that waits for work. A new one for each transfer would have to enter CUDA first, which can take a
// millisecond.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace cayley::detail::cuda {

class HelperThread {
 public:
  /// The task before it must have finished.
  void start(std::packaged_task<void()>&& task) noexcept {
    const std::scoped_lock lock(mutex_);
    task_ = std::move(task);
    changed_.notify_one();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return task_.valid(); })) std::exchange(task_, {})();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::packaged_task<void()> task_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace cayley::detail::cuda
