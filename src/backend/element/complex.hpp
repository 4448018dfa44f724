// Complex arithmetic, laid out as std::complex, and the same vocabulary for real numbers.
#pragma once

#include "backend/element/portable.hpp"

namespace cayley::element {

template <class R>
struct alignas(2 * alignof(R)) Complex {
  R re, im;

  Complex() = default;
  CAYLEY_PORTABLE constexpr Complex(R real_part, R imaginary_part = R()) : re(real_part), im(imaginary_part) {}
};

template <class T>
struct Parts {
  using Real = T;
  template <class R>
  using With = R;
};
template <class T>
struct Parts<Complex<T>> {
  using Real = T;
  template <class R>
  using With = Complex<R>;
};

template <class T>
using Real = typename Parts<T>::Real;

/// R if T is real, and Complex<R> if it is complex.
template <class T, class R>
using WithParts = typename Parts<T>::template With<R>;

template <class T>
inline constexpr bool is_complex = !is_same<T, Real<T>>;

template <class T>
concept Floating = RealNumber<Real<T>>;

template <class To, class From>
CAYLEY_PORTABLE To convert(From x) {
  if constexpr (is_complex<From>) {
    return To(static_cast<Real<To>>(x.re), static_cast<Real<To>>(x.im));
  } else {
    return To(static_cast<Real<To>>(x));
  }
}

template <class R>
CAYLEY_PORTABLE bool operator==(Complex<R> a, Complex<R> b) {
  return a.re == b.re && a.im == b.im;
}
template <class R>
CAYLEY_PORTABLE Complex<R> operator-(Complex<R> a) {
  return {-a.re, -a.im};
}
template <class R>
CAYLEY_PORTABLE Complex<R> operator+(Complex<R> a, Complex<R> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class R>
CAYLEY_PORTABLE Complex<R> operator-(Complex<R> a, Complex<R> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class R>
CAYLEY_PORTABLE Complex<R> operator*(Complex<R> a, Complex<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class R>
CAYLEY_PORTABLE Complex<R> operator*(Complex<R> a, R b) {
  return {a.re * b, a.im * b};
}

/// The larger magnitude of the two parts: within √2 of |z|, and it cannot overflow.
template <RealNumber R>
CAYLEY_PORTABLE R largest_part(Complex<R> z) {
  return larger(fabs(z.re), fabs(z.im));
}
template <RealNumber R>
CAYLEY_PORTABLE R largest_part(R x) {
  return fabs(x);
}

/// Smith's division, which never squares the divisor. On the host it has no branches, so that its loops vectorise.
template <RealNumber R>
CAYLEY_PORTABLE Complex<R> operator/(Complex<R> a, Complex<R> b) {
#ifdef __CUDA_ARCH__
  if (b.im == 0) return {a.re / b.re, a.im / b.re};  // The same, for a division less.
#endif
  // A NaN spoils the quotient at any scale, so this need not pass it on.
  const auto most = [](R p, R q) { return p > q ? p : q; };
  const R scale = most(most(fabs(a.re), fabs(a.im)), most(fabs(b.re), fabs(b.im))) >= huge<R> ? R(0.5) : R(1);
  const bool turns = fabs(b.re) < fabs(b.im);
  const Complex<R> x = Complex<R>(turns ? a.im : a.re, turns ? -a.re : a.im) * scale;
  const Complex<R> y = Complex<R>(turns ? b.im : b.re, turns ? -b.re : b.im) * scale;
  const R ratio = y.im / y.re;
  const bool is_real = b.im == 0;
  const R divisor = is_real ? b.re : y.re + y.im * ratio;
  return {(is_real ? a.re : x.re + x.im * ratio) / divisor, (is_real ? a.im : x.im - x.re * ratio) / divisor};
}

template <Floating T>
CAYLEY_PORTABLE Real<T> real_part(T x) {
  if constexpr (is_complex<T>) {
    return x.re;
  } else {
    return x;
  }
}

template <Floating T>
CAYLEY_PORTABLE Real<T> imaginary_part([[maybe_unused]] T x) {
  if constexpr (is_complex<T>) {
    return x.im;
  } else {
    return 0;
  }
}

template <Floating T>
CAYLEY_PORTABLE T conjugate(T x) {
  if constexpr (is_complex<T>) x.im = -x.im;
  return x;
}

/// cos x + i·sin x.
template <RealNumber R>
CAYLEY_PORTABLE Complex<R> on_unit_circle(R angle) {
  R sine = 0;
  R cosine = 0;
  if constexpr (is_same<R, float>) {
    ::sincosf(angle, &sine, &cosine);
  } else {
    ::sincos(angle, &sine, &cosine);
  }
  return {cosine, sine};
}

/// |x|².
template <Floating T>
CAYLEY_PORTABLE Real<T> squared(T x) {
  if constexpr (is_complex<T>) {
    return x.re * x.re + x.im * x.im;
  } else {
    return x * x;
  }
}

template <Floating T>
CAYLEY_PORTABLE T divided(T x, Real<T> divisor) {
  if constexpr (is_complex<T>) {
    return {x.re / divisor, x.im / divisor};
  } else {
    return x / divisor;
  }
}

#ifdef __CUDA_ARCH__
template <RealNumber R>
CAYLEY_PORTABLE R magnitude(Complex<R> z) {
  const bool is_flat = fabs(z.re) > fabs(z.im);
  const R large = fabs(is_flat ? z.re : z.im);
  const R small = fabs(is_flat ? z.im : z.re);
  // Most numbers need none of hypot's scaling.
  const R sum = fma(large, large, small * small);
  if (sum > R(0x1p-100) && sum < R(0x1p100)) return sqrt(sum);
  // A GPU's hypot can be an ulp high, which beside the largest number would be infinity.
  return small <= large * R(0x1p-28) ? large : hypot(z.re, z.im);
}
#else
/// √(x² + y²) for x ≥ y, with a Newton step whose residual is nearly exact (C. F. Borges, "An improved algorithm for
/// hypot(a, b)", 2019).
CAYLEY_PORTABLE double refined_root(double x, double y) {
  const double root = sqrt(x * x + y * y);
  const double over_x = root - x;
  const double over_y = root - y;
  const double if_flat = 2 * over_x * (x - 2 * y) + ((4 * over_x - y) * y + over_x * over_x);
  const double if_steep = x * (2 * over_y - x) + (over_y - 2 * (x - y)) * over_y;
  return root - (root > 2 * y ? if_flat : if_steep) / (2 * root + 0x1p-1000);
}

/// Unlike the C library's hypot, this vectorises.
template <RealNumber R>
CAYLEY_PORTABLE R magnitude(Complex<R> z) {
  const R x = fabs(z.re);
  const R y = fabs(z.im);
  R root = 0;
  if constexpr (is_same<R, float>) {
    // No float leaves the range of a double when squared.
    root = static_cast<float>(sqrt(squared(convert<Complex<double>>(z))));
  } else {
    const double large = x > y ? x : y;
    const double scale = large > 0x1p400 ? 0x1p-700 : large < 0x1p-400 ? 0x1p700 : 1;
    root = refined_root(large * scale, (x > y ? y : x) * scale) / scale;
  }
  return x == infinity<R>() || y == infinity<R>() ? infinity<R>() : root;
}
#endif

template <RealNumber R>
CAYLEY_PORTABLE R magnitude(R x) {
  return fabs(x);
}

template <RealNumber R>
CAYLEY_PORTABLE bool is_finite(Complex<R> z) {
  return is_finite(z.re) && is_finite(z.im);
}

}  // namespace cayley::element
