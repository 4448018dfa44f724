// Seeded random formulas agree with Eigen, whatever their destination.
#include "support/random_formula.hpp"
#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("random formulas agree with Eigen", "[property]") {
  using T = TestType;
  // A GPU compiles each formula, so it gets few, and different ones for each type.
  const unsigned count = current_device().is_gpu() ? 25 : 400;
  const unsigned first = 1000 * sizeof(T) + (ComplexElement<T> ? 500 : 0);
  for (unsigned seed = first; seed < first + count; ++seed) {
    RandomFormula<T> formula = random_formula<T>(seed);
    const Shape shape = formula.expected.shape();
    CAPTURE(seed, shape, formula.text);
    const Reference bound = Reference::constant(shape, formula.error_bound);
    CHECK(within(formula.expr, formula.expected, bound, 1));

    // Into a block of the matrix that it reads, directly or as a recorded step. Nothing around the block may change.
    const Reference before = host(formula.shared);
    const auto assign = [&] {
      formula.shared.page_range(0, shape.pages).block(0, 0, shape.rows, shape.cols) = formula.expr;
    };
    if (seed % 2 == 0) {
      assign();
    } else {
      record(assign).run();
    }
    CHECK(within(formula.shared, before.with(formula.expected, 0, 0),
                 Reference::constant(before.shape(), 0).with(bound, 0, 0), 1));
  }
}

}  // namespace cayley::test
