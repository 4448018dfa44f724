// How far apart the rows of a square matrix are in scale.
#pragma once

#include "backend/pagewise/team.hpp"

namespace cayley::pagewise {

template <class R>
struct RowScales {
  R least, most;        ///< Of the rows' largest entries. Rows of zeros do not count, and NaN does.
  Index leading_zeros;  ///< Of all rows together.

  /// Otherwise what an underflow in the elimination loses is less than its row's rounding errors.
  [[nodiscard]] CAYLEY_PORTABLE bool are_out_of_range() const {
    return least < element::tiny<R> * element::larger(most, R(1));
  }
};

template <class T, class Team>
CAYLEY_PORTABLE RowScales<Real<T>> row_scales(const Team& team, Page<const T> a, Index n) {
  using Scales = RowScales<Real<T>>;
  const auto merge = [](Scales p, Scales q) {
    return Scales{element::smaller(p.least, q.least), element::larger(p.most, q.most),
                  p.leading_zeros + q.leading_zeros};
  };
  Scales scales{element::infinity<Real<T>>(), 0, 0};
  share_range(team, 0, n, [&](Index i) {
    Real<T> size = 0;
    CAYLEY_UNROLL(1)
    for (Index j = 0; j < n; ++j) {
      size = element::larger(size, element::largest_part(a(i, j)));
      scales.leading_zeros += size == 0 ? 1 : 0;
    }
    if (size != 0) scales = merge(scales, {size, size, 0});
  });
  return team.reduce(scales, merge);
}

}  // namespace cayley::pagewise
