// One GPU as a device: its ordered stream, its memory pool, and the lock that keeps each call's launches together.
#include "backend/backend.hpp"

#include "jit/kernel_cache.hpp"
#include "routing.hpp"
#include "runtime/capture.hpp"
#include "runtime/device_scope.hpp"
#include "runtime/guest_stream.hpp"
#include "runtime/pool.hpp"
#include "runtime/transfers.hpp"
#include "small/small.hpp"
#include "support/text.hpp"
#include "tiled/tiled.hpp"
#include "vendor/host_product.hpp"
#include "vendor/lu.hpp"

#include <cayley/errors.hpp>

namespace cayley::detail {
namespace cuda {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(int index, const cudaDeviceProp& properties)
      : Backend(Device::cuda(index)),
        name_(formatted("cuda:{} ({})", index, properties.name)),
        kernels_(properties.major * 10 + properties.minor, [this] { wait_quietly(); }),
        gpu_{index, properties.multiProcessorCount, properties.sharedMemPerBlockOptin, *this, kernels_},
        // A blocking stream, so that a user's work on the default stream is ordered with ours.
        lane_(gpu_, cudaStreamDefault),
        home_(lane_.stream()),
        pool_(index, home_, properties.totalGlobalMem),
        transfers_(index, home_, properties.pageableMemoryAccessUsesHostPageTables != 0),
        capture_(gpu_, home_) {}

  [[nodiscard]] std::string name() const override { return name_; }

  void free_foreign(void* pointer) noexcept override {
    wait_quietly();
    quietly_on(gpu_.index, [&] { (void)cudaFree(pointer); });
  }

  [[nodiscard]] std::optional<std::string> foreign_place(const void* address) const override {
    const DeviceScope scope(gpu_.index);
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
    if (attributes.type == cudaMemoryTypeManaged) return std::nullopt;
    if (attributes.type != cudaMemoryTypeDevice) return "host memory";
    if (attributes.device != gpu_.index) return formatted("the memory of cuda:{}", attributes.device);
    return std::nullopt;
  }

  void upload(void* destination, const void* host, const HostLines& lines) override {
    const DeviceScope scope(gpu_.index);
    const Turn turn(home_, Turn::On::home);
    transfers_.upload(destination, host, lines);
  }

  void download(void* host, const HostLines& lines, const void* source) override {
    const DeviceScope scope(gpu_.index);
    const Turn turn(home_, Turn::On::home);
    transfers_.download(host, lines, source);
  }

  void synchronize() override {
    const DeviceScope scope(gpu_.index);
    if (const GuestStream* guest = GuestStream::of(home_)) guest->lead_home();
    check(cudaStreamSynchronize(home_), "cudaStreamSynchronize");
  }

  void wait_quietly() const noexcept override {
    catch_up_with_guest();
    quietly_on(gpu_.index, [&] { (void)cudaStreamSynchronize(home_); });
  }

  void wait_for_everyone() noexcept override {
    quietly_on(gpu_.index, [&] {
      const auto lock = capture_.hold_off();  // Waiting for the whole GPU would ruin a capture.
      check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    });
  }

  [[nodiscard]] std::unique_ptr<StreamLoan> borrow(Stream stream) override {
    const DeviceScope scope(gpu_.index);
    return std::make_unique<GuestStream>(gpu_.index, home_, stream, [this] { bring_lane_home(); });
  }

  [[nodiscard]] Stream current_stream() const override {
    const GuestStream* guest = GuestStream::of(home_);
    return guest != nullptr ? guest->stream() : home_;
  }

  void run(const Call& call) override {
    const DeviceScope scope(gpu_.index);
    const std::scoped_lock lock(mutex_);
    Resources resources;  // The pool frees in stream order, so they may go as soon as the turn is over.
    const Turn turn(home_, Turn::On::guest);
    lane_.move_to(turn.stream());
    resources = lane_.launch(call);
  }

