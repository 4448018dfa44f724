// One GPU as a device: its ordered stream, its memory pool, and the lock that keeps each call's launches together.
#include "backend/backend.hpp"

#include "jit/kernel_cache.hpp"
#include "runtime/capture.hpp"
#include "runtime/transfers.hpp"

#include <cayley/errors.hpp>

#include <fmt/core.h>

#include <limits>

namespace cayley::detail {
namespace cuda {
namespace {

using Pool = Unique<cudaMemPool_t, cudaMemPoolDestroy>;

Pool make_pool(int index) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, index};
  auto pool = make<Pool>("cudaMemPoolCreate", cudaMemPoolCreate, &properties);
  // By default a pool gives its free memory back at every wait, and a loop would allocate it again each time.
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool.get(), cudaMemPoolAttrReleaseThreshold, &keep), "cudaMemPoolSetAttribute");
  return pool;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int index, const cudaDeviceProp& properties)
      : Backend(Device::cuda(index)),
        name_(fmt::format("cuda:{} ({})", index, properties.name)),
        capacity_(properties.totalGlobalMem),
        kernels_(properties.major * 10 + properties.minor, [this] { wait_quietly(); }),
        gpu_{index, properties.multiProcessorCount, *this, kernels_},
        pool_(make_pool(index)),
        // A blocking stream, so that a user's work on the default stream is ordered with ours.
        lane_(gpu_, cudaStreamDefault),
        transfers_(index, lane_.stream()),
        capture_(gpu_, lane_.stream()) {}

  [[nodiscard]] std::string name() const override { return name_; }

  void free_foreign(void* pointer) noexcept override {
    wait_quietly();
    (void)cudaFree(pointer);
  }

  void upload(void* destination, const void* host, const HostLines& lines) override {
    const DeviceScope scope(gpu_.index);
    transfers_.upload(destination, host, lines);
  }

  void download(void* host, const HostLines& lines, const void* source) override {
    const DeviceScope scope(gpu_.index);
    transfers_.download(host, lines, source);
  }

  void synchronize() override { check(cudaStreamSynchronize(lane_.stream()), "cudaStreamSynchronize"); }

  void run(const Call& call) override {
    const DeviceScope scope(gpu_.index);
    const std::scoped_lock lock(mutex_);
    (void)lane_.launch(call);  // The pool frees in stream order, so its scratch memory may go at once.
  }

  [[nodiscard]] std::unique_ptr<Replay> prepare(const std::vector<Step>& steps) override {
    const DeviceScope scope(gpu_.index);
    return capture_.prepare(steps);
  }

  [[nodiscard]] KernelStats kernel_stats() const override { return kernels_.stats(); }

 private:
  void wait_quietly() const noexcept { (void)cudaStreamSynchronize(lane_.stream()); }

  [[nodiscard]] void* take_from_pool(std::size_t bytes) override {
    if (bytes > capacity_) return nullptr;
    void* pointer = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&pointer, bytes, pool_.get(), lane_.stream());
    if (status == cudaErrorMemoryAllocation) {
      (void)cudaGetLastError();
      return nullptr;
    }
    check(status, "cudaMallocFromPoolAsync");
    return pointer;
  }

  void return_to_pool(void* pointer) noexcept override { (void)cudaFreeAsync(pointer, lane_.stream()); }

  void trim_pool() override { check(cudaMemPoolTrimTo(pool_.get(), 0), "cudaMemPoolTrimTo"); }

  [[nodiscard]] std::size_t reserved_by_pool(std::size_t /*in_use*/) const override {
    std::uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &bytes), "cudaMemPoolGetAttribute");
    return bytes;
  }

  std::string name_;
  std::size_t capacity_;
  KernelCache kernels_;
  Gpu gpu_;
  Pool pool_;
  std::mutex mutex_;
  Lane lane_;
  Transfers transfers_;
  Capture capture_;
};

}  // namespace
}  // namespace cuda

int count_cuda_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  // A missing driver and an outdated one give the same status. Only the missing one has no version.
  int driver = 0;
  const bool has_no_driver =
      status == cudaErrorStubLibrary ||
      (status == cudaErrorInsufficientDriver && cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0);
  if (status == cudaErrorNoDevice || has_no_driver) return 0;
  throw DeviceError(fmt::format("the NVIDIA driver is unusable: {}; set CAYLEY_DEVICE=cpu to run without the GPU",
                                cudaGetErrorString(status)));
}

std::unique_ptr<Backend> make_cuda_backend(int index) {
  const int count = count_cuda_devices();
  if (index < 0 || index >= count) {
    throw DeviceError(fmt::format("cuda:{} is not available: this machine has {} usable GPU(s)", index, count));
  }
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties");
  const cuda::DeviceScope scope(index);
  return std::make_unique<cuda::CudaBackend>(index, properties);
}

}  // namespace cayley::detail
