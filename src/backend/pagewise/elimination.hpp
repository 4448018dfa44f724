// Elimination with complete pivoting, P·R·A·C·Q = L·U, where R and C scale by powers of two. It reveals the rank,
// hardly grows and stays in range, so it serves where the factors from partial pivoting have a zero or are lost.
#pragma once

#include "backend/pagewise/row_scales.hpp"
#include "backend/pagewise/scaled.hpp"

namespace cayley::pagewise {

using element::Scaled;

/// A row or column of the eliminated matrix is that of A with the number `origin`, divided by 2^exponent.
struct Line {
  int origin, exponent;
};

template <class T>
struct Elimination {
  Page<T> w;  ///< −L below the diagonal, and U from there up.
  Line* rows;
  Line* cols;
  Index n;
  Index rank = 0;
  bool odd = false;  ///< Whether det(P)·det(Q) is −1.

  static CAYLEY_PORTABLE constexpr std::size_t scratch_bytes(Index size) { return 2 * size * sizeof(Line); }

  /// det(A), or what it would be if the pivot `skipped` were 1.
  [[nodiscard]] CAYLEY_PORTABLE Scaled<T> product_without(Index skipped) const {
    auto product = Scaled<T>::of(odd ? -1.0 : 1.0);
    CAYLEY_UNROLL(1)
    for (Index k = 0; k < n; ++k) {
      product = product * Scaled<T>::of(k == skipped ? T(1) : w(k, k), rows[k].exponent + cols[k].exponent);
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
CAYLEY_PORTABLE void exchange_rows(const Team& team, Page<T> w, Index n, Line* lines, Index p, Index q) {
  if (team.rank() == 0) exchange(lines[p], lines[q]);
  share_range(team, 0, n, [&](Index j) { exchange(w(p, j), w(q, j)); });
  team.sync();
}

template <class Team, class T>
CAYLEY_PORTABLE void eliminate_below(const Team& team, Page<T> w, Index n, Index k) {
  const Index next = k + 1;
  share_range(team, next, n, [&](Index i) { w(i, k) = -(w(i, k) / w(k, k)); });
  team.sync();
  share_entries(team, n - next, n - next, [&](Index i, Index j) {
    w(next + i, next + j) = w(next + i, next + j) + w(next + i, k) * w(k, next + j);
  });
  team.sync();
}

/// The largest exponent of `entry(k)` / 2^`shift(k)` for k below n, or 0 if all are zero.
template <class Entry, class Shift>
CAYLEY_PORTABLE int top_exponent(Index n, const Entry& entry, const Shift& shift) {
  constexpr int none = -(1 << 20);
  int top = none;
  CAYLEY_UNROLL(1)
  for (Index k = 0; k < n; ++k) {
    const double size = element::largest_part(entry(k));
    const int exponent = static_cast<int>(Scaled<double>::of(size).exponent) - shift(k);
    if (size != 0 && exponent > top) top = exponent;
  }
  return top == none ? 0 : top;
}

/// Rows that are out of range, and then the columns, each get a largest entry near 1. That changes which entries the
/// rounding spares, so other matrices only get room to grow.
template <class Team, class T>
CAYLEY_PORTABLE void copy_with_scales(const Team& team, Page<const T> a, const Elimination<T>& e) {
  constexpr int room_for_growth = 20;
  const auto scales = row_scales<T>(team, a, e.n);
  const bool levels = scales.are_out_of_range();
  const int shift = scales.most > element::huge<Real<T>> / (1 << room_for_growth) ? room_for_growth : 0;
  share_range(team, 0, e.n, [&](Index i) {
    const auto entry = [&](Index j) { return a(i, j); };
    e.rows[i] = {static_cast<int>(i), levels ? top_exponent(e.n, entry, [](Index) { return 0; }) : shift};
  });
  team.sync();
  const auto row_exponent = [&](Index i) { return e.rows[i].exponent; };
  share_range(team, 0, e.n, [&](Index j) {
    const auto entry = [&](Index i) { return a(i, j); };
    e.cols[j] = {static_cast<int>(j), levels ? top_exponent(e.n, entry, row_exponent) : 0};
  });
  team.sync();
  share_entries(team, e.n, e.n, [&](Index i, Index j) {
    e.w(i, j) = element::times_power_of_two(a(i, j), -row_exponent(i) - e.cols[j].exponent);
  });
  team.sync();
}

/// Eliminates a copy, in `w`, of the finite matrix `a`.
template <class T, class Team>
CAYLEY_PORTABLE Elimination<T> eliminate(const Team& team, Page<const T> a, Page<T> w, Index n, void* scratch) {
  Elimination<T> e{w, static_cast<Line*>(scratch), static_cast<Line*>(scratch) + n, n};
  copy_with_scales(team, a, e);
  for (; e.rank < n; ++e.rank) {
    const Index k = e.rank;
    const Pivot pivot = find_pivot(team, w, k, n - k, n - k);
    if (pivot.size == 0) break;
    e.odd ^= (pivot.row != k) != (pivot.col != k);
    exchange_rows(team, w, n, e.rows, k, pivot.row);
    exchange_rows(team, transposed(w), n, e.cols, k, pivot.col);
    eliminate_below(team, w, n, k);
  }
  return e;
}

/// With U = D·V for a diagonal D and a unit triangle V, leaves L⁻¹ below the diagonal, D on it, and V⁻¹ above it.
template <class Team, class T>
CAYLEY_PORTABLE void invert_triangles(const Team& team, const Elimination<T>& e) {
  const Page<T> w = e.w;
  for (Index k = 0; k < e.rank; ++k) {
    const Index next = k + 1;
    share_range(team, next, e.n, [&](Index j) { w(k, j) = -(w(k, j) / w(k, k)); });
    team.sync();
    share_entries(team, k, e.n - next, [&](Index before, Index past) {
      const Index after = next + past;
      w(after, before) = w(after, before) + w(after, k) * w(k, before);
      w(before, after) = w(before, after) + w(before, k) * w(k, after);
    });
    team.sync();
  }
}

}  // namespace cayley::pagewise
