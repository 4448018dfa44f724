// The checks around LAPACK's Cholesky factorization. That is so quick that they must use the whole GPU even for a few
// pages, so each strip of columns has a team of its own.
#pragma once

#include "backend/pagewise/staging.hpp"

namespace cayley::pagewise {

/// The largest entry of a positive definite matrix is on its diagonal.
template <class T, class Team, class Source>
CAYLEY_PORTABLE int diagonal_exponent(const Team& team, const Source& a, Index n) {
  return exponent_of(largest_entry<T>(team, [&](auto i, auto) { return a(i, i); }, n, 1));
}

template <class T>
struct Strip {
  CAYLEY_PORTABLE Strip(const CholeskyStrips& call, Index number)
      : count((call.rows + call.cols - 1) / call.cols),
        page(number / count),
        first(number % count * call.cols),
        end(first + call.cols < call.rows ? first + call.cols : call.rows),
        l{static_cast<T*>(call.lower) + page * call.rows * call.rows, 1, call.rows} {}

  template <class Team>
  CAYLEY_PORTABLE void clear_above_diagonal(const Team& team) const {
    share_entries(team, end, end - first, [&](Index i, Index j) {
      if (i < first + j) l(i, first + j) = T(0);
    });
  }

  Index count, page, first, end;
  Page<T> l;
};

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const StageCholesky& call, Index number, void* /*scratch*/) {
  const Strip<T> strip(call, number);
  const Page<const T> a = page_of<const T>(call.a, strip.page);
  const Asymmetry sums =
      take_lower_triangle<T>(team, a, call.rows, strip.first, strip.end, diagonal_exponent<T>(team, a, call.rows),
                             [&](Index i, Index j, T entry) { strip.l(i, j) = entry; });
  strip.clear_above_diagonal(team);  // cuSOLVER loads it, though it does not use it.
  if (team.rank() == 0) call.sums[number] = sums;
}

/// potrf may use the other triangle for its work, and need not see a pivot that is NaN. The last pivot is then NaN
/// too. Another strip overwrites that only if the page is refused anyway.
template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const FinishCholesky& call, Index number, void* /*scratch*/) {
  const Strip<T> strip(call, number);
  const Index n = call.rows;
  const bool is_positive = call.info[strip.page] == 0 && element::real_part(strip.l(n - 1, n - 1)) > 0;
  Asymmetry sums{0, 0, true};
  share_range(team, 0, strip.count, [&](Index k) { sums = sums + call.sums[strip.page * strip.count + k]; });
  sums = team.reduce(sums, [](Asymmetry p, Asymmetry q) { return p + q; });
  const Fault fault = first_of(fault_of<T>(sums), is_positive ? Fault::none : Fault::not_positive_definite);

  if (fault == Fault::none) {
    strip.clear_above_diagonal(team);
  } else {
    fill_with_nan(team, Page<T>{&strip.l(0, strip.first), 1, n}, n, strip.end - strip.first);
  }
  if (strip.first == 0) report(team, call.report, strip.page, fault);
}

}  // namespace cayley::pagewise
