// Timing a call beside its baseline.
#pragma once

#include <cayley/device.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench {

struct Call {
  std::function<void()> run;
  std::string name = {};  ///< Of a baseline.
  /// Returns once the result is complete. It is timed.
  std::function<void()> wait = [] { cayley::synchronize(); };
  /// Restores what `run` overwrites, before each sample. It is not timed.
  std::function<void()> prepare = [] {};
};

enum class Pace {
  /// A sample is one call and a wait: the latency.
  single,
  /// A sample is about 2 ms of calls and one wait, so that the wait does not hide the cost of a short call.
  back_to_back
};

struct Timing {
  double seconds = 0;  ///< The median, for one call.
  std::string baseline = {};
  std::optional<double> baseline_seconds = {};
  int samples = 0;
  int calls_per_sample = 1;
  double allocations_per_call = 0;
  double reserved_growth = 0;  ///< In bytes, over all samples after the warm-up.
};

/// The seconds that one of `calls` calls takes, with the last result complete.
double sample(const Call& call, int calls = 1);

[[nodiscard]] double median(std::vector<double> values);

/// Warms up, then takes samples for about `seconds`. The two calls take turns, so that both meet the same clocks.
/// At a single pace the baseline may be empty.
[[nodiscard]] Timing time_calls(const Call& ours, const Call& baseline, Pace pace, double seconds);

}  // namespace bench
