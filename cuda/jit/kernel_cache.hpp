// The kernels of fused formulas for one GPU: loaded, or on disk, or compiled now.
#pragma once

#include <cayley/device.hpp>

#include "jit/disk_cache.hpp"
#include "kernels/plan.hpp"

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace cayley::detail::cuda {

class KernelCache {
 public:
  /// `wait` returns when the GPU has finished its work. It is called before a kernel is unloaded.
  KernelCache(int architecture, std::function<void()> wait);

  /// The kernel stays loaded for as long as the result is held.
  [[nodiscard]] std::shared_ptr<const ElementKernel> kernel_for(const Program& program);
  [[nodiscard]] KernelStats stats() const;

 private:
  struct Entry {
    std::shared_ptr<const ElementKernel> kernel;
    std::uint64_t last_use;
  };

  [[nodiscard]] std::shared_ptr<const ElementKernel> load(const Program& program);

  int architecture_;
  std::function<void()> wait_;
  DiskCache disk_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, Entry> loaded_;
  std::uint64_t uses_ = 0;
  KernelStats stats_;
};

}  // namespace cayley::detail::cuda
