// Loops in the widest instructions that the processor has.
#pragma once

#include "backend/element/complex.hpp"

namespace cayley::detail::cpu {

#ifdef __x86_64__
/// AVX2 has no fused multiply-add, so the results are the same as without it.
template <class Body>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(const Body& body) {
  body();
}
#endif

/// Calls `body()`. Unlike `target_clones`, this serves templates under Clang, and the thread sanitizer.
template <class Body>
void vectorised(const Body& body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return with_avx2(body);
#endif
  body();
}

/// Whether a loop keeps its vectors when its result is one of its operands.
#ifdef __clang__
inline constexpr bool vectorises_in_place = false;
#else
inline constexpr bool vectorises_in_place = true;
#endif

// A loop does not vectorise if it copies complex numbers whole, so these two go by parts.
template <class T>
T load(const T& from) {
  if constexpr (element::is_complex<T>) {
    return {from.re, from.im};
  } else {
    return from;
  }
}

template <class T>
void store(T& to, const T& value) {
  if constexpr (element::is_complex<T>) {
    to.re = value.re;
    to.im = value.im;
  } else {
    to = value;
  }
}

}  // namespace cayley::detail::cpu
