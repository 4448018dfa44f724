// Several threads at once. Catch2's checks are not thread-safe, so threads return their verdicts.
#include <future>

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
