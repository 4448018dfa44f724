#include "runtime/guest_stream.hpp"

#include "runtime/device_scope.hpp"
#include "support/fail.hpp"

#include <utility>

namespace cayley::detail::cuda {
namespace {

thread_local GuestStream* innermost = nullptr;

}  // namespace

GuestStream::GuestStream(int gpu, cudaStream_t home, cudaStream_t stream, std::function<void()> on_leaving)
    : gpu_(gpu), home_(home), stream_(stream), on_leaving_(std::move(on_leaving)) {
  require_not_captured("StreamScope", stream);
  int owner = 0;
  check(cudaStreamGetDevice(stream, &owner), "cudaStreamGetDevice");
  if (owner != gpu)
    fail<DeviceError>("StreamScope", "the stream is on cuda:{}, but the scope is for cuda:{}", owner, gpu);
  if (const GuestStream* outer = of(home)) outer->lead_home();
  follow_home();
  outer_ = std::exchange(innermost, this);
}

GuestStream::~GuestStream() {
  // Scopes held in optionals or on the heap may end in any order.
  GuestStream** link = &innermost;
  while (*link != nullptr && *link != this) link = &(*link)->outer_;
  if (*link != nullptr) *link = outer_;

  quietly(&GuestStream::lead_home);
  if (const GuestStream* next = of(home_)) next->quietly(&GuestStream::follow_home);
  on_leaving_();
  quietly_on(gpu_, [&] { handover_.reset(); });
}

const GuestStream* GuestStream::of(cudaStream_t home) noexcept {
  const GuestStream* guest = innermost;
  while (guest != nullptr && guest->home_ != home) guest = guest->outer_;
  return guest;
}

void GuestStream::follow_home() const { order(home_, stream_); }

void GuestStream::lead_home() const { order(stream_, home_); }

void GuestStream::quietly(void (GuestStream::*meet)() const) const noexcept {
  quietly_on(gpu_, [&] { (this->*meet)(); });
}

void GuestStream::order(cudaStream_t running, cudaStream_t waiting) const {
  if (running == waiting) return;
  require_not_captured("StreamScope", stream_);
  order_streams(running, waiting, handover_);
}

Turn::Turn(cudaStream_t home, On where) : home_(home), where_(where), guest_(GuestStream::of(home)) {
  require_not_captured("current_stream", home);
  if (guest_ != nullptr) where_ == On::guest ? guest_->follow_home() : guest_->lead_home();
}

Turn::~Turn() {
  if (guest_ != nullptr) guest_->quietly(where_ == On::guest ? &GuestStream::lead_home : &GuestStream::follow_home);
}

}  // namespace cayley::detail::cuda
