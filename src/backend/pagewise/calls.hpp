// The calls that decide something for each page, on the device. Their algorithms are written once, in this folder.
#pragma once

#include "backend/element/operands.hpp"
#include "backend/fused_solve.hpp"

namespace cayley::pagewise {

using element::Index;
using element::Type;

struct Pages {
  Type type;
  Index rows, cols, pages;
};

/// The matrix that was factored, and its packed factors.
struct Factored : Pages {
  const void* a;
  element::Affine a_position;
  void* lu;
  int* pivots;
};

/// Factors again each page whose `info` reports a zero pivot. cuBLAS's batched LU does not finish those properly,
/// and takes a tiny complex pivot for zero, so `info` is corrected too.
struct Refactor : Factored {
  int* info;
};

/// With what it takes to tell whether the factors are of use: see pivots.hpp.
struct Measured : Factored {
  const void* a_column_sums;  ///< Of magnitudes.
};

struct Inspect : Measured {
  void* is_lost;  ///< A real number for each page: 1 or 0.
};

/// Right-hand sides and their solutions. Each page of A has `for_each_page` pages of them, and X is packed if that is
/// not 1.
struct Systems {
  detail::StridedPages b = {}, x = {};
  Index columns = 0;
  Index for_each_page = 1;
};

/// The singularity test, given the computed inverse X. `rcond` is NaN for a page of A that is not finite. Where the
/// factors are lost, X and the solutions are first computed again.
struct Judge : Measured {
  const int* info;
  Systems systems;
  void* x;
  const void* x_column_sums;
  void* rcond;
  void* regular;  ///< Real, as `rcond` is: 1 or 0.
};

/// A packed page of X is ok if its matrix is regular and it is finite. The others are filled with NaN.
struct Seal : Pages {
  void* x;
  const void* regular;  ///< Real, and not 0 for yes.
  Index regular_stride;
  bool* ok;
};

/// `work` has room for the pages, and may be `lu`, which is then overwritten.
struct Determinant : Measured {
  void* work;
  void* value;
  void* sign;
  void* log_abs;
};

/// Turns the computed inverse X into the adjugate, times (−1)ⁱ⁺ʲ if `checkerboard`. `work` is as for Determinant.
struct Adjugate : Measured {
  void* work;
  void* x;
  bool checkerboard;
};

}  // namespace cayley::pagewise
