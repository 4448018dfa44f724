// What nearly every test file needs.
#pragma once

#include <cayley/cayley.hpp>

#include <array>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/compare.hpp"

namespace cayley::test {

using Mat = Matrix<double>;

/// What `Graph::calls` returns.
using Calls = std::vector<std::string>;

inline constexpr std::array all_ops{Op::none, Op::transpose, Op::adjoint};
inline constexpr std::array all_axes{Axis::each_column, Axis::each_row, Axis::across_pages};
inline constexpr std::array all_edges{Edge::left, Edge::right, Edge::top, Edge::bottom};
inline constexpr std::array both_routes{Route::fastest, Route::vendor};
inline constexpr std::array all_layouts{Layout::row_major, Layout::col_major};

/// The blocks that the pool hands out while `body` runs.
template <class Body>
[[nodiscard]] std::uint64_t allocations_in(const Body& body) {
  const std::uint64_t before = memory_stats().allocations;
  body();
  return memory_stats().allocations - before;
}

/// Changes the current device until the end of the scope.
class OnDevice {
 public:
  explicit OnDevice(Device device) { set_device(device); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { set_device(previous_); }

 private:
  Device previous_ = current_device();
};

/// Changes the route until the end of the scope.
class OnRoute {
 public:
  explicit OnRoute(Route route) { set_route(route); }
  OnRoute(const OnRoute&) = delete;
  OnRoute& operator=(const OnRoute&) = delete;
  ~OnRoute() { set_route(previous_); }

 private:
  Route previous_ = current_route();
};

}  // namespace cayley::test
