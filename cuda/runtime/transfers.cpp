#include "runtime/transfers.hpp"

#include "backend/types.hpp"
#include "kernels/copy.hpp"
#include "routing.hpp"
#include "runtime/device_scope.hpp"

#include <future>
#include <thread>

namespace cayley::detail::cuda {
namespace {

constexpr Index piece_bytes = Index{1} << 20;
constexpr Index usual_share = Index{2} << 20;
constexpr Index most_workers = 12;

struct Mailbox {
  std::array<std::byte, largest_download_by_kernel> bytes;
  int arrived;
};

bool is_pageable(const void* host) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, host), "cudaPointerGetAttributes");
  return attributes.type == cudaMemoryTypeUnregistered;
}

bool is_staged(const void* host, const HostLines& lines, Index smallest) {
  return lines.pitch != lines.length || (lines.bytes() >= smallest && is_pageable(host));
}

}  // namespace

template <class Work>
void Transfers::share(Index bytes, const Work& work) {
  static const Index most = std::clamp<Index>(std::thread::hardware_concurrency(), 1, most_workers);
  const Index count = std::min(bytes / usual_share + 1, most);
  const std::scoped_lock lock(mutex_);
  while (std::ssize(workers_) < count) {
    const auto slot = [] { return Slot{make<Pinned>("cudaMallocHost", cudaMallocHost, piece_bytes), make_event()}; };
    workers_.push_back({slot(), slot()});
  }

  const Index share_bytes = divide_up(divide_up(bytes, count), 4096) * 4096;
  const auto run = [&](Index worker) {
    const DeviceScope scope(gpu_);
    work(workers_[worker], worker * share_bytes, std::min(bytes, (worker + 1) * share_bytes));
  };
  // Whatever can throw comes first, since a transfer must not stop half-way.
  std::vector<std::packaged_task<void()>> tasks;
  std::vector<std::future<void>> ends;
  for (Index worker = 0; worker < count; ++worker)
    ends.push_back(tasks.emplace_back([&run, worker] { run(worker); }).get_future());
  try {
    while (std::ssize(helpers_) < count - 1) helpers_.emplace_back();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): this thread takes their shares
  }

  const Index helped = std::min(count - 1, std::ssize(helpers_));
  for (Index helper = 0; helper < helped; ++helper) helpers_[helper].start(std::move(tasks[helper]));
  for (Index worker = helped; worker < count; ++worker) tasks[worker]();
  for (const std::future<void>& end : ends) end.wait();
  for (std::future<void>& end : ends) end.get();
}

void Transfers::upload(void* destination, const void* host, const HostLines& lines) {
  if (!is_staged(host, lines, smallest_staged_upload)) {
    check(cudaMemcpyAsync(destination, host, lines.bytes(), cudaMemcpyHostToDevice, stream_), "cudaMemcpyAsync");
    // That call has already taken the values only if the GPU cannot read them where they are.
    if (shares_page_tables_ || !is_pageable(host)) check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    return;
  }
  share(lines.bytes(), [&](const Worker& worker, Index begin, Index end) {
    for (Index at = begin, turn = 0; at < end; at += piece_bytes, turn ^= 1) {
      const Slot& slot = worker[turn];
      const Index size = std::min(piece_bytes, end - at);
      check(cudaEventSynchronize(slot.copied.get()), "cudaEventSynchronize");
      pack(lines, host, at, at + size, slot.memory.get());
      check(cudaMemcpyAsync(static_cast<char*>(destination) + at, slot.memory.get(), size, cudaMemcpyHostToDevice,
                            stream_),
            "cudaMemcpyAsync");
      check(cudaEventRecord(slot.copied.get(), stream_), "cudaEventRecord");
    }
  });
}

void Transfers::download(void* host, const HostLines& lines, const void* source) {
  if (lines.bytes() <= largest_download_by_kernel) {
    const std::scoped_lock lock(mutex_);
    if (!mailbox_) mailbox_ = make<Pinned>("cudaMallocHost", cudaMallocHost, sizeof(Mailbox));
    auto& [bytes, arrived] = *static_cast<Mailbox*>(mailbox_.get());
    copy_to_pinned(stream_, bytes.data(), source, lines.bytes(), arrived);
    return unpack(lines, host, 0, lines.bytes(), bytes.data());
  }
  if (!is_staged(host, lines, smallest_staged_download)) {
    check(cudaMemcpyAsync(host, source, lines.bytes(), cudaMemcpyDeviceToHost, stream_), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    return;
  }
  share(lines.bytes(), [&](const Worker& worker, Index begin, Index end) {
    const auto fetch = [&](const Slot& slot, Index at) {
      if (at >= end) return;
      check(cudaMemcpyAsync(slot.memory.get(), static_cast<const char*>(source) + at, std::min(piece_bytes, end - at),
                            cudaMemcpyDeviceToHost, stream_),
            "cudaMemcpyAsync");
      check(cudaEventRecord(slot.copied.get(), stream_), "cudaEventRecord");
    };
    fetch(worker[0], begin);
    for (Index at = begin, turn = 0; at < end; at += piece_bytes, turn ^= 1) {
      fetch(worker[turn ^ 1], at + piece_bytes);
      check(cudaEventSynchronize(worker[turn].copied.get()), "cudaEventSynchronize");
      unpack(lines, host, at, std::min(at + piece_bytes, end), worker[turn].memory.get());
    }
  });
}

}  // namespace cayley::detail::cuda
