// Several threads at once. Catch2's checks are not thread-safe, so threads return their verdicts.
#include <algorithm>
#include <future>
#include <latch>

#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

void check_in_four_threads(const std::function<Verdict(unsigned)>& work) {
  std::vector<std::future<Verdict>> threads;
  for (unsigned id = 0; id < 4; ++id) {
    threads.push_back(std::async(std::launch::async, [&work, id] {
      Verdict verdict;
      for (unsigned round = 0; round < 10 && verdict; ++round) verdict = work(10 * id + round);
      return verdict;
    }));
  }
  for (auto& thread : threads) CHECK(thread.get());
}

template <class F>
auto in_another_thread(const F& function) {
  return std::async(std::launch::async, function).get();
}

}  // namespace

TEST_CASE("threads solve with a matrix and a factorization that they share", "[threads]") {
  const Mat a = well_conditioned<double>(60, 1, 1);
  const Lu<double> factors = lu(a);
  check_in_four_threads([&](unsigned seed) {
    const Mat x = gaussian<double>({60, 3}, seed);
    const Mat b = a * x;
    return close(hconcat(solve(a, b), factors.solve(b), inverse(a) * b), hconcat(x, x, x), 60 * ratio_limit);
  });
}

TEST_CASE("threads meet the same new formula at once", "[threads]") {
  const Mat shared = whole<double>({513, 700}, 99);
  const Reference r = host(shared);
  check_in_four_threads([&](unsigned seed) {
    const auto formula = [&](const auto& x) { return sum(hadamard(x + seed, 1 - square(x))); };
    return same(formula(shared), formula(r));
  });
}

TEST_CASE("threads write their own parts of a matrix", "[threads]") {
  Mat a = Mat::zeros({100, 40});
  check_in_four_threads([&](unsigned col) {
    a.col(col).fill(col);
    return Verdict();
  });
  CHECK(same(a, Reference::generate(a.shape(), [](Index, Index j, Index) { return static_cast<double>(j); })));
}

TEST_CASE("threads record and run their own steps", "[threads][record]") {
  check_in_four_threads([](unsigned seed) {
    Mat a = whole<double>({5, 5}, seed);
    const Reference r = host(a);
    const Graph step = record([&] { a = a * a; });
    step.run();
    step.run();
    return same(a, r * r * r * r);
  });
}

TEST_CASE("what a thread made outlives it, with its work in flight", "[threads]") {
  const std::size_t in_use = memory_stats().bytes_in_use;
  {
    const Mat a = well_conditioned<double>(200, 1, 1);
    auto [product, corner, doubled, total, factors, step] = in_another_thread([&] {
      Arena arena("gone with its thread");
      const auto scope = arena.enter();
      Mat result = a * a;
      Mat dropped = 2 * a;
      const Graph negate = record([&] { result = -result; });
      negate.run();
      return std::tuple(std::move(result), dropped.block(0, 0, 2, 2), dropped + dropped, sum(dropped), lu(a), negate);
    });
    const Reference r = host(a);
    CHECK(close(product, -(r * r), 200));
    step.run();
    CHECK(close(product, r * r, 200));
    CHECK(same(corner, 2 * r.block(0, 0, 2, 2)));
    CHECK(same(doubled, 4 * r));
    CHECK(within(total, sum(2 * r), sum(abs(r)), 200));
    CHECK(close(factors.solve(product), r, 200 * ratio_limit));
  }
  CHECK(memory_stats().bytes_in_use == in_use);
}

TEST_CASE("matrices pass from thread to thread without waiting", "[threads]") {
  // Each thread frees what the one before allocated, and its own next block may be that very one.
  const auto pass_on = [](std::future<Mat> earlier) { return Mat(transpose(earlier.get()) + Mat::ones({300, 300})); };
  const Reference start = whole({300, 300}, 1, Field::real);
  std::future<Mat> baton = std::async(std::launch::async, [&] { return upload<double>(start); });
  for (int i = 0; i < 20; ++i) baton = std::async(std::launch::async, pass_on, std::move(baton));
  CHECK(same(baton.get(), start + 20));
}

TEST_CASE("threads share an arena, while others come and go and the pool is trimmed", "[threads][arena]") {
  Arena shared("shared");
  check_in_four_threads([&](unsigned seed) {
    const auto scope = shared.enter();
    const Mat a = Mat::constant({9, 9}, seed);
    Arena own("own");
    const auto inner = own.enter();
    Mat b = a + a;
    if (seed % 5 == 0) trim_memory();
    const Verdict verdict = same(sum(b), 162.0 * seed);
    own.release();
    return verdict;
  });
  CHECK(shared.bytes_in_use() == 0);
}

TEST_CASE("threads transfer through the same staging memory", "[threads][transfer]") {
  // With gaps between its columns, a transfer of any size is staged.
  constexpr Index n = 100;
  check_in_four_threads([](unsigned seed) {
    std::vector<double> values((n + 1) * n, seed);
    const Mat a = Mat::from_host(values, {n, n}, Layout::col_major, n + 1);
    (-a).copy_to(values, Layout::col_major, n + 1);
    return same(static_cast<double>(std::ranges::count(values, -1.0 * seed)), seed == 0 ? (n + 1) * n : n * n);
  });
}

TEST_CASE("threads drop a deep formula that they share", "[threads]") {
  const std::size_t in_use = memory_stats().bytes_in_use;
  std::latch ready(4);
  std::vector<std::future<void>> threads;
  {
    Expr<double> formula = Mat::ones({2, 2});
    for (int thread = 0; thread < 4; ++thread) {
      for (int i = 0; i < 20'000; ++i) formula = -formula;
      threads.push_back(std::async(std::launch::async, [&ready, own = std::optional(formula)]() mutable {
        ready.arrive_and_wait();
        own.reset();
      }));
    }
  }
  for (auto& thread : threads) thread.get();
  CHECK(memory_stats().bytes_in_use == in_use);
}

TEST_CASE("the current device, arena and recording belong to a thread", "[threads]") {
  const Device at_start = in_another_thread(current_device);
  const OnDevice cpu(Device::cpu());
  CHECK(in_another_thread(current_device) == at_start);

  Arena arena("of this thread");
  const auto scope = arena.enter();
  const auto compute = [] { return sum(Mat::ones({2, 3})); };
  const Scalar<double> elsewhere = in_another_thread(compute);
  CHECK(arena.bytes_in_use() == 0);

  double while_recording = 0;
  const Graph nothing = record([&] { while_recording = in_another_thread([&] { return compute().value(); }); });
  CHECK(while_recording == elsewhere.value());
  CHECK(nothing.calls().empty());
}

}  // namespace cayley::test
