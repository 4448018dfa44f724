// BLAS and LAPACK libraries name a routine once for each type.
#pragma once

#include "backend/element/complex.hpp"

#include <tuple>

namespace cayley::detail {

/// The one of the s, d, c and z routines that is for T.
template <element::Floating T, class... Routine>
constexpr auto for_type(Routine... routine) {
  constexpr std::size_t index = (element::is_complex<T> ? 2 : 0) + (element::is_same<element::Real<T>, double> ? 1 : 0);
  return std::get<index>(std::tuple(routine...));
}

/// Converts to whichever pointer type a routine takes: each library spells its complex numbers differently.
class AnyPointer {
 public:
  AnyPointer(const void* pointer) : pointer_(const_cast<void*>(pointer)) {}

  template <class T>
  operator T*() const {
    return static_cast<T*>(pointer_);
  }

 private:
  void* pointer_;
};

/// The address that lies `entries` entries of T after `base`.
template <class T>
AnyPointer advance(const void* base, element::Index entries) {
  return static_cast<const T*>(base) + entries;
}

}  // namespace cayley::detail
