// Seeded random expression trees, with their values from Eigen.
#pragma once

#include <string>

#include "support/inputs.hpp"

namespace cayley::test {

template <Element T>
struct RandomFormula {
  Expr<T> expr;
  Reference expected;
  /// No entry of a right answer is further from `expected` than this many epsilons.
  double error_bound = 0;
  std::string text;
  /// Most leaves are views of this matrix, so a block of it is a destination that aliases them. It has at least the
  /// formula's extents.
  Matrix<T> shared;
};

/// A tree of element functions, views, transposes, broadcasts, concatenations, bias edges, products and reductions on
/// the current device. Its reductions are computed now, and the rest when `expr` is assigned.
template <Element T>
[[nodiscard]] RandomFormula<T> random_formula(unsigned seed);

}  // namespace cayley::test