  void multiply_on_host(const Gemm& call, std::span<const Device> devices) override {
    trim_pool();                            // Its tiles do not come from the pool.
    const auto lock = capture_.hold_off();  // Destroying its handle waits for the whole GPU.
    try {
      cublas_xt_gemm(call, devices);
    } catch (const OutOfMemory& error) {
      // OutOfMemory would promise an unchanged destination.
      throw DeviceError(formatted("{}; the product may be partly written", error.what()));
    }
  }

  void get_ready_for_products() override {
    const DeviceScope scope(gpu_.index);
    const std::scoped_lock lock(mutex_);
    (void)lane_.blas();
  }

  [[nodiscard]] std::unique_ptr<Replay> prepare(const std::vector<Step>& steps) override {
    const DeviceScope scope(gpu_.index);
    return capture_.prepare(steps);
  }

  [[nodiscard]] KernelStats kernel_stats() const override { return kernels_.stats(); }

  [[nodiscard]] bool mishandles_zero_pivots(const LuFactors& factors) const override {
    const DeviceScope scope(gpu_.index);
    return lu_way(gpu_, factors) == LuWay::cublas_batched;
  }

  [[nodiscard]] bool fuses(const FusedSolve& call) const override { return can_fuse(gpu_, call); }
  [[nodiscard]] bool fuses(const Softmax& call) const override {
    if (uses_softmax_kernel(call)) return true;
    const DeviceScope scope(gpu_.index);
    return spreads_softmax(gpu_, call);
  }
  [[nodiscard]] pagewise::Way way_for(const pagewise::Decompose& call) const override {
    if (prefers_tile(call) && fits_in_tile(gpu_, call)) return pagewise::Way::tile;
    const DeviceScope scope(gpu_.index);
    return way_beyond_tiles(call, gpu_.runs_hopper_kernels());
  }
  [[nodiscard]] std::uint64_t* alarm() const override { return static_cast<std::uint64_t*>(alarm_.get()); }

 private:
  void catch_up_with_guest() const noexcept {
    if (const GuestStream* guest = GuestStream::of(home_)) guest->quietly(&GuestStream::lead_home);
  }

  void bring_lane_home() noexcept {
    quietly_on(gpu_.index, [&] {
      const std::scoped_lock lock(mutex_);
      lane_.move_to(home_);
    });
  }

  // A block belongs to the home stream, but a guest's kernels may be the first and the last to use it.
  [[nodiscard]] void* take_from_pool(std::size_t bytes) override {
    const DeviceScope scope(gpu_.index);
    void* pointer = pool_.take(bytes);
    if (const GuestStream* guest = GuestStream::of(home_)) guest->quietly(&GuestStream::follow_home);
    return pointer;
  }
  void return_to_pool(void* pointer, std::size_t bytes) noexcept override {
    catch_up_with_guest();
    pool_.give_back(pointer, bytes);
  }
  void trim_pool() override {
    const DeviceScope scope(gpu_.index);
    pool_.trim();
  }
  [[nodiscard]] std::size_t reserved_by_pool(std::size_t /*in_use*/) const override {
    const DeviceScope scope(gpu_.index);
    return pool_.reserved();
  }

  std::string name_;
  KernelCache kernels_;
  Gpu gpu_;
  std::mutex mutex_;
  Lane lane_;
  cudaStream_t home_;  ///< The lane's own stream.
  Pool pool_;
  Transfers transfers_;
  Capture capture_;
  Alarm alarm_ = make_alarm();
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
  throw DeviceError(formatted("the NVIDIA driver is unusable: {}; set CAYLEY_DEVICE=cpu to run without the GPU",
                              cudaGetErrorString(status)));
}

std::unique_ptr<Backend> make_cuda_backend(int index) {
  const int count = count_cuda_devices();
  if (index < 0 || index >= count) {
    throw DeviceError(formatted("cuda:{} is not available: this machine has {} usable GPU(s)", index, count));
  }
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties");
  const cuda::DeviceScope scope(index);
  return std::make_unique<cuda::CudaBackend>(index, properties);
}

}  // namespace cayley::detail
