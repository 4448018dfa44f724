// Determinants and adjugates from LU factors.
#pragma once

#include "backend/pagewise/elimination.hpp"
#include "backend/pagewise/pivots.hpp"

namespace cayley::pagewise {

/// The signed product of the pivots.
template <class T, class Team>
CAYLEY_PORTABLE Scaled<T> pivot_product(const Team& team, const Factored& call, Index page) {
  const Page<const T> lu = packed_page<const T>(call.lu, call, page);
  const int* pivots = call.pivots + page * call.rows;
  // Normalising costs more than multiplying, so it waits until the running product is far from 1.
  using Significand = typename Scaled<T>::Significand;
  Scaled<T> running{Significand(1), 0};
  const auto normalised = [&] { return Scaled<T>::of(running.significand, running.exponent); };
  share_range(team, 0, call.rows, [&](Index k) {
    const T pivot = lu(k, k);
    const auto factor = element::convert<Significand>(pivots[k] == k + 1 ? pivot : -pivot);
    const Significand next = running.significand * factor;
    const double size = element::largest_part(next);
    running =
        size > 0x1p-64 && size < 0x1p64 ? Scaled<T>{next, running.exponent} : normalised() * Scaled<T>::of(factor);
  });
  return team.reduce(normalised(), [](Scaled<T> a, Scaled<T> b) { return a * b; });
}

template <class T>
CAYLEY_PORTABLE void write_logarithm(Scaled<T> det, T& sign, Real<T>& log_abs) {
  const double size = element::magnitude(det.significand);
  sign = det.is_zero() ? T(0) : element::convert<T>(det.significand / typename Scaled<T>::Significand(size));
  log_abs = static_cast<Real<T>>(element::log(2 * size) + static_cast<double>(det.exponent - 1) * element::ln2);
}

template <class T>
std::size_t scratch_bytes(const Determinant& call, Index /*team_size*/) {
  return Elimination<T>::scratch_bytes(call.rows);
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Determinant& call, Index page, void* scratch) {
  const Factors factors = inspect<T>(team, call, page);
  auto det = Scaled<T>::of(nan_entry<T>());
  if (factors == Factors::usable) {
    det = pivot_product<T>(team, call, page);
  } else if (factors == Factors::lost) {
    const Page<T> work = packed_page<T>(call.work, call, page);
    det = eliminate<T>(team, original_page<T>(call, page), work, call.rows, scratch).product_without(-1);
  }
  if (team.rank() != 0) return;

  static_cast<T*>(call.value)[page] = det.is_zero() ? T(0) : det.value();
  write_logarithm(det, static_cast<T*>(call.sign)[page], static_cast<Real<T>*>(call.log_abs)[page]);
}

template <class T>
CAYLEY_PORTABLE constexpr std::size_t bytes_for_adjugate(Index n) {
  return n * sizeof(Scaled<T>) + Elimination<T>::scratch_bytes(n);
}

template <class T>
std::size_t scratch_bytes(const Adjugate& call, Index /*team_size*/) {
  return bytes_for_adjugate<T>(call.rows);
}

/// Apart from the scales, adj(A) = ±Q·V⁻¹·adj(D)·L⁻¹·P, in which nothing is divided by a small pivot (G. W. Stewart,
/// "On the adjugate matrix", 1998). Calls `take(i, j, entry)` for each entry.
template <class T, class Team, class Take>
CAYLEY_PORTABLE void adjugate_by_elimination(const Team& team, Page<const T> a, Page<T> work, Index n, void* scratch,
                                             Take take) {
  auto* adjugate_of_d = static_cast<Scaled<T>*>(scratch);
  const Elimination<T> e = eliminate<T>(team, a, work, n, adjugate_of_d + n);
  invert_triangles(team, e);
  // With a zero in D, only the last entry of adj(D) can be other than zero.
  const Index first = e.rank == n ? 0 : n - 1;
  share_range(team, first, n, [&](Index k) { adjugate_of_d[k] = e.product_without(k); });
  team.sync();
  share_entries(team, n, n, [&](Index i, Index j) {
    const Index diagonal = i > j ? i : j;
    auto sum = Scaled<T>::of(0.0);
    for (Index k = diagonal > first ? diagonal : first; k < n; ++k) {
      sum =
          sum + Scaled<T>::of(k == i ? T(1) : e.w(i, k)) * adjugate_of_d[k] * Scaled<T>::of(k == j ? T(1) : e.w(k, j));
    }
    sum.exponent -= e.cols[i].exponent + e.rows[j].exponent;
    take(e.cols[i].origin, e.rows[j].origin, sum.value());
  });
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Adjugate& call, Index page, void* scratch) {
  using Significand = typename Scaled<T>::Significand;
  const Index n = call.rows;
  const Page<const T> a = original_page<T>(call, page);
  const Page<T> x = packed_page<T>(call.x, call, page);
  const auto write = [&](Index i, Index j, T entry) {
    x(i, j) = call.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
  };

  const Factors factors = inspect<T>(team, call, page);
  if (factors == Factors::not_finite) return fill_with_nan(team, x, n, n);
  // The errors of the determinant and of the inverse cancel, even at numerical rank n − 1, because both come from
  // the same factors. For n = 1 the other way is exact.
  const Scaled<T> det = pivot_product<T>(team, call, page);
  if (n > 1 && factors == Factors::usable && !det.is_zero() && all_finite(team, x, n, n)) {
    share_entries(team, n, n, [&](Index i, Index j) {
      write(i, j, Scaled<T>{element::convert<Significand>(x(i, j)) * det.significand, det.exponent}.value());
    });
  } else {
    adjugate_by_elimination<T>(team, a, packed_page<T>(call.work, call, page), n, scratch, write);
  }
}

}  // namespace cayley::pagewise
