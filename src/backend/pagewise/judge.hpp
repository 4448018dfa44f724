// Whether a matrix is singular to working precision.
//
// A zero pivot misses many singular matrices, and rcond ≤ ε alone refuses good ones that are badly scaled. So a small
// rcond only raises the question, and the spectral radius of I − X·A answers it: that is at least 1 if A is singular,
// small if X is of any use, and the same however rows and columns are scaled.
#pragma once

#include "backend/element/random.hpp"
#include "backend/pagewise/double_double.hpp"
#include "backend/pagewise/pivots.hpp"
#include "backend/pagewise/solve_again.hpp"

#include <type_traits>

namespace cayley::pagewise {

/// Twice the digits of T.
template <class T>
using Wide = element::WithParts<T, std::conditional_t<std::is_same_v<Real<T>, float>, double, element::DoubleDouble>>;

/// Into how many slices the columns are cut, so that a large team has work for every member.
CAYLEY_PORTABLE Index slices_for(Index n, Index team_size) {
  constexpr Index most = 32;
  const Index slices = n == 0 ? 1 : team_size / n;
  return slices < 1 ? 1 : slices > most ? most : slices;
}

/// Calls `take(i, (M·v)ᵢ)` for each row, and syncs.
template <class T, class Team, class Take>
CAYLEY_PORTABLE void multiply_wide(const Team& team, Page<const T> m, Index n, const Wide<T>* v, Wide<T>* partial,
                                   Take take) {
  const Index slices = slices_for(n, team.size());
  share_entries(team, n, slices, [&](Index i, Index slice) {
    auto sum = element::convert<Wide<T>>(0.0);
    CAYLEY_UNROLL(4)
    for (Index j = slice; j < n; j += slices) sum = sum + element::convert<Wide<T>>(m(i, j)) * v[j];
    partial[i + slice * n] = sum;
  });
  team.sync();
  share_range(team, 0, n, [&](Index i) {
    Wide<T> sum = partial[i];
    for (Index slice = 1; slice < slices; ++slice) sum = sum + partial[i + slice * n];
    take(i, sum);
  });
  team.sync();
}

/// The geometric mean of the growth in the last four of eight power steps on I − X·A. Any one step can mislead.
template <class T, class Team>
CAYLEY_PORTABLE double residual_radius(const Team& team, Page<const T> a, Page<const T> x, Index n, void* scratch) {
  constexpr int steps = 8;
  constexpr int counted = 4;
  auto* v = static_cast<Wide<T>*>(scratch);
  Wide<T>* image = v + n;
  Wide<T>* partial = image + n;

  share_range(team, 0, n, [&](Index i) {
    v[i] = element::convert<Wide<T>>(element::random_pair(element::philox(0, 0, i), true, 1.0).re);
  });
  team.sync();

  double log_growth = 0;
  for (int step = 0; step < steps; ++step) {
    double growth = 0;
    multiply_wide<T>(team, a, n, v, partial, [&](Index i, Wide<T> sum) { image[i] = sum; });
    multiply_wide<T>(team, x, n, image, partial, [&](Index i, Wide<T> sum) {
      v[i] = v[i] - sum;
      growth = element::larger(growth, element::largest_part(element::convert<element::WithParts<T, double>>(v[i])));
    });
    growth = largest(team, growth);
    if (growth < 0x1p-1000) return 0;
    if (!element::is_finite(growth)) return growth;
    if (step >= steps - counted) log_growth += element::log(growth);
    share_range(team, 0, n, [&](Index i) { v[i] = v[i] * Real<Wide<T>>(1 / growth); });
    team.sync();
  }
  return element::exp(log_growth / counted);
}

/// Whether a matrix with a small rcond is regular all the same.
template <class T, class Team>
CAYLEY_PORTABLE bool has_small_residual(const Team& team, Page<const T> a, Page<const T> x, Index n, void* scratch) {
  return residual_radius<T>(team, a, x, n, scratch) < 0.125;
}

template <class T>
std::size_t scratch_bytes(const Judge& call, Index team_size) {
  static_assert(3 * sizeof(Wide<T>) >= Elimination<T>::scratch_bytes(1));
  return (2 + slices_for(call.rows, team_size)) * call.rows * sizeof(Wide<T>);
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Judge& call, Index page, void* scratch) {
  struct Norms {
    double a, x;
  };
  const Index n = call.rows;
  const Page<const T> a = original_page<T>(call, page);
  const Factors factors = inspect<T>(team, call, page);

  Norms norms{0, 0};
  const auto merge = [](Norms p, Norms q) { return Norms{element::larger(p.a, q.a), element::larger(p.x, q.x)}; };
  share_range(team, 0, n, [&](Index j) {
    const double x_sum = static_cast<const Real<T>*>(call.x_column_sums)[page * n + j];
    norms = merge(norms, {static_cast<const Real<T>*>(call.a_column_sums)[page * n + j],
                          call.info[page] == 0 ? x_sum : element::infinity<double>()});
  });
  norms = team.reduce(norms, merge);
  if (factors == Factors::lost) {
    norms.x = solve_again<T>(team, a, packed_page<T>(call.x, call, page), n, call.systems, page, scratch);
  }

  double rcond = 0;
  bool regular = false;
  if (factors == Factors::not_finite) {
    rcond = element::not_a_number<double>();
  } else if (element::is_finite(norms.x)) {
    rcond = n == 0 ? 1 : 1 / (norms.a * norms.x);
    regular = rcond > element::epsilon<Real<T>> ||
              has_small_residual<T>(team, a, packed_page<const T>(call.x, call, page), n, scratch);
  }
  if (team.rank() == 0) {
    static_cast<Real<T>*>(call.rcond)[page] = static_cast<Real<T>>(rcond);
    static_cast<Real<T>*>(call.regular)[page] = regular ? 1 : 0;
  }
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Seal& call, Index page, void* /*scratch*/) {
  const Page<T> x = packed_page<T>(call.x, call, page);
  const bool ok = static_cast<const Real<T>*>(call.regular)[page * call.regular_stride] != 0 &&
                  all_finite(team, x, call.rows, call.cols);
  if (!ok) fill_with_nan(team, x, call.rows, call.cols);
  if (team.rank() == 0) call.ok[page] = ok;
}

}  // namespace cayley::pagewise
