// Square matrices that try a solver in ways that random ones do not.
#pragma once

#include <string>

#include "support/inputs.hpp"

namespace cayley::test {

/// U·diag(value(t))·Vᴴ with random unitary U and V, where t goes from 0 to 1 in n steps.
[[nodiscard]] Reference with_singular_values(Index n, const std::function<double(double)>& value, unsigned seed,
                                             Field field);

/// Different pages with singular values from 1/√2 to √2, so that |det| is 1. They need pivoting.
[[nodiscard]] Reference well_conditioned(Index n, Index pages, unsigned seed, Field field);

template <Element T>
[[nodiscard]] Matrix<T> well_conditioned(Index n, Index pages, unsigned seed) {
  return upload<T>(well_conditioned(n, pages, seed, field_of<T>));
}

[[nodiscard]] Reference hilbert(Index n);

/// What a solver owes a family.
enum class Duty { both_residuals, one_residual, answer_or_refuse, refuse };

struct Family {
  std::string name;
  Duty duty;
  Reference matrix;
};

/// One n×n matrix of each family, for a type with that epsilon. n is at least 2.
[[nodiscard]] std::vector<Family> families(Index n, Field field, double precision);

/// The same, and matrices that lack more of their rank, cut to that many rows and columns.
[[nodiscard]] std::vector<Family> families_of_any_rank(Index rows, Index cols, Field field, double precision);

}  // namespace cayley::test
