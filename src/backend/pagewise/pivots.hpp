// Whether partial pivoting has lost the matrix, so that complete pivoting must take over.
//
// The entries can double at each step however well conditioned A is, as in Wilkinson's matrix or in multiple shooting.
// And where rows differ in scale by more than the type's range, the multipliers underflow. Both show in U.
#pragma once

#include "backend/pagewise/row_scales.hpp"

#include <cstdint>

namespace cayley::pagewise {

enum class Symptom : std::uint16_t { none, small_pivot, growth };

enum class Factors { usable, lost, not_finite };

/// An entry of U is at most its column's 1-norm in A times the largest entry of L⁻¹, which is seldom above 10.
inline constexpr int most_growth = 64;

/// Growth can also rise and fall again beside the pivots. That takes many steps, so it shows in one diagonal of this
/// many.
inline constexpr int sampled_diagonals = 8;

/// What some columns of A and of U show.
template <class R>
struct Pivots {
  R norm = 0;                        ///< The largest 1-norm of those columns of A, or NaN.
  R least = element::infinity<R>();  ///< Of their pivots. Negative if U has outgrown a column.

  template <class T>
  CAYLEY_PORTABLE static Pivots of(T pivot, R column_norm) {
    const R size = element::largest_part(pivot);
    return {column_norm, is_in_range(pivot) && size <= most_growth * column_norm ? size : -1};
  }

  CAYLEY_PORTABLE static Pivots merge(Pivots p, Pivots q) {
    return {element::larger(p.norm, q.norm), p.least < q.least ? p.least : q.least};
  }

  /// For all columns, given the largest of any other entries of U. There is one if A is not finite.
  [[nodiscard]] CAYLEY_PORTABLE Symptom symptom(R peak = 0) const {
    if (least < 0 || peak > most_growth * norm) return Symptom::growth;
    return least < element::tiny<R> * (1 + norm) ? Symptom::small_pivot : Symptom::none;
  }
};

/// Reads all of A, so it is for pages with a symptom. Most of those are merely singular.
template <class T, class Team>
CAYLEY_PORTABLE Factors diagnose(const Team& team, Page<const T> a, Index n, Symptom symptom) {
  const auto rows = row_scales<T>(team, a, n);
  if (!element::is_finite(rows.most)) return Factors::not_finite;
  // A triangle with its rows in any order needs no multipliers. Any other matrix with as many is plainly singular.
  const bool is_exact = rows.leading_zeros >= n * (n - 1) / 2;
  const bool has_underflowed = symptom == Symptom::small_pivot && rows.are_out_of_range() && !is_exact;
  return symptom == Symptom::growth || has_underflowed ? Factors::lost : Factors::usable;
}

template <class T, class Team>
CAYLEY_PORTABLE Factors inspect(const Team& team, const Measured& call, Index page) {
  using R = Real<T>;
  const Index n = call.rows;
  const Page<const T> lu = packed_page<const T>(call.lu, call, page);
  const R* norms = static_cast<const R*>(call.a_column_sums) + page * n;
  Pivots<R> pivots;
  share_range(team, 0, n, [&](Index j) { pivots = Pivots<R>::merge(pivots, Pivots<R>::of(lu(j, j), norms[j])); });
  const auto sample = [&](Index k, Index j) {
    const Index i = j - sampled_diagonals / 2 - k * sampled_diagonals;
    return i < 0 ? 0 : element::largest_part(lu(i, j)) - most_growth * norms[j];
  };
  share_loads(team, (n + sampled_diagonals / 2 - 1) / sampled_diagonals, n, sample, [&](Index, Index, R excess) {
    if (excess > 0) pivots.least = -1;
  });
  pivots = team.reduce(pivots, [](Pivots<R> p, Pivots<R> q) { return Pivots<R>::merge(p, q); });
  const Symptom symptom = pivots.symptom();
  return symptom == Symptom::none ? Factors::usable : diagnose<T>(team, original_page<T>(call, page), n, symptom);
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Inspect& call, Index page, void* /*scratch*/) {
  const bool is_lost = inspect<T>(team, call, page) == Factors::lost;
  if (team.rank() == 0) static_cast<Real<T>*>(call.is_lost)[page] = is_lost ? 1 : 0;
}

}  // namespace cayley::pagewise
