// Singular values and Hermitian eigenvalues by Jacobi's rotations, on tiles. A round rotates disjoint pairs of columns
// at once, and a sweep has every pair.
#pragma once

#include "backend/pagewise/householder.hpp"

namespace cayley::pagewise {

inline constexpr int most_sweeps = 60;

/// 2^safe_exponent, which the largest entry of a loaded tile is at least.
template <class T>
inline constexpr Real<T> loaded_size = element::is_same<Real<T>, float> ? 0x1p20 : 0x1p200;

/// The rotation that makes [α γ; conj(γ) β] diagonal, which moves `shift` from α to β.
template <class T>
struct Rotation {
  T sine;
  Real<T> cosine, shift;

  static CAYLEY_PORTABLE Rotation of(Real<T> alpha, Real<T> beta, T gamma) {
    const Real<T> half_gap = (beta - alpha) / 2;
    const Real<T> sign = half_gap < 0 ? -1 : 1;
    const Real<T> squares = half_gap * half_gap + squared(gamma);
    const Real<T> radius = squares * element::reciprocal_root(squares);
    const Real<T> adjacent = sign * half_gap + radius;
    const Real<T> unit = element::reciprocal_root(adjacent * adjacent + squared(gamma));
    // The shift is |γ|² / adjacent, and 1 / unit² = 2·radius·adjacent.
    return {gamma * (sign * unit), adjacent * unit, 2 * sign * radius * squared(gamma * unit)};
  }

  CAYLEY_PORTABLE void turn(T& p, T& q) const {
    const T first = p;
    const T second = q;
    p = first * cosine - element::conjugate(sine) * second;
    q = sine * first + second * cosine;
  }

  template <class Team>
  CAYLEY_PORTABLE void turn_columns(const Team& team, const Tile<T>& w, int p, int q) const {
    for_lanes(team, 0, w.rows, [&](int i) { turn(w(i, p), w(i, q)); });
  }
};

/// A round-robin tournament among n columns.
struct Tournament {
  int n;

  [[nodiscard]] CAYLEY_PORTABLE int rounds() const { return (n - 1) | 1; }
  [[nodiscard]] CAYLEY_PORTABLE int pairs() const { return (n + 1) / 2; }

  /// Calls `body(pair, p, q)` for this group's pairs.
  template <class Team, class Body>
  CAYLEY_PORTABLE void for_pairs(const Team& team, int round, Body body) const {
    const int ring = rounds();
    // Pair 0 has the column outside the ring, which an odd n lacks.
    for_groups(team, n % 2, pairs(), [&](int pair) {
      const int ahead = round + pair < ring ? round + pair : round + pair - ring;
      const int behind = pair == 0 ? ring : round - pair < 0 ? round - pair + ring : round - pair;
      body(pair, ahead < behind ? ahead : behind, ahead < behind ? behind : ahead);
    });
  }

  /// Plays `round(number)`, which tells whether this member rotated, until a sweep is quiet.
  template <class Team, class Round>
  CAYLEY_PORTABLE Fault play(const Team& team, Round round) const {
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      bool quiet = true;
      for (int number = 0; number < rounds(); ++number) quiet &= !round(number);
      if (all_agree(team, quiet)) return Fault::none;
    }
    return Fault::not_converged;
  }
};

/// The values that rotations have found, their order, and their vectors.
template <class T>
struct Spectrum {
  int n;
  Tile<T> vectors;  ///< Has no rows if none are wanted.
  Real<T>* values;
  int* order;

  CAYLEY_PORTABLE Spectrum(const Decompose& call, Room<T>& room)
      : n(static_cast<int>(call.cols)),
        vectors(room.tile(call.wants_vectors ? n : 0, n)),
        values(room.template list<Real<T>>(n)),
        order(room.template list<int>(n)) {}

  template <class Team>
  CAYLEY_PORTABLE void start(const Team& team) const {
    fill(team, vectors, [](int i, int j) { return T(i == j ? 1 : 0); });
  }

