// Four threads start the library at the same moment.
#include <cayley/cayley.hpp>

#include <future>
#include <latch>
#include <vector>

int main() {
  constexpr int thread_count = 4;
  std::latch start(thread_count);
  const auto inverts = [&] {
    start.arrive_and_wait();
    const auto x = inverse(cayley::Matrix<double>{{1, 2}, {2, 0}});
    return x.to_rows() == std::vector<std::vector<double>>{{0, 0.5}, {0.5, -0.25}};
  };
  std::vector<std::future<bool>> results(thread_count);
  for (auto& result : results) result = std::async(std::launch::async, inverts);

  int failures = 0;
  for (auto& result : results) failures += result.get() ? 0 : 1;
  return failures;
}
