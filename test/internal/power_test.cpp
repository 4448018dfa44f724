// The series through which a GPU takes real powers.
#include "backend/element/power.hpp"

#include <cmath>
#include <random>

#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_REAL("the series of a power is within an ulp", "[power]") {
  using R = TestType;
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (const auto& [most_logarithm, most_exponent] : {std::pair{0.01, 1e4}, {0.4, 16}, {40, 16}, {700, 1}, {88, 1}}) {
    double worst = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
      const auto x = static_cast<R>(std::exp(most_logarithm * unit(random)));
      const auto y = static_cast<R>(most_exponent * unit(random));
      const long double exact = std::pow(static_cast<long double>(x), y);
      if (!std::isnormal(static_cast<R>(exact))) continue;
      const long double ulp = std::ldexp(epsilon<R>, std::ilogb(exact));
      worst = element::larger(worst, static_cast<double>(std::abs(element::power_by_series(x, y) - exact) / ulp));
    }
    CHECK(worst < 1);
  }
}

}  // namespace cayley::test
