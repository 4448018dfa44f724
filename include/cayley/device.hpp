// Where matrices live, and how much memory they take there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace cayley {

/// The CPU, or one GPU. Naming a device does not start it.
class Device {
 public:
  [[nodiscard]] static constexpr Device cpu() noexcept { return {false, 0}; }
  [[nodiscard]] static constexpr Device cuda(int index = 0) noexcept { return {true, index}; }

  [[nodiscard]] constexpr bool is_gpu() const noexcept { return is_gpu_; }
  /// CUDA's number for this GPU.
  [[nodiscard]] constexpr int index() const noexcept { return index_; }
  /// "cpu", or for example "cuda:0 (NVIDIA H100 80GB HBM3)". Throws DeviceError if there is no such GPU.
  [[nodiscard]] std::string name() const;

  friend constexpr bool operator==(Device, Device) = default;

 private:
  constexpr Device(bool is_gpu, int index) noexcept : is_gpu_(is_gpu), index_(index) {}

  bool is_gpu_;
  int index_;
};

/// The number of GPUs: 0 without an NVIDIA driver, or in a build without CUDA.
/// Throws DeviceError if a driver is present but unusable.
[[nodiscard]] int gpu_count();

/// Where this thread makes new matrices. It starts as CAYLEY_DEVICE (cpu, cuda or cuda:N) or, if that is
/// unset, as the first GPU, or the CPU where there is none. Throws DeviceError if that device is unusable.
[[nodiscard]] Device current_device();

/// Changes this thread's current device. Throws DeviceError if it is unusable.
void set_device(Device device);

/// Waits until the device has finished all its work.
void synchronize(Device device = current_device());

/// Which code solves and multiplies on a GPU.
enum class Route : unsigned char {
  fastest,  ///< Cayley's own kernels where they are faster, and cuBLAS and cuSOLVER elsewhere.
  vendor,   ///< cuBLAS and cuSOLVER alone.
};

/// The route of the whole process. It starts as CAYLEY_ROUTE (fastest or vendor), or as `fastest` if that is unset.
/// Throws DeviceError for any other value. A factorization or a graph keeps the route with which it was made.
[[nodiscard]] Route current_route();
void set_route(Route route);

struct MemoryStats {
  std::size_t bytes_in_use = 0;       ///< By matrices, graphs, arenas and the workspaces of running calls.
  std::size_t peak_bytes_in_use = 0;  ///< Since the start, or since the last `trim_memory`.
  std::size_t bytes_reserved = 0;     ///< Held by the pool, in use or not.
  std::uint64_t allocations = 0;      ///< Blocks that the pool has handed out since the start.
};

[[nodiscard]] MemoryStats memory_stats(Device device = current_device());

/// Waits, gives the pool's unused memory back to the system, and restarts the peak.
void trim_memory(Device device = current_device());

/// Where this process got the GPU kernels of its formulas.
struct KernelStats {
  std::uint64_t compiled = 0;
  std::uint64_t read_from_disk = 0;
};

[[nodiscard]] KernelStats kernel_stats(Device device = current_device());

}  // namespace cayley
