// Test data, made on the host without Cayley's own random numbers, and the way to and from the device.
#pragma once

#include <cayley/scalar.hpp>

#include <limits>

#include "support/reference.hpp"

namespace cayley::test {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinite = std::numeric_limits<double>::infinity();

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

enum class Field { real, complex };

template <class T>
inline constexpr Field field_of = ComplexElement<T> ? Field::complex : Field::real;

/// re + im·i, or only re if T is real.
template <Element T>
[[nodiscard]] constexpr T number(double re, [[maybe_unused]] double im) {
  if constexpr (ComplexElement<T>) {
    return T(Complex(re, im));
  } else {
    return static_cast<T>(re);
  }
}

/// The values, rounded to T, on the current device. A real T takes the real parts.
template <Element T>
[[nodiscard]] Matrix<T> upload(const Reference& values);

template <Storable T>
[[nodiscard]] Reference download(const Expr<T>& a);

template <MatrixLike A>
[[nodiscard]] Reference host(const A& a) {
  return download(Expr<typename A::value_type>(a));
}
template <Storable T>
[[nodiscard]] Reference host(const Scalar<T>& a) {
  return host(Matrix<T>(a));
}

[[nodiscard]] Reference gaussian(const Shape& shape, unsigned seed, Field field);
[[nodiscard]] Reference uniform(const Shape& shape, unsigned seed, double low, double high);
/// Whole numbers from −9 to 9, whose sums and products are exact in every type and in any order.
[[nodiscard]] Reference whole(const Shape& shape, unsigned seed, Field field);

template <Element T>
[[nodiscard]] Matrix<T> gaussian(const Shape& shape, unsigned seed) {
  return upload<T>(gaussian(shape, seed, field_of<T>));
}
template <Element T>
[[nodiscard]] Matrix<T> whole(const Shape& shape, unsigned seed) {
  return upload<T>(whole(shape, seed, field_of<T>));
}

/// A view with these values, at an odd offset in a larger matrix. NaN surrounds it, so a stray read shows.
template <Element T>
[[nodiscard]] View<T> embedded(const Reference& values);

}  // namespace cayley::test
