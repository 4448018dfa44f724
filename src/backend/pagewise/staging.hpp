// The checks and the scaling before and after a decomposition.
#pragma once

#include "backend/element/random.hpp"
#include "backend/pagewise/decomposition_calls.hpp"
#include "backend/pagewise/scaled.hpp"
#include "backend/pagewise/team.hpp"

namespace cayley::pagewise {

/// Below twice 2^this, the fourth powers of entries and their sums stay in range.
template <class T>
inline constexpr int safe_exponent = element::is_same<Real<T>, float> ? 20 : 200;

/// Scaling down can flush small entries, which QR and eig have use for. They need only squares.
template <class T>
CAYLEY_PORTABLE int highest_exponent(Method method) {
  return method == Method::qr || method == Method::eig ? 2 * safe_exponent<T> : safe_exponent<T>;
}

/// Multiplies by 2^exponent in two steps, since that number itself may be out of range.
template <class R>
class PowerOfTwo {
 public:
  CAYLEY_PORTABLE explicit PowerOfTwo(int exponent)
      : first_(element::times_power_of_two(R(1), exponent / 2)),
        second_(element::times_power_of_two(R(1), exponent - exponent / 2)) {}

  template <class T>
  CAYLEY_PORTABLE T operator()(T x) const {
    return x * first_ * second_;
  }

