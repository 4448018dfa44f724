// What each reduction computes, for every device. A reducer folds entries into a State. States merge in any
// grouping, and ties go by position, so the split of the work affects nothing but rounding. A `neutral` entry
// changes nothing after another one.
#pragma once

#include "backend/element/complex.hpp"

namespace cayley::element {

template <Reduction R, class T>
struct Reducer;

template <Reduction R, Floating T>
  requires(R == Reduction::sum || R == Reduction::mean)
struct Reducer<R, T> {
  using State = WithParts<T, double>;

  static CAYLEY_PORTABLE T neutral() { return T(0); }
  static CAYLEY_PORTABLE State start() { return State(0); }
  static CAYLEY_PORTABLE State add(State total, T x, Index /*position*/) { return total + convert<State>(x); }
  static CAYLEY_PORTABLE State merge(State a, State b) { return a + b; }
  static CAYLEY_PORTABLE T finish(State total, Index count) {
    if constexpr (R == Reduction::sum) return convert<T>(total);
    // A float does not see the rounding of a reciprocal, which serves all results of a thread.
    const auto terms = static_cast<double>(count);
    return convert<T>(is_same<Real<T>, float> ? total * (1 / terms) : divided(total, terms));
  }
};

/// No float leaves the range of a double when squared.
template <Floating T>
  requires is_same<Real<T>, float>
struct Reducer<Reduction::norm, T> {
  using State = double;

  static CAYLEY_PORTABLE T neutral() { return T(0); }
  static CAYLEY_PORTABLE State start() { return 0; }
  static CAYLEY_PORTABLE State add(State total, T x, Index /*position*/) {
    return total + squared(convert<WithParts<T, double>>(x));
  }
  static CAYLEY_PORTABLE State merge(State a, State b) { return a + b; }
  static CAYLEY_PORTABLE float finish(State total, Index /*count*/) { return static_cast<float>(sqrt(total)); }
};

/// Blue's method: very large and very small entries are scaled before they are squared, and summed apart.
template <Floating T>
  requires is_same<Real<T>, double>
struct Reducer<Reduction::norm, T> {
  struct State {
    double small, middle, large;
  };
  static constexpr double scale = 0x1p600;

  static CAYLEY_PORTABLE T neutral() { return T(0); }
  static CAYLEY_PORTABLE State start() { return {0, 0, 0}; }
  static CAYLEY_PORTABLE State add(State sums, T x, Index /*position*/) {
    add_square(sums, real_part(x));
    if constexpr (is_complex<T>) add_square(sums, x.im);
    return sums;
  }
  static CAYLEY_PORTABLE State merge(State a, State b) {
    return {a.small + b.small, a.middle + b.middle, a.large + b.large};
  }
  static CAYLEY_PORTABLE double finish(State sums, Index /*count*/) {
    if (is_nan(sums.middle)) return not_a_number<double>();
    const double rest = sums.large > 0 ? sqrt(sums.large) * scale : sqrt(sums.small) / scale;
    return hypot(sqrt(sums.middle), rest);
  }

 private:
  static CAYLEY_PORTABLE void add_square(State& sums, double x) {
    if (fabs(x) > 0x1p480) {
      sums.large += (x / scale) * (x / scale);
    } else if (fabs(x) < 0x1p-480) {
      sums.small += (x * scale) * (x * scale);
    } else {
      sums.middle += x * x;
    }
  }
};

template <Reduction R, RealNumber T>
  requires(R == Reduction::min || R == Reduction::max)
struct Reducer<R, T> {
  using State = T;

  static CAYLEY_PORTABLE T neutral() { return R == Reduction::min ? infinity<T>() : -infinity<T>(); }
  static CAYLEY_PORTABLE State start() { return neutral(); }
  static CAYLEY_PORTABLE State add(State best, T x, Index /*position*/) { return merge(best, x); }
  static CAYLEY_PORTABLE State merge(State a, State b) { return R == Reduction::min ? smaller(a, b) : larger(a, b); }
  static CAYLEY_PORTABLE T finish(State best, Index /*count*/) { return best; }
};

template <Reduction R, RealNumber T>
  requires(R == Reduction::argmin || R == Reduction::argmax)
struct Reducer<R, T> {
  /// `key` is the entry, negated for argmin, so the largest always wins.
  struct State {
    T key;
    Index position;
  };

  /// Whether x takes the place of an earlier `best`.
  static CAYLEY_PORTABLE bool beats(T x, T best) {
    return !(R == Reduction::argmin ? x >= best : x <= best) && !is_nan(best);
  }

  static CAYLEY_PORTABLE T neutral() { return R == Reduction::argmin ? infinity<T>() : -infinity<T>(); }
  static CAYLEY_PORTABLE State start() { return {-infinity<T>(), 0x7fffffffffffffff}; }
  static CAYLEY_PORTABLE State add(State best, T x, Index position) {
    return merge(best, {R == Reduction::argmin ? -x : x, position});
  }
  static CAYLEY_PORTABLE State merge(State a, State b) {
    if (a.key > b.key) return a;
    if (a.key < b.key) return b;
    if (is_nan(a.key) != is_nan(b.key)) return is_nan(a.key) ? a : b;
    return a.position < b.position ? a : b;
  }
  static CAYLEY_PORTABLE Index finish(State best, Index /*count*/) { return best.position; }
};

}  // namespace cayley::element
