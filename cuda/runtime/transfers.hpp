// Copies between ordinary host memory and a GPU.
#pragma once

#include "backend/backend.hpp"
#include "runtime/helper_thread.hpp"
#include "runtime/status.hpp"

#include <array>
#include <deque>
#include <mutex>

namespace cayley::detail::cuda {

/// The driver stages pageable memory on one thread, which is five times slower than the link. So large copies go
/// through pinned pieces of our own: each of several threads fills or drains one while its other is in flight.
class Transfers {
 public:
  Transfers(int gpu, cudaStream_t stream, bool shares_page_tables)
      : gpu_(gpu), stream_(stream), shares_page_tables_(shares_page_tables) {}

  void upload(void* destination, const void* host, const HostLines& lines);
  void download(void* host, const HostLines& lines, const void* source);

 private:
  using Pinned = Unique<void*, cudaFreeHost>;
  struct Slot {
    Pinned memory;
    Event copied;
  };
  using Worker = std::array<Slot, 2>;

  /// Calls `work(worker, begin, end)` for shares of the bytes, side by side as far as threads can be had.
  template <class Work>
  void share(Index bytes, const Work& work);

  int gpu_;
  cudaStream_t stream_;
  bool shares_page_tables_;  ///< With the host, as on Grace Hopper.
  std::mutex mutex_;
  std::vector<Worker> workers_;
  std::deque<HelperThread> helpers_;  ///< The calling thread is a worker too.
  Pinned mailbox_;
};

}  // namespace cayley::detail::cuda
