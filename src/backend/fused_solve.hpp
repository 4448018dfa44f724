// A whole solver with its checks as one call, for pages so small that a back end can hold each one on the chip.
#pragma once

#include "backend/element/operands.hpp"

#include <cstdint>

namespace cayley::detail {

/// Entry (i, j) of a page is `row·i + col·j + page·(its number)` entries after `data`.
struct StridedPages {
  void* data = nullptr;
  element::Index row = 0, col = 0, page = 0;
};

/// Only for a back end whose `fuses` agrees. An output that is null is not written.
struct FusedSolve {
  enum class Goal { determinant, inverse, solution, adjugate };

  Goal goal;
  Type type;
  element::Index n, pages;
  element::Index columns = 0;  ///< Of B.
  bool checkerboard = false;   ///< Whether the adjugate is multiplied by (−1)ⁱ⁺ʲ.

  StridedPages a = {};
  StridedPages b = {};
  /// Packed, unless it is a solution. A page of an inverse or a solution that is not ok is filled with NaN.
  StridedPages x = {};

  // One for each page. A determinant has a `value`, or else a `sign` and a `log_abs`.
  void* value = nullptr;
  void* sign = nullptr;
  void* log_abs = nullptr;
  void* rcond = nullptr;
  bool* ok = nullptr;

  /// The back end's `alarm()`, which is set to `stamp` if a page is not ok.
  std::uint64_t* alarm = nullptr;
  std::uint64_t stamp = 0;
};

}  // namespace cayley::detail
