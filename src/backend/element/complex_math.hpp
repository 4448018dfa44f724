// The elementary functions of a complex number, with the branch cuts of <complex>.
#pragma once

#include "backend/element/complex.hpp"

namespace cayley::element {

template <class R>
CAYLEY_PORTABLE Complex<R> sqrt(Complex<R> z) {
  if (fabs(z.im) == infinity<R>()) return {infinity<R>(), z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  // Scaling by an even power of two keeps the sum below from overflow and from underflow.
  const R root_scale = largest_part(z) > 1 ? R(0.5) : R(0x1p32);
  const Complex<R> scaled = z * (root_scale * root_scale);
  const R large = sqrt((fabs(scaled.re) + magnitude(scaled)) / 2) / root_scale;
  const R small = fabs(z.im) / (2 * large);
  return z.re >= 0 ? Complex<R>(large, ::copysign(small, z.im)) : Complex<R>(small, ::copysign(large, z.im));
}

template <class R>
CAYLEY_PORTABLE Complex<R> exp(Complex<R> z) {
  const R length = exp(z.re);
  return z.im == 0 ? Complex<R>(length, z.im) : on_unit_circle(z.im) * length;
}

template <class R>
CAYLEY_PORTABLE Complex<R> expm1(Complex<R> z) {
  if (z.im == 0) return {expm1(z.re), z.im};
  const Complex<R> half = on_unit_circle(z.im / 2);
  const R cosine = (half.re - half.im) * (half.re + half.im);
  return {expm1(z.re) * cosine - 2 * half.im * half.im, exp(z.re) * (2 * half.re * half.im)};
}

/// log z, given |z|² − 1 as `excess`. Near the unit circle, rounding |z|² would lose the digits of its logarithm.
template <class R>
CAYLEY_PORTABLE Complex<R> log_with_excess(Complex<R> z, R excess) {
  const R angle = atan2(z.im, z.re);
  const R large = largest_part(z);
  if (!(large > R(0x1p-60) && large < R(0x1p60))) {
    const bool is_huge = large >= huge<R>;
    return {log(magnitude(is_huge ? z * R(0.5) : z)) + (is_huge ? R(ln2) : 0), angle};
  }
  const bool is_near = large >= R(0.5) && large <= 2;
  const R square = is_near ? 1 + excess : squared(z);
  return {(log(square) + (is_near ? excess - (square - 1) : 0)) / 2, angle};
}

template <class R>
CAYLEY_PORTABLE Complex<R> log(Complex<R> z) {
  const R large = largest_part(z);
  const R small = smaller(fabs(z.re), fabs(z.im));
  return log_with_excess(z, (large - 1) * (large + 1) + small * small);
}

template <class R>
CAYLEY_PORTABLE Complex<R> log1p(Complex<R> z) {
  return log_with_excess(Complex<R>(1 + z.re, z.im), z.re * (2 + z.re) + z.im * z.im);
}

template <class R>
CAYLEY_PORTABLE Complex<R> sinh(Complex<R> z) {
  const Complex<R> turn = on_unit_circle(z.im);
  return {sinh(z.re) * turn.re, z.im == 0 ? z.im : cosh(z.re) * turn.im};
}

template <class R>
CAYLEY_PORTABLE Complex<R> cosh(Complex<R> z) {
  const Complex<R> turn = on_unit_circle(z.im);
  return {cosh(z.re) * turn.re, z.im == 0 ? z.im : sinh(z.re) * turn.im};
}

/// (sinh x·cosh x + i·sin y·cos y) / (sinh² x + cos² y), in which nothing cancels, in terms of e²ˣ − 1.
template <class R>
CAYLEY_PORTABLE Complex<R> tanh(Complex<R> z) {
  const Complex<R> turn = on_unit_circle(z.im);
  const R x = fabs(z.re);
  if (x > (is_same<R, float> ? 10 : 19)) return {::copysign(R(1), z.re), 4 * turn.im * turn.re * exp(-2 * x)};
  const R growth = expm1(2 * x);
  const R scaled_cosine = 4 * (growth + 1) * turn.re;
  const R factor = 1 / (growth * growth + scaled_cosine * turn.re);
  return {::copysign(growth * ((growth + 2) * factor), z.re), turn.im * (scaled_cosine * factor)};
}

template <class R>
CAYLEY_PORTABLE Complex<R> times_i(Complex<R> z) {
  return {-z.im, z.re};
}

template <class R>
CAYLEY_PORTABLE Complex<R> sin(Complex<R> z) {
  return -times_i(sinh(times_i(z)));
}

template <class R>
CAYLEY_PORTABLE Complex<R> cos(Complex<R> z) {
  return cosh(times_i(z));
}

template <class R>
CAYLEY_PORTABLE Complex<R> tan(Complex<R> z) {
  return -times_i(tanh(times_i(z)));
}

template <class R>
CAYLEY_PORTABLE Complex<R> power(Complex<R> z, Complex<R> w) {
  // Small whole powers are products, which are exact where the logarithm is not.
  if (w.im == 0 && fabs(w.re) <= 64 && w.re == ::floor(w.re)) {
    Complex<R> result(1);
    Complex<R> factor = w.re < 0 ? Complex<R>(1) / z : z;
    for (int bits = static_cast<int>(fabs(w.re)); bits != 0; bits /= 2) {
      if (bits % 2 != 0) result = result * factor;
      factor = factor * factor;
    }
    return result;
  }
  if (z == Complex<R>(0) && w.re > 0) return z;
  return exp(w * log(z));
}

}  // namespace cayley::element
