// Cholesky's factorization and substitution, on tiles.
#pragma once

#include "backend/pagewise/cholesky_strips.hpp"
#include "backend/pagewise/tile.hpp"

namespace cayley::pagewise {

struct CholeskyInPlace {
  /// Leaves the columns of L, each times its pivot's root, so that a step needs one sync. Tells whether all pivots are
  /// positive.
  template <class Team, class T>
  CAYLEY_PORTABLE static bool eliminate(const Team& team, const Tile<T>& a) {
    const int n = a.rows;
    for (int k = 0; k < n; ++k) {
      const Real<T> pivot = element::real_part(a(k, k));
      if (!(pivot > 0)) return false;
      for_groups(team, k + 1, n, [&](int j) {
        const T factor = divided(element::conjugate(a(j, k)), pivot);
        for_lanes(team, j, n, [&](int i) { a(i, j) = a(i, j) - a(i, k) * factor; });
      });
      team.sync();
    }
    return true;
  }
};

template <class T, class Steps = CholeskyInPlace>
struct CholeskyWork {
  Tile<T> a;
  Real<T>* scales;  ///< Of the columns.

  CAYLEY_PORTABLE CholeskyWork(const Decompose& call, Room<T>& room)
      : a(room.tile(call.rows, call.rows)), scales(room.template list<Real<T>>(call.rows)) {}

  template <class Team>
  CAYLEY_PORTABLE Fault run(const Team& team, const Decompose& call, Index page) const {
    const int n = a.rows;
    fill(team, a, page_of<const T>(call.a, page));
    Fault fault =
        fault_of<T>(take_lower_triangle<T>(team, a, n, 0, n, diagonal_exponent<T>(team, a, n), [](int, int, T) {}));
    if (fault == Fault::none && !Steps::eliminate(team, a)) fault = Fault::not_positive_definite;
    if (fault == Fault::none) {
      share_range(team, 0, n, [&](int k) {
        const Real<T> root = element::sqrt(element::real_part(a(k, k)));
        a(k, k) = T(root);
        scales[k] = 1 / root;
      });
      team.sync();
    }
    const Page<T> l = output_page<T>(call.left, n, n, page);
    share_entries(team, n, n, [&](int i, int j) {
      l(i, j) = fault != Fault::none ? nan_entry<T>() : i < j ? T(0) : i == j ? a(j, j) : a(i, j) * scales[j];
    });
    return fault;
  }
};

/// Overwrites X with T⁻¹·X, and syncs. The diagonal of T holds reciprocals.
template <class T, class Team>
CAYLEY_PORTABLE void substitute(const Team& team, const Tile<T>& t, bool is_upper, const Tile<T>& x) {
  const int n = x.rows;
  for_groups(team, 0, x.cols, [&](int j) {
    T* column = x.column(j);
    for (int step = 0; step < n; ++step) {
      const int k = is_upper ? n - 1 - step : step;
      const T known = column[k] * t(k, k);
      for_lanes(team, is_upper ? 0 : k + 1, is_upper ? k : n, [&](int i) { column[i] = column[i] - t(i, k) * known; });
      team.sync_group();
    }
    for_lanes(team, 0, n, [&](int i) { column[i] = column[i] * t(i, i); });
  });
  team.sync();
}

template <class T>
struct TrsmWork {
  Tile<T> t, x;
  T* diagonal;

  CAYLEY_PORTABLE TrsmWork(const Trsm& call, Room<T>& room)
      : t(room.tile(call.rows, call.rows)), x(room.tile(call.rows, call.cols)), diagonal(room.list(call.rows)) {}

  template <class Team>
  CAYLEY_PORTABLE Fault run(const Team& team, const Trsm& call, Index page) const {
    const Page<const T> stored = page_of<const T>(call.t, page);
    const Page<T> b = packed_page<T>(call.b, call, page);
    const auto conjugated = [&](T entry) { return call.is_conjugate ? element::conjugate(entry) : entry; };
    fill(team, t, [&](int i, int j) { return (call.is_upper ? i <= j : i >= j) ? conjugated(stored(i, j)) : T(0); });
    fill(team, x, b);
    share_range(team, 0, t.rows, [&](int i) {
      diagonal[i] = call.is_unit ? T(1) : t(i, i);
      t(i, i) = T(1) / diagonal[i];
    });
    team.sync();
    substitute(team, t, call.is_upper, x);
    share_entries(team, x.rows, x.cols, [&](int i, int j) { b(i, j) = x(i, j); });
    if (call.report.faults == nullptr) return Fault::none;
    return vet<T>(team, x, x.rows, x.cols, [&](int i) { return diagonal[i]; }, x.rows);
  }
};

}  // namespace cayley::pagewise
