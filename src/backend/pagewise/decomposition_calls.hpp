// The calls of the decompositions, and of what stands on them.
#pragma once

#include "backend/fused_solve.hpp"
#include "backend/pagewise/calls.hpp"

#include <cstdint>

namespace cayley::pagewise {

using detail::StridedPages;

/// Why a page has no result.
enum class Fault : unsigned char {
  none,
  not_finite,
  not_hermitian,
  not_positive_definite,
  not_converged,
  singular,
  overflow
};

/// Where a call says how each page went.
struct Report {
  Fault* faults = nullptr;
  bool* ok = nullptr;  ///< May be null.
  /// The back end's `alarm()`, which a fault sets to `stamp`, or null.
  std::uint64_t* alarm = nullptr;
  std::uint64_t stamp = 0;
};

/// What each writes to `left`, `middle` and `right`, with k = min(rows, cols).
enum class Method {
  cholesky,       ///< L.
  qr,             ///< Q of k columns, and R with a diagonal that is real and not negative.
  svd,            ///< U, the falling singular values, and Vᴴ. The pages are not wide.
  eigh,           ///< The eigenvectors, and the rising eigenvalues.
  eig,            ///< The eigenvectors and eigenvalues, both complex.
  least_squares,  ///< X, for pages that are not wide. Any doubt, of the rank too, is a fault.
};

/// How a back end does a decomposition best: as one `Decompose`, by an iteration that is nearly all products, on the
/// CPU, or through `Lapack`.
enum class Way { tile, products, host, lapack };

/// A whole decomposition with its checks, for a back end whose `way_for` is `Way::tile`. The outputs are packed.
struct Decompose : Pages {
  Method method;
  bool wants_vectors;
  Index columns = 0;  ///< Of B.
  StridedPages a = {};
  StridedPages b = {};
  void* left = nullptr;
  void* middle = nullptr;
  void* right = nullptr;
  Report report = {};
};

/// Checks A, and writes the packed copy that LAPACK is to work on: A over 2^exponent, or zero if A is not finite. For
/// eigh that is only the lower triangle.
struct Stage : Pages {
  Method method;
  bool dithers;  ///< For cuSOLVER's eigh. That also zeroes the upper triangle.
  StridedPages a;
  void* work;
  int* exponents;
  Report report;
};

/// The squared norms of a part of A and of (A − Aᴴ) / 2, on any common scale.
struct Asymmetry {
  double whole, skew;
  bool is_finite;
};

/// Its pages are the strips of `cols` columns of each page of a packed factor.
struct CholeskyStrips : Pages {
  void* lower;
  Asymmetry* sums;
};

/// Copies the lower triangle of A for LAPACK to factor.
struct StageCholesky : CholeskyStrips {
  StridedPages a;
};

/// Clears what is above the diagonal, or fills a page that has a fault with NaN.
struct FinishCholesky : CholeskyStrips {
  const int* info;
  Report report;
};

/// One of LAPACK's routines on each packed page of A, which it overwrites. Cholesky and eigh read the lower triangle.
/// QR leaves its reflections in A and `values`, and eigh its vectors in A. The vectors of eig are real for real
/// pages.
struct Lapack : Pages {
  Method method;
  void* a;
  void* values;
  void* left;
  void* right;
  int* info;
  bool wants_vectors;
};

/// Turns the reflections that QR left in the first min(rows, cols) columns of each page into Q.
struct FormQ : Pages {
  void* a;
  const void* values;
};

/// Takes in LAPACK's `info`, and writes the upper trapezoid of `from` times 2^exponent to packed pages. Values go as
/// one row.
struct Finish : Pages {
  StridedPages from;
  void* to;
  const int* exponents;
  const int* info;  ///< May be null.
  Report report;
};

/// Reports a packed page of X that is not finite, or whose triangle, if there is one, has a bad diagonal.
struct Vet : Pages {
  const void* x;
  StridedPages triangle;
  Report report;
};

/// Overwrites the packed pages of B with T⁻¹·B. T is the lower or upper triangle of `t`, whose columns are
/// contiguous. If it is transposed its rows are, and only then may it be conjugated.
struct Trsm : Pages {
  StridedPages t;
  bool is_transposed, is_upper, is_unit, is_conjugate;
  void* b;
  bool uses_own_kernels;
  Report report;  ///< Unless that has no faults, X and the diagonal are vetted.

  [[nodiscard]] Vet as_vet() const { return {*this, b, is_unit ? StridedPages() : t, report}; }
};

/// Turns the eigenvectors of real pages, in which LAPACK stores a conjugate pair as two columns, into complex ones.
struct JoinPairs : Pages {
  const void* values;
  const void* real_vectors;
  void* vectors;
};

/// Packed page k of `few` is page `positions[k]` of `all`, and is copied from there, or there if `scatters`.
struct MovePages : Pages {
  void* few;
  StridedPages all;
  const Index* positions;
  bool scatters;
};

/// Writes the packed pages of A ⊗ B.
struct Kron {
  Type type;
  Index a_rows, a_cols, b_rows, b_cols, pages;
  StridedPages a, b;
  void* product;
};

}  // namespace cayley::pagewise