 private:
  R first_, second_;
};

template <class Team>
CAYLEY_PORTABLE void report(const Team& team, const Report& to, Index page, Fault fault) {
  if (team.rank() != 0 || to.faults == nullptr) return;
  to.faults[page] = fault;
  if (to.ok != nullptr) to.ok[page] = fault == Fault::none;
  if (fault != Fault::none && to.alarm != nullptr) *to.alarm = to.stamp;
}

CAYLEY_PORTABLE Fault first_of(Fault earlier, Fault later) { return earlier != Fault::none ? earlier : later; }

/// The largest real or imaginary part, or NaN if one is.
template <class T, class Team, class Source>
CAYLEY_PORTABLE double largest_entry(const Team& team, const Source& a, Index rows, Index cols) {
  Real<T> mine = 0;
  share_loads(team, rows, cols, a, [&](auto, auto, T x) { mine = element::larger(mine, element::largest_part(x)); });
  return largest(team, mine);
}

CAYLEY_PORTABLE int exponent_of(double size) { return size == 0 || !element::is_finite(size) ? 0 : ::ilogb(size); }

CAYLEY_PORTABLE Asymmetry operator+(Asymmetry a, Asymmetry b) {
  return {a.whole + b.whole, a.skew + b.skew, a.is_finite && b.is_finite};
}

/// A is Hermitian if ‖A − Aᴴ‖ / 2 ≤ √ε·‖A‖ in the Frobenius norm.
template <class T>
CAYLEY_PORTABLE Fault fault_of(Asymmetry sums) {
  if (!sums.is_finite) return Fault::not_finite;
  const bool is_hermitian = element::is_finite(sums.skew) && sums.skew <= element::epsilon<Real<T>> * sums.whole;
  return is_hermitian ? Fault::none : Fault::not_hermitian;
}

/// Calls `take(i, j, entry)` for the lower triangle in the columns from `first` to `end`, with a real diagonal, and
/// syncs. The largest entry is near 2^exponent.
template <class T, class Team, class Source, class Take>
CAYLEY_PORTABLE Asymmetry take_lower_triangle(const Team& team, const Source& a, Index n, Index first, Index end,
                                              int exponent, Take take) {
  struct Pair {
    T below, above;
  };
  const PowerOfTwo<Real<T>> unit(-exponent);
  const auto offset = static_cast<decltype(team.rank())>(first);
  Asymmetry sums{0, 0, true};
  share_loads(
      team, n - first, end - first,
      [&](auto i, auto j) { return i < j ? Pair{} : Pair{a(offset + i, offset + j), a(offset + j, offset + i)}; },
      [&](auto i, auto j, Pair x) {
        if (i < j) return;
        const double weight = i == j ? 0.5 : 1;
        sums = sums + Asymmetry{weight * (squared(unit(x.below)) + squared(unit(x.above))),
                                weight / 2 * squared(unit(x.below - element::conjugate(x.above))),
                                element::is_finite(x.below) && element::is_finite(x.above)};
        take(offset + i, offset + j, i == j ? T(element::real_part(x.below)) : x.below);
      });
  return team.reduce(sums, [](Asymmetry p, Asymmetry q) { return p + q; });
}

struct Staged {
  Fault fault;
  int exponent;
  double size;  ///< Of the largest entry, once it is staged.
};

/// Does what `Stage` says, and syncs. `work` may be `a`. The largest entry comes to be at least 2^lowest_exponent.
template <class T, class Team, class Source, class Work>
CAYLEY_PORTABLE Staged stage(const Team& team, Method method, const Source& a, const Work& work, Index rows, Index cols,
                             int lowest_exponent) {
  const double size = largest_entry<T>(team, a, rows, cols);
  if (!element::is_finite(size)) {
    share_entries(team, rows, cols, [&](auto i, auto j) { work(i, j) = T(0); });
    team.sync();
    return {Fault::not_finite, 0, 0};
  }
  const int own = exponent_of(size);
  const int highest = highest_exponent<T>(method);
  const int staged = own < lowest_exponent ? lowest_exponent : own > highest ? highest : own;
  const PowerOfTwo<Real<T>> scale(staged - own);
  const auto copy = [&](auto i, auto j, T x) { work(i, j) = scale(x); };
  Fault fault = Fault::none;
  if (method == Method::eigh) {
    fault = fault_of<T>(take_lower_triangle<T>(team, a, rows, 0, cols, own, copy));
  } else {
    share_loads(team, rows, cols, a, copy);
    team.sync();
  }
  return {fault, own - staged, scale(static_cast<Real<T>>(size))};
}

/// cuSOLVER's eigh squares entries without scaling them, and is silently wrong once the squares of a column underflow.
/// Tiny entries lead there, and so do exact patterns such as all ones, whose rounding errors shrink step by step.
/// Neither is left after moving each entry below the diagonal by up to an ulp, and by ε/128 of the largest.
template <class T, class Team>
CAYLEY_PORTABLE void dither(const Team& team, Page<T> a, Index n, double size) {
  using R = Real<T>;
  share_entries(team, n, n, [&](Index i, Index j) {
    if (i < j) a(i, j) = T(0);  // A small page is copied whole, so that this side must be set too.
    if (i <= j) return;
    const auto uniform = element::random_pair(element::philox(0, 0, i + j * n), false, R(1));
    const R ulps = (2 * uniform.re - 1) * element::epsilon<R>;
    const R floor = (2 * uniform.im - 1) * element::epsilon<R> / 128 * static_cast<R>(size);
    a(i, j) = a(i, j) + a(i, j) * ulps + T(floor);
  });
}

/// Writes `entry(i, j)` times 2^exponent, and tells whether one of those overflows.
template <class T, class Team, class Entry>
CAYLEY_PORTABLE Fault unstage(const Team& team, Page<T> to, Index rows, Index cols, int exponent, Entry entry) {
  const PowerOfTwo<Real<T>> scale(exponent);
  bool finite = true;
  share_loads(team, rows, cols, entry, [&](auto i, auto j, T staged) {
    const T value = scale(staged);
    finite &= element::is_finite(value);
    to(i, j) = value;
  });
  return all_agree(team, finite) ? Fault::none : Fault::overflow;
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Stage& call, Index page, void* /*scratch*/) {
  const Page<T> work = packed_page<T>(call.work, call, page);
  const Staged staged =
      stage<T>(team, call.method, page_of<const T>(call.a, page), work, call.rows, call.cols, call.dithers ? 10 : 0);
  if (call.dithers) dither(team, work, call.rows, staged.size);
  if (team.rank() == 0) call.exponents[page] = staged.exponent;
  report(team, call.report, page, staged.fault);
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Finish& call, Index page, void* /*scratch*/) {
  const Page<const T> from = page_of<const T>(call.from, page);
  const bool has_converged = call.info == nullptr || call.info[page] == 0;
  const Fault earlier = first_of(call.report.faults[page], has_converged ? Fault::none : Fault::not_converged);
  const Fault range = unstage(team, packed_page<T>(call.to, call, page), call.rows, call.cols, call.exponents[page],
                              [&](Index i, Index j) { return i <= j ? from(i, j) : T(0); });
  report(team, call.report, page, first_of(earlier, range));
}

/// The worst that is wrong with a solution X, or with the first `count` entries that `diagonal(i)` gives.
template <class T, class Team, class Solution, class Diagonal>
CAYLEY_PORTABLE Fault vet(const Team& team, const Solution& x, Index rows, Index cols, Diagonal diagonal, Index count) {
  const auto worse = [](Fault a, Fault b) { return a == Fault::none || (b != Fault::none && b < a) ? b : a; };
  Fault fault = Fault::none;
  share_loads(team, rows, cols, x, [&](auto, auto, T entry) {
    if (!element::is_finite(entry)) fault = Fault::overflow;
  });
  share_loads(
      team, count, 1, [&](auto i, auto) { return diagonal(i); },
      [&](auto, auto, T entry) {
        if (entry == T(0)) fault = worse(fault, Fault::singular);
        if (!is_in_range(entry)) fault = worse(fault, element::is_finite(entry) ? Fault::overflow : Fault::not_finite);
      });
  return team.reduce(fault, worse);
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Vet& call, Index page, void* /*scratch*/) {
  const Page<const T> t = page_of<const T>(call.triangle, page);
  report(team, call.report, page,
         vet<T>(
             team, packed_page<const T>(call.x, call, page), call.rows, call.cols, [&](Index i) { return t(i, i); },
             t.data == nullptr ? 0 : call.rows));
}

}  // namespace cayley::pagewise
