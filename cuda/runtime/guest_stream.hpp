// A program's own stream, on which one thread's calls run for a while.
#pragma once

#include "backend/backend.hpp"
#include "runtime/status.hpp"

#include <functional>

namespace cayley::detail::cuda {

/// The pool, the workspace and every wait rely on one rule: all of Cayley's work on a GPU is ahead of whatever comes
/// next on its home stream. A guest keeps that rule by meeting the home stream before and after each call.
class GuestStream final : public StreamLoan {
 public:
  /// `on_leaving` must make sure that nothing refers to the stream any more.
  GuestStream(int gpu, cudaStream_t home, cudaStream_t stream, std::function<void()> on_leaving);
  ~GuestStream() override;

  /// This thread's innermost guest of that home stream, or null.
  [[nodiscard]] static const GuestStream* of(cudaStream_t home) noexcept;

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  /// What comes next on this stream waits for all that is on the home stream now. The GPU must be current.
  void follow_home() const;
  /// The other way round.
  void lead_home() const;

  /// One of those two, for a destructor.
  void quietly(void (GuestStream::*meet)() const) const noexcept;

 private:
  void order(cudaStream_t running, cudaStream_t waiting) const;

  int gpu_;
  cudaStream_t home_;
  cudaStream_t stream_;
  std::function<void()> on_leaving_;
  Event handover_ = make_event();
  GuestStream* outer_ = nullptr;
};

/// Puts the work that this thread queues during its life in order with both the home stream and the guest, if any.
class Turn {
 public:
  enum class On { home, guest };

  Turn(cudaStream_t home, On where);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  /// Where the work must go.
  [[nodiscard]] cudaStream_t stream() const {
    return guest_ != nullptr && where_ == On::guest ? guest_->stream() : home_;
  }

 private:
  cudaStream_t home_;
  On where_;
  const GuestStream* guest_;
};

}  // namespace cayley::detail::cuda
