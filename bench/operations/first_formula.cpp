// What a formula costs the first time that it runs.
#include <cayley/cayley.hpp>

#include <algorithm>

#include "catalog.hpp"

namespace bench {
namespace {

constexpr int formulas_per_case = 5;

/// Numbers are arguments of a kernel, so only another structure compiles anew: the digits of `serial` choose it.
template <class X>
X formula(unsigned serial, X x) {
  for (; serial > 1; serial /= 2) x = serial % 2 == 0 ? X(exp(-x)) : X(tanh(x));
  return x;
}

template <class T>
Measurement measure_first_formula(const Case& c) {
  // From 8, a formula has three functions or more.
  static unsigned next_serial = 8;
  Inputs<T> inputs(c);
  const Input<T> a = inputs.random(c.size.shape());
  const Input<T> b = inputs.random(c.size.shape());
  auto result = cy::Matrix<T>::zeros(c.size.shape());

  const std::uint64_t compiled_before = cy::kernel_stats().compiled;
  std::vector<double> times;
  Residual residual;
  for (int i = 0; i < formulas_per_case; ++i) {
    const unsigned serial = next_serial++;
    times.push_back(sample({[&] { result = formula(serial, hadamard(a.view, b.view)) + a.view; }}));
    const auto expected = [&](Index row, Index col, Index page) {
      return formula(serial, a.host(row, col, page) * b.host(row, col, page)) + a.host(row, col, page);
    };
    residual.include(entry_residual(result_of(result), expected).ratio);
  }

  const auto compiled = static_cast<double>(cy::kernel_stats().compiled - compiled_before);
  const std::optional<Target> target = at_most(200, c.has_targets && compiled >= formulas_per_case);
  return {.timing = {.seconds = median(times), .samples = formulas_per_case},
          .work = bytes_moved(3 * bytes_of<T>(result.shape())),
          .residual = residual,
          .figures = {{"median_ms", 1e3 * median(times), target},
                      {"slowest_ms", 1e3 * std::ranges::max(times), target},
                      {"compiled", compiled}}};
}

}  // namespace

void add_first_formula(Catalog& catalog) {
  const Plan plan{"formulas", {"1001"}, {"101"}, {"7x5"}, InTargets::in_double};
  const char* statement = "the first run of a formula that is in no cache";
  catalog.add<float>(plan, "first-formula", statement, measure_first_formula<float>);
  catalog.add<double>(plan, "first-formula", statement, measure_first_formula<double>);
}

}  // namespace bench
