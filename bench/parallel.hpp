// Spreading a reference computation over the host's cores.
#pragma once

#include <algorithm>
#include <future>
#include <thread>

#include "case.hpp"

namespace bench {

/// `work(first, last)` for consecutive parts of 0 to `count`, in order. One item costs about `cost` operations.
template <class Work>
[[nodiscard]] auto in_parts(Index count, Index cost, const Work& work) {
  constexpr Index worth_a_thread = 100'000;
  static const Index cores = std::max(1U, std::thread::hardware_concurrency());
  const Index parts = std::min({count * cost / worth_a_thread + 1, cores, count});
  const std::launch policy = parts > 1 ? std::launch::async : std::launch::deferred;

  using Part = decltype(work(count, count));
  std::vector<std::future<Part>> running;
  running.reserve(static_cast<std::size_t>(parts));
  for (Index part = 0; part < parts; ++part) {
    running.push_back(std::async(policy, std::cref(work), count * part / parts, count * (part + 1) / parts));
  }
  std::vector<Part> results;
  results.reserve(running.size());
  for (auto& part : running) results.push_back(part.get());
  return results;
}

}  // namespace bench
