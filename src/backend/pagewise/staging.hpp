// The checks and the scaling before and after a decomposition.
#pragma once

#include "backend/pagewise/decomposition_calls.hpp"
#include "backend/pagewise/scaled.hpp"
#include "backend/pagewise/team.hpp"

namespace cayley::pagewise {

/// No staged entry reaches twice 2^this, so that fourth powers and their sums stay in range.
template <class T>
inline constexpr int highest_exponent = element::is_same<Real<T>, float> ? 20 : 200;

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
  if (team.rank() != 0) return;
  to.faults[page] = fault;
  if (to.ok != nullptr) to.ok[page] = fault == Fault::none;
  if (fault != Fault::none && to.alarm != nullptr) *to.alarm = to.stamp;
}

CAYLEY_PORTABLE Fault first_of(Fault earlier, Fault later) { return earlier != Fault::none ? earlier : later; }

/// The largest real or imaginary part, or NaN if one is.
template <class T, class Team, class Source>
CAYLEY_PORTABLE double largest_entry(const Team& team, const Source& a, Index rows, Index cols) {
  Real<T> mine = 0;
  share_entries<4>(team, rows, cols,
                   [&](auto i, auto j) { mine = element::larger(mine, element::largest_part(T(a(i, j)))); });
  return largest(team, mine);
}

/// Copies the lower triangle of A times `scale`, and tells whether ‖A − Aᴴ‖ / 2 ≤ √ε·‖A‖ in the Frobenius norm.
/// `unit` brings A near 1.
template <class T, class Team, class Source, class Work>
CAYLEY_PORTABLE Fault stage_hermitian(const Team& team, const Source& a, const Work& work, Index n,
                                      PowerOfTwo<Real<T>> unit, PowerOfTwo<Real<T>> scale) {
  struct Squares {
    double whole, skew;
    bool finite;
  };
  Squares sums{0, 0, true};
  share_entries<4>(team, n, n, [&](auto i, auto j) {
    if (i < j) return;
    const T below = a(i, j);
    const T above = a(j, i);
    const double weight = i == j ? 0.5 : 1;
    sums.finite &= element::is_finite(below) && element::is_finite(above);
    sums.whole += weight * (squared(unit(below)) + squared(unit(above)));
    sums.skew += weight / 2 * squared(unit(below) - unit(element::conjugate(above)));
    work(i, j) = scale(i == j ? T(element::real_part(below)) : below);
  });
  sums = team.reduce(
      sums, [](Squares p, Squares q) { return Squares{p.whole + q.whole, p.skew + q.skew, p.finite && q.finite}; });
  if (!sums.finite) return Fault::not_finite;
  const bool is_hermitian = element::is_finite(sums.skew) && sums.skew <= element::epsilon<Real<T>> * sums.whole;
  return is_hermitian ? Fault::none : Fault::not_hermitian;
}

struct Staged {
  Fault fault;
  int exponent;
};

/// Does what `Stage` says, and syncs. `work` may be `a`. The largest entry comes to be at least 2^lowest_exponent.
template <class T, class Team, class Source, class Work>
CAYLEY_PORTABLE Staged stage(const Team& team, Method method, const Source& a, const Work& work, Index rows, Index cols,
                             int lowest_exponent) {
  using Scale = PowerOfTwo<Real<T>>;
  // The largest entry of a positive definite matrix is on its diagonal, which saves a pass.
  const double size = method == Method::cholesky ? largest_entry<T>(
                                                       team, [&](auto i, auto) { return a(i, i); }, rows, 1)
                                                 : largest_entry<T>(team, a, rows, cols);
  if (!element::is_finite(size)) {
    share_entries(team, rows, cols, [&](auto i, auto j) { work(i, j) = T(0); });
    team.sync();
    return {Fault::not_finite, 0};
  }
  const int own = size == 0 ? 0 : ::ilogb(size);
  const int staged = own < lowest_exponent ? lowest_exponent : own > highest_exponent<T> ? highest_exponent<T> : own;
  const int exponent = method == Method::cholesky ? 0 : own - staged;
  const Scale scale(-exponent);
  if (method == Method::cholesky || method == Method::eigh) {
    return {stage_hermitian<T>(team, a, work, rows, Scale(-own), scale), exponent};
  }
  share_entries<4>(team, rows, cols, [&](auto i, auto j) { work(i, j) = scale(T(a(i, j))); });
  team.sync();
  return {Fault::none, exponent};
}

