#include "runtime/pool.hpp"

#include "runtime/device_scope.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace cayley::detail::cuda {
namespace {

constexpr std::size_t largest_recent_block = std::size_t{8} << 20;

}  // namespace

Pool::Pool(int gpu, cudaStream_t stream, std::size_t capacity) : gpu_(gpu), stream_(stream), capacity_(capacity) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, gpu};
  pool_ = make<decltype(pool_)>("cudaMemPoolCreate", cudaMemPoolCreate, &properties);
  // By default a pool gives its free memory back at every wait, and a loop would allocate it again each time.
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool_.get(), cudaMemPoolAttrReleaseThreshold, &keep), "cudaMemPoolSetAttribute");
}

void* Pool::take(std::size_t bytes) {
  if (bytes > capacity_) return nullptr;
  if (void* pointer = take_recent(bytes)) return pointer;
  if (void* pointer = take_new(bytes)) return pointer;
  trim();
  return take_new(bytes);
}

void* Pool::take_recent(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(recent_, bytes, &Block::bytes);
  return found != recent_.end() ? std::exchange(*found, {}).pointer : nullptr;
}

void* Pool::take_new(std::size_t bytes) {
  require_not_captured("current_stream", stream_);  // The block would exist only in that graph.
  void* pointer = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&pointer, bytes, pool_.get(), stream_);
  if (status == cudaErrorMemoryAllocation) {
    (void)cudaGetLastError();
    return nullptr;
  }
  check(status, "cudaMallocFromPoolAsync");
  return pointer;
}

void Pool::give_back(void* pointer, std::size_t bytes) noexcept {
  if (bytes > largest_recent_block) return free({pointer, bytes});
  const std::scoped_lock lock(mutex_);
  const auto vacant = std::ranges::find(recent_, nullptr, &Block::pointer);
  Block& slot = vacant != recent_.end() ? *vacant : recent_[next_evicted_++ % recent_.size()];
  free(std::exchange(slot, {pointer, bytes}));
}

void Pool::free(Block block) const noexcept {
  if (block.pointer != nullptr) quietly_on(gpu_, [&] { (void)cudaFreeAsync(block.pointer, stream_); });
}

void Pool::trim() {
  {
    const std::scoped_lock lock(mutex_);
    for (Block& block : recent_) free(std::exchange(block, {}));
  }
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  check(cudaMemPoolTrimTo(pool_.get(), 0), "cudaMemPoolTrimTo");
}

std::size_t Pool::reserved() const {
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &bytes), "cudaMemPoolGetAttribute");
  return bytes;
}

}  // namespace cayley::detail::cuda
