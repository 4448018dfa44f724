// QR by Householder reflections, and least squares, on tiles.
#pragma once

#include "backend/pagewise/triangular.hpp"

namespace cayley::pagewise {

/// I − τ·v·vᴴ takes a column to its `length` times `phase` on the diagonal. There v is 1, and below it is the column
/// times `scale`.
template <class T>
struct Reflection {
  T phase, scale;
  Real<T> length, tau;

  template <class Team>
  static CAYLEY_PORTABLE Reflection of(const Team& team, const T* x, int k, int rows) {
    using R = Real<T>;
    constexpr R tiny = 8 / element::huge<R>;
    const R whole = pagewise::length(team, x, k, rows);
    const R first = element::magnitude(x[k]);
    const T direction = first > tiny ? divided(x[k], first) : T(1);
    if (whole <= tiny) return {direction, T(0), whole, 0};
    return {-direction, element::conjugate(direction) * (1 / (first + whole)), whole, 1 + first / whole};
  }

  /// Reflects the columns of W from `k + 1` on, by the one that column k gave.
  template <class Team>
  CAYLEY_PORTABLE void apply(const Team& team, const Tile<T>& w, int k) const {
    const T* x = w.column(k);
    const auto v = [&](int i) { return i == k ? T(1) : x[i] * scale; };
    for_groups(team, k + 1, w.cols, [&](int j) {
      T* y = w.column(j);
      T overlap = 0;
      for_lanes(team, k, w.rows, [&](int i) { overlap = overlap + element::conjugate(v(i)) * y[i]; });
      team.group_sums(overlap);
      overlap = overlap * tau;
      for_lanes(team, k, w.rows, [&](int i) { y[i] = y[i] - v(i) * overlap; });
    });
    team.sync();
  }
};

/// Reflects the first `count` columns onto the diagonal, and leaves them as they were from there down. Syncs.
template <class T, class Team>
CAYLEY_PORTABLE void triangulate(const Team& team, const Tile<T>& w, int count, Reflection<T>* reflections) {
  for (int k = 0; k < count; ++k) {
    Reflection<T> reflection = {};
    if (team.group() == 0 || k + 1 + team.group() < w.cols)
      reflection = Reflection<T>::of(team, w.column(k), k, w.rows);
    if (team.rank() == 0) reflections[k] = reflection;
    reflection.apply(team, w, k);
  }
}

/// Overwrites what `triangulate` left with the Q for which R's diagonal is the lengths. Syncs.
template <class T, class Team>
CAYLEY_PORTABLE void form_q(const Team& team, const Tile<T>& w, const Reflection<T>* reflections) {
  for (int k = w.cols - 1; k >= 0; --k) {
    const Reflection<T> reflection = reflections[k];
    reflection.apply(team, w, k);
    share_range(team, 0, w.rows, [&](int i) {
      const T entry = i == k ? T(1 - reflection.tau) : -(w(i, k) * reflection.scale) * reflection.tau;
      w(i, k) = i < k ? T(0) : entry * reflection.phase;
    });
    team.sync();
  }
}

template <class T>
struct QrWork {
  Tile<T> a;
  Reflection<T>* reflections;

  CAYLEY_PORTABLE QrWork(const Decompose& call, Room<T>& room)
      : a(room.tile(call.rows, call.cols)), reflections(room.template list<Reflection<T>>(steps())) {}

  [[nodiscard]] CAYLEY_PORTABLE int steps() const { return a.rows < a.cols ? a.rows : a.cols; }

  template <class Team>
  CAYLEY_PORTABLE Fault run(const Team& team, const Decompose& call, Index page) const {
    const int k = steps();
    const Staged staged = load(team, Method::qr, call.a, page, a);
    triangulate(team, a, k, reflections);
    const Fault fault =
        unstage(team, output_page<T>(call.middle, k, a.cols, page), k, a.cols, staged.exponent, [&](int i, int j) {
          return i > j ? T(0) : i == j ? T(reflections[i].length) : a(i, j) * element::conjugate(reflections[i].phase);
        });
    form_q(team, a.columns(0, k), reflections);
    const Page<T> q = output_page<T>(call.left, a.rows, k, page);
    share_entries(team, a.rows, k, [&](int i, int j) { q(i, j) = a(i, j); });
    return first_of(staged.fault, fault);
  }
};

template <class T>
struct LeastSquaresWork {
  Tile<T> both;    ///< A, and then B.
  Tile<T> solved;  ///< R⁻¹, and then X.
  Reflection<T>* reflections;
  Real<T>* lengths;
  int* exponents;  ///< Of the columns of B, each of which has its own scale.

  CAYLEY_PORTABLE LeastSquaresWork(const Decompose& call, Room<T>& room)
      : both(room.tile(call.rows, call.cols + call.columns)),
        solved(room.tile(call.cols, call.cols + call.columns)),
        reflections(room.template list<Reflection<T>>(call.cols)),
        lengths(room.template list<Real<T>>(call.cols)),
        exponents(room.template list<int>(call.columns)) {}

  template <class Team>
  CAYLEY_PORTABLE void scale_side(const Team& team, int j) const {
    T* b = both.column(solved.rows + j);
    Real<T> size = 0;
    for_lanes(team, 0, both.rows, [&](int i) { size += element::largest_part(b[i]); });
    team.group_sums(size);
    const int exponent = exponent_of(size) - safe_exponent<T>;
    const PowerOfTwo<Real<T>> scale(-exponent);
    for_lanes(team, 0, both.rows, [&](int i) { b[i] = scale(b[i]); });
    if (team.lane() == 0) exponents[j] = exponent;
  }

  template <class Team>
  CAYLEY_PORTABLE Fault run(const Team& team, const Decompose& call, Index page) const {
    const int n = solved.rows;
    const int columns = both.cols - n;
    const Staged a = load(team, Method::least_squares, call.a, page, both.columns(0, n));
    fill(team, both.columns(n, columns), page_of<const T>(call.b, page));
    for_groups(team, 0, columns, [&](int j) { scale_side(team, j); });
    for_groups(team, 0, n, [&](int j) {
      const Real<T> whole = length(team, both.column(j), 0, both.rows);
      if (team.lane() == 0) lengths[j] = whole;
    });
    team.sync();
    triangulate(team, both, n, reflections);
    share_range(team, 0, n,
                [&](int k) { both(k, k) = divided(element::conjugate(reflections[k].phase), reflections[k].length); });
    fill(team, solved, [&](int i, int j) { return j < n ? T(i == j ? 1 : 0) : both(i, j); });
    substitute(team, both, true, solved);

    // With unit columns, the smallest singular value is at least 1 / ‖R⁻¹‖. It must be clear of all rounding.
    double squares = 0;
    share_entries(team, n, n, [&](int i, int j) { squares += squared(solved(i, j) * lengths[i]); });
    squares = team.reduce(squares, [](double p, double q) { return p + q; });
    const bool has_full_rank = element::sqrt(n * squares) * 4 * both.rows * element::epsilon<Real<T>> < 1;

    const Fault fault = unstage(team, output_page<T>(call.left, n, columns, page), n, columns, 0, [&](int i, int j) {
      return element::times_power_of_two(solved(i, n + j), exponents[j] - a.exponent);
    });
    return first_of(a.fault, has_full_rank ? fault : Fault::singular);
  }
};

}  // namespace cayley::pagewise