/// Writes `entry(i, j)` times 2^exponent, and tells whether one of those overflows.
template <class T, class Team, class Entry>
CAYLEY_PORTABLE Fault unstage(const Team& team, Page<T> to, Index rows, Index cols, int exponent, Entry entry) {
  const PowerOfTwo<Real<T>> scale(exponent);
  bool finite = true;
  share_entries(team, rows, cols, [&](auto i, auto j) {
    const T value = scale(T(entry(i, j)));
    finite &= element::is_finite(value);
    to(i, j) = value;
  });
  return all_agree(team, finite) ? Fault::none : Fault::overflow;
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Stage& call, Index page, void* /*scratch*/) {
  const Staged staged = stage<T>(team, call.method, page_of<const T>(call.a, page),
                                 packed_page<T>(call.work, call, page), call.rows, call.cols, 0);
  if (team.rank() == 0) call.exponents[page] = staged.exponent;
  report(team, call.report, page, staged.fault);
}

/// potrf may use the other triangle for its work, and need not see a pivot that is NaN.
template <class T, class Team>
CAYLEY_PORTABLE Fault finish_cholesky(const Team& team, Page<T> l, Index n, Fault fault) {
  bool positive = true;
  share_range(team, 0, n, [&](auto i) { positive &= element::real_part(l(i, i)) > 0; });
  if (!all_agree(team, positive)) fault = first_of(fault, Fault::not_positive_definite);
  share_entries(team, n, n, [&](auto i, auto j) {
    if (fault != Fault::none || i < j) l(i, j) = fault == Fault::none ? T(0) : nan_entry<T>();
  });
  return fault;
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Finish& call, Index page, void* /*scratch*/) {
  const bool is_cholesky = call.method == Method::cholesky;
  const Page<const T> from = page_of<const T>(call.from, page);
  const Page<T> to = packed_page<T>(call.to, call, page);
  Fault fault = call.report.faults[page];
  if (call.info != nullptr && call.info[page] != 0) {
    fault = first_of(fault, is_cholesky ? Fault::not_positive_definite : Fault::not_converged);
  }
  if (is_cholesky) {
    fault = finish_cholesky(team, to, call.rows, fault);
  } else {
    const auto trapezoid = [&](Index i, Index j) { return i <= j ? from(i, j) : T(0); };
    fault = first_of(fault, unstage(team, to, call.rows, call.cols, call.exponents[page], trapezoid));
  }
  report(team, call.report, page, fault);
}

template <class T, class Team>
CAYLEY_PORTABLE void process(const Team& team, const Vet& call, Index page, void* /*scratch*/) {
  const Page<const T> t = page_of<const T>(call.triangle, page);
  const Page<const T> x = packed_page<const T>(call.x, call, page);
  const auto sooner = [](Fault a, Fault b) { return a == Fault::none || (b != Fault::none && b < a) ? b : a; };
  Fault fault = Fault::none;
  share_entries<4>(team, call.rows, call.cols, [&](Index i, Index j) {
    if (!element::is_finite(x(i, j))) fault = Fault::overflow;
  });
  share_range(team, 0, t.data == nullptr ? 0 : call.rows, [&](Index i) {
    if (t(i, i) == T(0)) fault = sooner(fault, Fault::singular);
    if (!element::is_finite(t(i, i))) fault = Fault::not_finite;
  });
  report(team, call.report, page, team.reduce(fault, sooner));
}

}  // namespace cayley::pagewise
