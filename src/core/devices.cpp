#include "core/devices.hpp"

#include "core/checks.hpp"
#include "core/recording.hpp"
#include "support/text.hpp"

#include <charconv>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>

namespace cayley {
namespace detail {
namespace {

thread_local Backend* current = nullptr;

Device parse_device(std::string_view text) {
  if (text == "cpu") return Device::cpu();
  if (text == "cuda") return Device::cuda(0);
  constexpr std::string_view prefix = "cuda:";
  if (text.starts_with(prefix)) {
    int index = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + prefix.size(), end, index).ptr == end && index >= 0) return Device::cuda(index);
  }
  throw DeviceError("it must be cpu, cuda or cuda:N");
}

std::atomic<std::optional<Route>> chosen_route;

Route default_route() {
  const char* setting = std::getenv("CAYLEY_ROUTE");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text == "vendor") return Route::vendor;
  if (text.empty() || text == "fastest") return Route::fastest;
  throw DeviceError(formatted("CAYLEY_ROUTE is \"{}\", but it must be fastest or vendor", text));
}

Backend& default_backend() {
  const char* setting = std::getenv("CAYLEY_DEVICE");
  if (setting == nullptr || *setting == '\0') return backend_of(gpu_count() > 0 ? Device::cuda(0) : Device::cpu());
  try {
    return backend_of(parse_device(setting));
  } catch (const DeviceError& error) {
    throw DeviceError(formatted("CAYLEY_DEVICE is \"{}\", but {}", setting, error.what()));
  }
}

}  // namespace

Backend& backend_of(Device device) {
  struct Registry {
    std::mutex mutex;
    std::map<std::pair<bool, int>, std::unique_ptr<Backend>> backends;
  };
  // Never destroyed: a global matrix may be freed after every other static object, the CUDA runtime's included.
  static auto& registry = *new Registry;
  const std::scoped_lock lock(registry.mutex);
  std::unique_ptr<Backend>& backend = registry.backends[{device.is_gpu(), device.index()}];
  if (!backend) backend = device.is_gpu() ? make_cuda_backend(device.index()) : make_cpu_backend();
  return *backend;
}

Backend& current_backend() {
  if (current == nullptr) current = &default_backend();
  return *current;
}

Backend* common_backend(const char* operation, Backend* a, Backend* b) {
  if (a != nullptr && b != nullptr && a != b) {
    fail<DeviceError>(operation, "one matrix is on {} and another on {}; move one with to(device)", a->name(),
                      b->name());
  }
  return a != nullptr ? a : b;
}

}  // namespace detail

std::string Device::name() const { return detail::backend_of(*this).name(); }

int gpu_count() { return detail::count_cuda_devices(); }

Device current_device() { return detail::current_backend().device(); }

void set_device(Device device) { detail::current = &detail::backend_of(device); }

Route current_route() {
  if (const std::optional<Route> chosen = detail::chosen_route) return *chosen;
  static const Route initial = detail::default_route();
  return initial;
}

void set_route(Route route) { detail::chosen_route = route; }

void synchronize(Device device) {
  detail::require_not_recording("synchronize");
  detail::backend_of(device).synchronize();
}

MemoryStats memory_stats(Device device) { return detail::backend_of(device).memory_stats(); }

void trim_memory(Device device) {
  detail::require_not_recording("trim_memory");
  detail::backend_of(device).trim_memory();
}

KernelStats kernel_stats(Device device) { return detail::backend_of(device).kernel_stats(); }

}  // namespace cayley
