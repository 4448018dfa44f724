#include "timing.hpp"

#include <algorithm>
#include <chrono>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int fewest_samples = 7;
constexpr int most_samples = 1001;
constexpr double back_to_back_seconds = 2e-3;
// Below the depth of CUDA's launch queue, at which a launch would start to wait.
constexpr double most_calls_per_sample = 250;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

}  // namespace

double sample(const Call& call, int calls) {
  call.prepare();
  cayley::synchronize();
  const auto start = Clock::now();
  for (int i = 0; i < calls; ++i) call.run();
  call.wait();
  return seconds_since(start) / calls;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Timing time_calls(const Call& ours, const Call& baseline, Pace pace, double seconds) {
  Timing timing{.baseline = baseline.name};
  int& calls = timing.calls_per_sample;
  if (pace == Pace::back_to_back) {
    // The first call of each loads its kernels.
    sample(ours);
    sample(baseline);
    const double faster = std::min(sample(ours), sample(baseline));
    calls = static_cast<int>(std::clamp(back_to_back_seconds / faster, 1.0, most_calls_per_sample));
  }
  sample(ours, calls);
  if (baseline.run) sample(baseline, calls);

  std::vector<double> our_times;
  std::vector<double> baseline_times;
  std::uint64_t allocations = 0;
  const std::size_t reserved = cayley::memory_stats().bytes_reserved;
  const auto start = Clock::now();
  while (timing.samples < fewest_samples || (timing.samples < most_samples && seconds_since(start) < seconds)) {
    const std::uint64_t before = cayley::memory_stats().allocations;
    our_times.push_back(sample(ours, calls));
    allocations += cayley::memory_stats().allocations - before;
    if (baseline.run) baseline_times.push_back(sample(baseline, calls));
    ++timing.samples;
  }

  timing.seconds = median(our_times);
  if (baseline.run) timing.baseline_seconds = median(baseline_times);
  timing.allocations_per_call = static_cast<double>(allocations) / (timing.samples * calls);
  timing.reserved_growth = static_cast<double>(cayley::memory_stats().bytes_reserved) - static_cast<double>(reserved);
  return timing;
}

}  // namespace bench