  /// Rounding makes rotations stretch a little. Takes that out of a vector, and returns the factor that did so.
  template <class Team>
  CAYLEY_PORTABLE Real<T> normalize(const Team& team, int j) const {
    if (vectors.rows == 0) return 1;
    const Real<T> factor = 1 / length(team, vectors.column(j), 0, n);
    for_lanes(team, 0, n, [&](int i) { vectors(i, j) = vectors(i, j) * factor; });
    return factor;
  }

  /// Sorts the values so that they rise when multiplied by `direction`, and writes them.
  template <class Team>
  CAYLEY_PORTABLE Fault publish(const Team& team, const Decompose& call, Index page, int exponent,
                                Real<T> direction) const {
    team.sync();
    share_range(team, 0, n, [&](int j) {
      int place = 0;
      for (int i = 0; i < n; ++i) {
        if (direction * values[i] < direction * values[j] || (values[i] == values[j] && i < j)) ++place;
      }
      order[place] = j;
    });
    team.sync();
    return unstage(team, output_page<Real<T>>(call.middle, n, 1, page), n, 1, exponent,
                   [&](int i, int /*column*/) { return values[order[i]]; });
  }
};

/// Rotates the columns of A until they are orthogonal. They are then those of U·S.
template <class T>
struct SvdWork {
  using R = Real<T>;
  /// A column with a smaller squared length is left alone, or a lack of rank would shrink it sweep after sweep.
  static constexpr R negligible =
      loaded_size<T> * loaded_size<T> * element::epsilon<R> * element::epsilon<R> * element::epsilon<R>;

  Tile<T> a;
  Spectrum<T> spectrum;
  Reflection<T>* reflections;

  CAYLEY_PORTABLE SvdWork(const Decompose& call, Room<T>& room)
      : a(room.tile(call.rows, call.cols)),
        spectrum(call, room),
        reflections(room.template list<Reflection<T>>(call.cols)) {}

  template <class Team>
  CAYLEY_PORTABLE bool orthogonalize(const Team& team, int p, int q) const {
    R alpha = 0;
    R beta = 0;
    T gamma = 0;
    for_lanes(team, 0, a.rows, [&](int i) {
      alpha += squared(a(i, p));
      beta += squared(a(i, q));
      gamma = gamma + element::conjugate(a(i, p)) * a(i, q);
    });
    team.group_sums(alpha, beta, gamma);
    const R tolerance = static_cast<R>(a.rows + 2) * element::epsilon<R> * element::epsilon<R>;
    if (alpha < negligible || beta < negligible || squared(gamma) <= tolerance * alpha * beta) return false;
    const auto rotation = Rotation<T>::of(alpha, beta, gamma);
    rotation.turn_columns(team, a, p, q);
    rotation.turn_columns(team, spectrum.vectors, p, q);
    return true;
  }

  /// Negligible columns may be zero or not orthogonal, which QR mends.
  template <class Team>
  CAYLEY_PORTABLE void write_vectors(const Team& team, const Decompose& call, Index page) const {
    const int n = a.cols;
    const Tile<T> u{output_page<T>(call.left, a.rows, n, page).data, a.rows, n, a.rows};
    const Page<T> vh = output_page<T>(call.right, n, n, page);
    share_entries(team, n, n,
                  [&](int i, int j) { vh(i, j) = element::conjugate(spectrum.vectors(j, spectrum.order[i])); });
    fill(team, u, [&](int i, int j) { return a(i, spectrum.order[j]); });
    if (squared(spectrum.values[spectrum.order[n - 1]]) >= 2 * negligible) return;
    triangulate(team, u, n, reflections);
    form_q(team, u, reflections);
  }

