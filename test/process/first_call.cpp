// Many threads start the library at the same moment, and between them each part of it that starts on first use.
#include <cayley/cayley.hpp>

#include <array>
#include <future>
#include <latch>
#include <vector>

namespace {

namespace cy = cayley;
using Mat = cy::Matrix<double>;

bool inverts() { return inverse(Mat{{1, 2}, {2, 0}}).to_rows() == Mat{{0, 0.5}, {0.5, -0.25}}.to_rows(); }

bool solves() { return sum(solve(2 * Mat::identity(200), Mat::ones({200, 1}))).value() == 100; }

bool multiplies() { return (Mat::ones({40, 40}) * Mat::ones({40, 40})).at(3, 4) == 40; }

bool fuses() {
  return sum(map([](auto x) { return x * x + 2 * x; }, Mat::ones({3, 3}))).value() == 27;
}

bool records() {
  Mat a = Mat::ones({2, 2});
  cy::record([&] { a = a * a; }).run();
  return a.at(0, 0) == 2;
}

bool enters_arena() {
  cy::Arena arena("first");
  const auto scope = arena.enter();
  const Mat a = Mat::uniform({4, 4}, 1);
  return arena.bytes_in_use() == 16 * sizeof(double);
}

}  // namespace

int main() {
  constexpr std::array first_calls{inverts, solves, multiplies, fuses, records, enters_arena};
  constexpr int thread_count = 4 * first_calls.size();
  std::latch start(thread_count);
  std::vector<std::future<bool>> results;
  for (int thread = 0; thread < thread_count; ++thread) {
    results.push_back(std::async(std::launch::async, [&start, call = first_calls[thread % first_calls.size()]] {
      start.arrive_and_wait();
      return call();
    }));
  }

  int failures = 0;
  for (auto& result : results) failures += result.get() ? 0 : 1;
  return failures;
}
