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

/// Smith's division, which never squares the divisor.
template <RealNumber R>
CAYLEY_PORTABLE Complex<R> operator/(Complex<R> a, Complex<R> b) {
  if (b.im == 0) return {a.re / b.re, a.im / b.re};
  if (larger(largest_part(a), largest_part(b)) >= huge<R>) {
    a = a * R(0.5);
    b = b * R(0.5);
  }
  if (fabs(b.re) < fabs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const R ratio = b.im / b.re;
  const R divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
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

template <Floating T>
CAYLEY_PORTABLE Real<T> magnitude(T x) {
  if constexpr (is_complex<T>) {
    // A GPU's hypot can be an ulp high, which beside the largest number would be infinity.
    const Real<T> large = largest_part(x);
    return smaller(fabs(x.re), fabs(x.im)) < large * Real<T>(0x1p-28) ? large : hypot(x.re, x.im);
  } else {
    return fabs(x);
  }
}

template <RealNumber R>
CAYLEY_PORTABLE bool is_finite(Complex<R> z) {
  return is_finite(z.re) && is_finite(z.im);
}

}  // namespace cayley::element
