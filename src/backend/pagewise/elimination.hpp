// Elimination with complete pivoting, P·A·Q = L·D·U with unit triangles. It reveals the rank and stays in range, so
// it serves where the factors from partial pivoting have a zero or did not stay finite.
#pragma once

#include "backend/pagewise/scaled.hpp"
#include "backend/pagewise/team.hpp"

namespace cayley::pagewise {

using element::Scaled;

template <class T>
struct Elimination {
  Page<T> w;      ///< L⁻¹ below the diagonal, D·2^−shift on it, and U⁻¹ above it.
  Index* row_of;  ///< Row i of P·A·Q is row `row_of[i]` of A.
  Index* col_of;
  Index n;
  Index rank = 0;
  Index shift = 0;
  bool odd = false;  ///< Whether det(P)·det(Q) is −1.

  static CAYLEY_PORTABLE std::size_t scratch_bytes(Index size) { return 2 * size * sizeof(Index); }

  /// det(P)·det(Q), times the product of D without its entry `skipped`.
  [[nodiscard]] CAYLEY_PORTABLE Scaled<T> product_without(Index skipped) const {
    auto product = Scaled<T>::of(odd ? -1.0 : 1.0);
    for (Index k = 0; k < n; ++k) {
      if (k != skipped) product = product * Scaled<T>::of(w(k, k), shift);
    }
    return product;
  }
};

struct Pivot {
  double size;
  Index row, col;
};

template <class T>
CAYLEY_PORTABLE void exchange(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}

/// The largest entry of the block at (k, k). Of equal ones it is the first, whatever the team.
template <class Team, class T>
CAYLEY_PORTABLE Pivot find_pivot(const Team& team, Page<T> w, Index k, Index rows, Index cols) {
  const auto better = [](Pivot p, Pivot q) {
    if (p.size != q.size) return q.size > p.size ? q : p;
    return p.col < q.col || (p.col == q.col && p.row < q.row) ? p : q;
  };
  Pivot best{0, k, k};
  share_entries(team, rows, cols,
                [&](Index i, Index j) { best = better(best, {element::largest_part(w(k + i, k + j)), k + i, k + j}); });
  return team.reduce(best, better);
}

template <class Team, class T>
CAYLEY_PORTABLE void move_to_diagonal(const Team& team, Elimination<T>& e, Pivot pivot, Index k) {
  if (team.rank() == 0) {
    exchange(e.row_of[k], e.row_of[pivot.row]);
    exchange(e.col_of[k], e.col_of[pivot.col]);
  }
  e.odd ^= (pivot.row != k) != (pivot.col != k);
  share_range(team, 0, e.n, [&](Index j) { exchange(e.w(k, j), e.w(pivot.row, j)); });
  team.sync();
  share_range(team, 0, e.n, [&](Index i) { exchange(e.w(i, k), e.w(i, pivot.col)); });
  team.sync();
}

/// One step. The row operations that clear column k also build L⁻¹ to its left, and the column operations build U⁻¹.
template <class Team, class T>
CAYLEY_PORTABLE void eliminate_around(const Team& team, Page<T> w, Index n, Index k) {
  const T pivot = w(k, k);
  const Index next = k + 1;
  share_range(team, next, n, [&](Index i) { w(i, k) = -(w(i, k) / pivot); });
  team.sync();
  share_entries(team, n - next, n, [&](Index i, Index j) {
    if (j != k) w(next + i, j) = w(next + i, j) + w(next + i, k) * w(k, j);
  });
  team.sync();
  share_range(team, next, n, [&](Index j) { w(k, j) = -(w(k, j) / pivot); });
  team.sync();
  share_entries(team, k, n - next,
                [&](Index i, Index j) { w(i, next + j) = w(i, next + j) + w(i, k) * w(k, next + j); });
  team.sync();
}

/// Eliminates a copy, in `w`, of the finite matrix `a`.
template <class T, class Team>
CAYLEY_PORTABLE Elimination<T> eliminate(const Team& team, Page<const T> a, Page<T> w, Index n, void* scratch) {
  constexpr Index room_for_growth = 20;
  Elimination<T> e{w, static_cast<Index*>(scratch), static_cast<Index*>(scratch) + n, n};
  if (find_pivot(team, a, 0, n, n).size > element::huge<Real<T>> / (1 << room_for_growth)) e.shift = room_for_growth;
  share_entries(team, n, n, [&](Index i, Index j) { w(i, j) = element::times_power_of_two(a(i, j), -e.shift); });
  share_range(team, 0, n, [&](Index i) { e.row_of[i] = e.col_of[i] = i; });
  team.sync();

  for (; e.rank < n; ++e.rank) {
    const Pivot pivot = find_pivot(team, w, e.rank, n - e.rank, n - e.rank);
    if (pivot.size == 0) break;
    move_to_diagonal(team, e, pivot, e.rank);
    eliminate_around(team, w, n, e.rank);
  }
  return e;
}

}  // namespace cayley::pagewise
