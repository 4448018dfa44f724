// A GPU's memory pool.
#pragma once

#include "runtime/status.hpp"

#include <array>
#include <mutex>

namespace cayley::detail::cuda {

/// CUDA's stream-ordered pool, behind the last few small blocks that came back. CUDA takes over a microsecond to hand
/// out or take back a block, and a small solve needs ten. All work is on one stream, so a block may be reused at once.
class Pool {
 public:
  Pool(int gpu, cudaStream_t stream, std::size_t capacity);

  /// Null if there is not enough memory.
  [[nodiscard]] void* take(std::size_t bytes);
  void give_back(void* pointer, std::size_t bytes) noexcept;
  /// Waits, and returns all free memory to the system.
  void trim();
  [[nodiscard]] std::size_t reserved() const;

 private:
  struct Block {
    void* pointer = nullptr;
    std::size_t bytes = 0;
  };

  [[nodiscard]] void* take_recent(std::size_t bytes);
  [[nodiscard]] void* take_new(std::size_t bytes);
  void free(Block block) const noexcept;

  int gpu_;
  cudaStream_t stream_;
  std::size_t capacity_;
  Unique<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  std::mutex mutex_;
  std::array<Block, 32> recent_;
  std::size_t next_evicted_ = 0;
};

}  // namespace cayley::detail::cuda
