// What running one case gives.
#pragma once

#include "residual.hpp"
#include "timing.hpp"

namespace bench {

struct Target {
  enum class Side { at_least, at_most };

  Side side;
  double bound;

  [[nodiscard]] bool is_met_by(double value) const { return side == Side::at_least ? value >= bound : value <= bound; }
};

[[nodiscard]] inline std::optional<Target> at_least(double bound, bool applies) {
  return applies ? std::optional(Target{Target::Side::at_least, bound}) : std::nullopt;
}

[[nodiscard]] inline std::optional<Target> at_most(double bound, bool applies) {
  return applies ? std::optional(Target{Target::Side::at_most, bound}) : std::nullopt;
}

struct Figure {
  std::string name;
  double value;
  std::optional<Target> target = {};
};

/// What one call does, from which its rate follows.
struct Work {
  double amount = 0;
  std::string_view unit = {};
};

/// Bytes read plus bytes written.
[[nodiscard]] inline Work bytes_moved(std::size_t bytes) { return {1e-9 * static_cast<double>(bytes), "GB/s"}; }

/// A complex multiply-add is eight real operations.
template <cy::Element T>
[[nodiscard]] Work multiply_adds(double count) {
  return {(cy::ComplexElement<T> ? 8e-9 : 2e-9) * count, "GF/s"};
}

struct Measurement {
  Timing timing;
  Work work;
  Residual residual;
  /// For the baseline's time over ours.
  std::optional<Target> target = {};
  std::vector<Figure> figures = {};

  /// Reports that a steady loop takes no more memory from the system.
  void add_steady_state(const Case& c) {
    figures.push_back({"allocs", timing.allocations_per_call});
    figures.push_back({"growth", timing.reserved_growth, at_most(0, c.has_targets)});
  }
};

}  // namespace bench
