// Matrices from the SuiteSparse collection.
#include <cmath>

#include "support/data.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

struct Known {
  const char* name;
  Index n;
  double condition;  ///< In the 1-norm, to two digits.
};

template <class T>
void check_inverts(const std::string& folder, const Known& known) {
  CAPTURE(known.name);
  const auto a = load<T>(folder + "/" + known.name + ".mtx");
  REQUIRE(a.shape() == Shape{known.n, known.n});
  CHECK(inverse_ratios(a, inverse(a)).smaller < ratio_limit);
  const auto b = gaussian<T>({known.n, 2}, 1);
  CHECK(solve_ratio(a, solve(a, b), b) < ratio_limit);
  const Lu<T> factors = lu(a);
  CHECK(lu_ratio(a, factors.lower(), factors.upper(), factors.row_order()) < ratio_limit);
  CHECK(std::abs(rcond(a).value() * known.condition - 1) < 0.05);
}

}  // namespace

CAYLEY_TEST_ALL("matrices from applications are inverted within the ratios", "[data]") {
  const auto folder = data_path("matrices");
  if (!folder) CAYLEY_SKIP("CAYLEY_TEST_DATA is not set");
  for (const Known& known : {Known{"west0067", 67, 4.3e2}, {"bfwa62", 62, 1.5e3}})
    check_inverts<TestType>(*folder, known);

  const auto singular = load<TestType>(*folder + "/gent113.mtx");
  CHECK_REFUSED(inverse(singular), SingularMatrix, "inverse", "singular");
  CHECK_REFUSED(solve(singular, singular.col(0)), SingularMatrix, "solve", "singular");
  CHECK(try_inverse(broadcast(singular, {113, 113, 4})).ok.to_host() == std::vector<bool>(4, false));
}

TEST_CASE("ill-conditioned and large matrices from applications are inverted in double precision", "[data]") {
  const auto folder = data_path("matrices");
  if (!folder) CAYLEY_SKIP("CAYLEY_TEST_DATA is not set");
  for (const Known& known : {Known{"west0479", 479, 1.4e12},
                             {"impcol_a", 207, 4.4e7},
                             {"olm1000", 1000, 3.1e6},
                             {"494_bus", 494, 3.9e6},
                             {"LFAT5", 14, 2.1e8},
                             {"tumorAntiAngiogenesis_2", 305, 2.0e10}}) {
    check_inverts<double>(*folder, known);
  }
  check_inverts<Complex>(*folder, {"young1c", 841, 1.0e3});
}

TEST_CASE("the determinant of olm1000 overflows, but its logarithm is right", "[data]") {
  const auto path = data_path("matrices/olm1000.mtx");
  if (!path) CAYLEY_SKIP("CAYLEY_TEST_DATA is not set");
  const Mat a = load<double>(*path);
  const auto [sign, log_abs] = slogdet(a);
  CHECK(std::abs(log_abs.value() - 4728.9147418) < 1e-7);
  CHECK(det(a).value() == sign.value() * infinite);
  CHECK(largest(host(cofactors(a))) == infinite);
}

}  // namespace cayley::test
