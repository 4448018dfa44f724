// From a run-time Type to a C++ type, and from 64-bit sizes to narrower ones.
#pragma once

#include <cayley/errors.hpp>

#include "backend/element/complex.hpp"

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace cayley::detail {

static_assert(std::is_same_v<Index, element::Index>);

// LAPACK's 32-bit integers are not an element type, so they lie in windows of another type of their size.
inline constexpr Type int_storage = Type::float32;

constexpr bool is_complex(Type type) { return type == Type::complex64 || type == Type::complex128; }

constexpr Type real_type(Type type) {
  if (type == Type::complex64) return Type::float32;
  return type == Type::complex128 ? Type::float64 : type;
}

constexpr Type complex_type(Type type) { return real_type(type) == Type::float32 ? Type::complex64 : Type::complex128; }

/// Real or complex like `type`, in double precision.
constexpr Type wide_type(Type type) { return is_complex(type) ? Type::complex128 : Type::float64; }

constexpr double epsilon_of(Type type) {
  return real_type(type) == Type::float32 ? element::epsilon<float> : element::epsilon<double>;
}

/// The largest power of two.
constexpr double huge_of(Type type) {
  return real_type(type) == Type::float32 ? element::huge<float> : element::huge<double>;
}

/// Calls `function.operator()<T>()` for one of the four floating types.
template <class F>
constexpr decltype(auto) visit_floating(Type type, const F& function) {
  if (type == Type::float32) return function.template operator()<float>();
  if (type == Type::float64) return function.template operator()<double>();
  if (type == Type::complex64) return function.template operator()<element::Complex<float>>();
  return function.template operator()<element::Complex<double>>();
}

template <class F>
constexpr decltype(auto) visit_type(Type type, const F& function) {
  if (type == Type::int64) return function.template operator()<Index>();
  if (type == Type::boolean) return function.template operator()<bool>();
  return visit_floating(type, function);
}

/// The size of one entry, in bytes.
constexpr Index size_of(Type type) {
  return visit_type(type, []<class T> { return static_cast<Index>(sizeof(T)); });
}

/// The one way in which a size reaches an interface with a narrower type.
template <class To = int>
To narrow(Index size) {
  if (!std::in_range<To>(size)) {
    throw ShapeError("a size of " + std::to_string(size) + " is too large for this operation on this device");
  }
  return static_cast<To>(size);
}

constexpr Index divide_up(Index count, Index divisor) { return (count + divisor - 1) / divisor; }

}  // namespace cayley::detail
