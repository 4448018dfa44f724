// Plain LU with partial pivoting, as LAPACK's getf2 does it: a zero column is skipped.
#pragma once

#include "backend/pagewise/elimination.hpp"

namespace cayley::pagewise {

template <class T>
std::size_t scratch_bytes(const Refactor& /*call*/, Index /*team_size*/) {
  return 0;
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Refactor& call, Index page, void* /*scratch*/) {
  if (call.info[page] == 0) return;
  const Index n = call.rows;
  const Page<const T> a = original_page<T>(call, page);
  const Page<T> w = packed_page<T>(call.lu, call, page);
  share_entries(team, n, n, [&](Index i, Index j) { w(i, j) = a(i, j); });
  team.sync();

  Index first_zero = 0;
  for (Index k = 0; k < n; ++k) {
    const Index next = k + 1;
    const Pivot pivot = find_pivot(team, w, k, n - k, 1);
    if (team.rank() == 0) call.pivots[page * n + k] = static_cast<int>(pivot.row + 1);
    if (pivot.size == 0 && first_zero == 0) first_zero = next;
    if (pivot.size == 0) continue;
    share_range(team, 0, n, [&](Index j) { exchange(w(k, j), w(pivot.row, j)); });
    team.sync();
    share_range(team, next, n, [&](Index i) { w(i, k) = w(i, k) / w(k, k); });
    team.sync();
    share_entries(team, n - next, n - next, [&](Index i, Index j) {
      w(next + i, next + j) = w(next + i, next + j) - w(next + i, k) * w(k, next + j);
    });
    team.sync();
  }
  if (team.rank() == 0) call.info[page] = static_cast<int>(first_zero);
}

}  // namespace cayley::pagewise
