// The names of the element functions and reductions. Run-time compiled kernels include this file too,
// so it includes nothing.
#pragma once

namespace cayley::detail {

enum class Type : unsigned char { float32, float64, complex64, complex128, int64, boolean };

enum class Function : unsigned char {
  copy,
  negate,
  abs,
  conj,
  real,
  imag,
  arg,
  square,
  sqrt,
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  sin,
  cos,
  tan,
  sinh,
  cosh,
  tanh,
  asin,
  acos,
  atan,
  erf,
  floor,
  ceil,
  round,
  sigmoid,
  sigmoid_gradient,
  add,
  subtract,
  multiply,
  scale,
  divide,
  conj_multiply,
  simple_power,
  pow,
  atan2,
  hypot,
  min,
  max,
  fmin,
  fmax,
  less,
  less_equal,
  equal,
  not_equal,
  sigmoid_cross_entropy,
  select,
  scaled_sum,
  convert,  // Last: its result type is not implied by its operand, so tables treat it apart.
};

enum class Reduction : unsigned char { sum, mean, norm, min, max, argmin, argmax };

}  // namespace cayley::detail