  template <class Team>
  CAYLEY_PORTABLE Fault run(const Team& team, const Decompose& call, Index page) const {
    const Staged staged = load(team, Method::svd, call.a, page, a);
    spectrum.start(team);
    const Tournament tournament{a.cols};
    const Fault convergence = tournament.play(team, [&](int round) {
      bool rotated = false;
      tournament.for_pairs(team, round, [&](int /*pair*/, int p, int q) { rotated |= orthogonalize(team, p, q); });
      team.sync();
      return rotated;
    });
    for_groups(team, 0, a.cols, [&](int j) {
      const R whole = length(team, a.column(j), 0, a.rows);
      const R value = whole * spectrum.normalize(team, j);
      if (team.lane() == 0) spectrum.values[j] = value;
      const R unit = whole < 8 / element::huge<R> ? 0 : 1 / whole;
      for_lanes(team, 0, a.rows, [&](int i) { a(i, j) = a(i, j) * unit; });
    });
    const Fault range = spectrum.publish(team, call, page, staged.exponent, -1);
    if (call.wants_vectors) write_vectors(team, call, page);
    return first_of(staged.fault, first_of(convergence, range));
  }
};

/// Rotates columns and rows of A until it is diagonal. The diagonal is kept apart, where it takes one rounding a
/// rotation.
template <class T>
struct EighWork {
  using R = Real<T>;

  Tile<T> a;
  Spectrum<T> spectrum;
  Rotation<T>* rotations;

  CAYLEY_PORTABLE EighWork(const Decompose& call, Room<T>& room)
      : a(room.tile(call.rows, call.rows)),
        spectrum(call, room),
        rotations(room.template list<Rotation<T>>(Tournament{a.cols}.pairs())) {}

  template <class Team>
  CAYLEY_PORTABLE bool turn_columns(const Team& team, int pair, int p, int q) const {
    constexpr R threshold = loaded_size<T> * element::epsilon<R> / 4;
    const T gamma = a(p, q);
    const bool rotates = squared(gamma) > threshold * threshold;
    const Rotation<T> rotation =
        rotates ? Rotation<T>::of(spectrum.values[p], spectrum.values[q], gamma) : Rotation<T>{};
    team.sync_group();
    if (team.lane() == 0) rotations[pair] = rotation;
    if (!rotates) return false;
    rotation.turn_columns(team, a, p, q);
    rotation.turn_columns(team, spectrum.vectors, p, q);
    return true;
  }

  template <class Team>
  CAYLEY_PORTABLE void turn_rows(const Team& team, Rotation<T> rotation, int p, int q) const {
    if (rotation.cosine == 0) return;
    rotation.sine = element::conjugate(rotation.sine);
    for_lanes(team, 0, a.cols, [&](int j) {
      if (j != p && j != q) return rotation.turn(a(p, j), a(q, j));
      a(p, j) = a(q, j) = T(0);
      spectrum.values[j] += j == p ? -rotation.shift : rotation.shift;
    });
  }

  template <class Team>
  CAYLEY_PORTABLE Fault run(const Team& team, const Decompose& call, Index page) const {
    const int n = a.cols;
    const Staged staged = load(team, Method::eigh, call.a, page, a);
    share_entries(team, n, n, [&](int i, int j) {
      if (i < j) a(i, j) = element::conjugate(a(j, i));
      if (i == j) spectrum.values[i] = element::real_part(a(i, i));
    });
    spectrum.start(team);
    const Tournament tournament{n};
    const Fault convergence = tournament.play(team, [&](int round) {
      bool rotated = false;
      tournament.for_pairs(team, round, [&](int pair, int p, int q) { rotated |= turn_columns(team, pair, p, q); });
      team.sync();
      tournament.for_pairs(team, round, [&](int pair, int p, int q) { turn_rows(team, rotations[pair], p, q); });
      team.sync();
      return rotated;
    });
    for_groups(team, 0, n, [&](int j) { (void)spectrum.normalize(team, j); });
    const Fault range = spectrum.publish(team, call, page, staged.exponent, 1);
    share_entries(team, spectrum.vectors.rows, n, [&](int i, int j) {
      output_page<T>(call.left, n, n, page)(i, j) = spectrum.vectors(i, spectrum.order[j]);
    });
    return first_of(staged.fault, first_of(convergence, range));
  }
};

}  // namespace cayley::pagewise
