// Solutions and the inverse by complete pivoting, for a page that partial pivoting has lost.
#pragma once

#include "backend/pagewise/elimination.hpp"

namespace cayley::pagewise {

/// The 1-norm, or NaN.
template <class Team, class T>
CAYLEY_PORTABLE double one_norm(const Team& team, Page<T> m, Index n) {
  double norm = 0;
  share_range(team, 0, n, [&](Index j) {
    Real<std::remove_const_t<T>> sum = 0;
    CAYLEY_UNROLL(1)
    for (Index i = 0; i < n; ++i) sum += element::magnitude(m(i, j));
    norm = element::larger<double>(norm, sum);
  });
  return largest(team, norm);
}

/// Overwrites P·R·B with the solutions, by substitution: multiplying by inverted triangles would leave a large
/// residual. Row k of both lies where its unknown belongs.
template <class Team, class T>
CAYLEY_PORTABLE void substitute_in_place(const Team& team, const Elimination<T>& e, Page<T> x, Index cols) {
  const auto y = [&](Index k, Index j) -> T& { return x(e.cols[k].origin, j); };
  for (Index k = 0; k < e.n; ++k) {
    const Index next = k + 1;
    share_entries(team, e.n - next, cols,
                  [&](Index i, Index j) { y(next + i, j) = y(next + i, j) + e.w(next + i, k) * y(k, j); });
    team.sync();
  }
  for (Index k = e.n - 1; k >= 0; --k) {
    share_range(team, 0, cols, [&](Index j) { y(k, j) = y(k, j) / e.w(k, k); });
    team.sync();
    share_entries(team, k, cols, [&](Index i, Index j) { y(i, j) = y(i, j) - e.w(i, k) * y(k, j); });
    team.sync();
  }
  share_entries(team, e.n, cols,
                [&](Index k, Index j) { y(k, j) = element::times_power_of_two(y(k, j), -e.cols[k].exponent); });
}

template <class Team, class T>
CAYLEY_PORTABLE void solve_systems(const Team& team, const Elimination<T>& e, const Systems& systems, Index page) {
  const Index first = page * systems.for_each_page;
  for (Index system = first; system < first + systems.for_each_page; ++system) {
    const Page<const T> b = page_of<const T>(systems.b, system);
    const Page<T> x = page_of<T>(systems.x, system);
    share_entries(team, e.n, systems.columns, [&](Index k, Index j) {
      x(e.cols[k].origin, j) = element::times_power_of_two(b(e.rows[k].origin, j), -e.rows[k].exponent);
    });
  }
  team.sync();
  substitute_in_place(team, e, page_of<T>(systems.x, first), systems.columns * systems.for_each_page);
}

/// Moves each row of `w` to its line's origin.
template <class Team, class T>
CAYLEY_PORTABLE void restore_order(const Team& team, Page<T> w, Index n, Line* lines) {
  for (Index k = 0; k < n;) {
    const Index origin = lines[k].origin;
    team.sync();
    if (origin == k) {
      ++k;
    } else {
      exchange_rows(team, w, n, lines, k, origin);
    }
  }
}

/// Overwrites the elimination with A⁻¹.
template <class Team, class T>
CAYLEY_PORTABLE void invert_in_place(const Team& team, const Elimination<T>& e) {
  const Page<T> w = e.w;
  invert_triangles(team, e);
  for (Index k = 0; k < e.n; ++k) {
    const T inverse = T(1) / w(k, k);
    share_range(team, 0, k, [&](Index j) { w(k, j) = w(k, j) * inverse; });
    team.sync();
    share_entries(team, k, k, [&](Index i, Index j) { w(i, j) = w(i, j) + w(i, k) * w(k, j); });
    team.sync();
    share_range(team, 0, k + 1, [&](Index i) { w(i, k) = i == k ? inverse : w(i, k) * inverse; });
  }
  team.sync();
  share_entries(team, e.n, e.n, [&](Index i, Index j) {
    w(i, j) = element::times_power_of_two(w(i, j), -e.cols[i].exponent - e.rows[j].exponent);
  });
  restore_order(team, w, e.n, e.cols);
  restore_order(team, transposed(w), e.n, e.rows);
}

/// Writes that page's solutions, and its inverse. Returns the norm of the inverse, which is infinite if there is none.
template <class T, class Team>
CAYLEY_PORTABLE double solve_again(const Team& team, Page<const T> a, Page<T> inverse, Index n, const Systems& systems,
                                   Index page, void* scratch) {
  const Elimination<T> e = eliminate<T>(team, a, inverse, n, scratch);
  if (e.rank < n) return element::infinity<double>();
  if (systems.columns > 0) solve_systems(team, e, systems, page);
  invert_in_place(team, e);
  return one_norm(team, inverse, n);
}

}  // namespace cayley::pagewise
