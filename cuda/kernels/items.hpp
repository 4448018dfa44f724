// How many items each thread of an element kernel takes.
#pragma once

#include "backend/types.hpp"

namespace cayley::detail::cuda {

/// A rough size of the function's machine code, in units of an addition.
constexpr int code_size(Function function, Type type) {
  const bool is_elementary = function >= Function::sqrt && function <= Function::erf;
  const bool is_long = is_elementary || (function >= Function::simple_power && function <= Function::hypot) ||
                       function == Function::arg || function == Function::divide || function == Function::sigmoid ||
                       function == Function::sigmoid_gradient || function == Function::sigmoid_cross_entropy;
  if (type == Type::complex64 && is_elementary) return 40;
  const int long_real = real_type(type) == Type::float32 ? 8 : 16;
  if (!is_complex(type)) return is_long ? long_real : 1;
  if (function == Function::abs) return long_real;
  return is_long ? 8 * long_real : 2;
}

/// Enough to keep the memory busy, as far as the registers and the compile time allow. Boxes, positions, tiles and
/// reductions have a long prologue, which more items pay for.
constexpr int items_for(Index bytes_loaded, int total_code_size, bool has_long_prologue) {
  int items = has_long_prologue && total_code_size <= 8 && bytes_loaded <= 12 ? 16 : 8;
  while (items > 1 && (items * bytes_loaded > 192 || items * total_code_size > 320)) items /= 2;
  return items;
}

// There each item has a state of its own, so a thread takes fewer, and reads several terms of each at once.
constexpr int items_for_short_folds(int items) { return items > 4 ? 4 : items; }
constexpr int short_folds_at_once(int items) { return items / items_for_short_folds(items); }

}  // namespace cayley::detail::cuda
