// Checking a result on the host, at sampled places so that large sizes stay cheap.
#pragma once

#include <functional>
#include <limits>

#include "input.hpp"

namespace bench {

/// An error in units of what rounding explains.
struct Residual {
  double ratio = 0;
  double limit = 16;

  [[nodiscard]] bool is_good() const { return ratio < limit; }
  /// Takes in one more sample. NaN stays.
  void include(double other);
};

/// The entry at a row, column and page.
using Entries = std::function<Value(Index, Index, Index)>;

[[nodiscard]] inline Shape apply(cy::Op op, const Shape& shape) {
  return op == cy::Op::none ? shape : transposed(shape);
}

[[nodiscard]] inline Entries apply(cy::Op op, const HostMatrix& a) {
  if (op == cy::Op::none) return a;
  return [a](Index i, Index j, Index page) { return a(j, i, page); };
}

/// A computed matrix of any type. While it exists, assigning to that matrix cannot be a free move.
struct Result {
  Shape shape;
  double epsilon;
  /// The entries of a block of one page: row, column, rows, columns, page.
  std::function<std::vector<Value>(Index, Index, Index, Index, Index)> block;

  [[nodiscard]] Value at(Index row, Index col, Index page) const { return block(row, col, 1, 1, page).front(); }
};

template <cy::Storable T>
[[nodiscard]] Result result_of(const cy::Matrix<T>& matrix);

struct Position {
  Index row;
  Index col;
  Index page;
};

/// The last entry, the first, the other corners of their pages, and then random ones: the same on every run.
[[nodiscard]] std::vector<Position> sample_positions(const Shape& shape, Index count);

/// Each entry's error over ε·max(1, |expected|).
[[nodiscard]] Residual entry_residual(const Result& result, const Entries& expected);

/// For C = α·A·B + β·C₀ with k columns in A: each entry's error over ε·(|α||A||B| + |β||C₀|), and over √k from k = 17.
[[nodiscard]] Residual product_residual(const Result& c, double alpha, const Entries& a, const Entries& b, Index k,
                                        double beta, const Entries& c_before);

enum class Fold { sum, root_of_sum, max, argmax };

/// For a reduction of `terms` along each dimension in which the result has extent 1. The error of a sum is over
/// (ε + √count·ε of double)·Σ max(1, |term|), and a maximum must be exact.
[[nodiscard]] Residual reduction_residual(const Result& result, Fold fold, const Shape& shape, const Entries& terms);

/// LAPACK's ‖b − A·x‖ / (n·‖A‖·‖x‖·u), for columns of X.
[[nodiscard]] Residual solve_residual(const HostMatrix& a, const Result& x, const Entries& b);

/// The smaller of that ratio for columns of A·X = I and for rows of X·A = I.
[[nodiscard]] Residual inverse_residual(const HostMatrix& a, const Result& x);

/// The relative error of |det| against a column with the diagonal of another factorization's U, over n·u / rcond.
[[nodiscard]] Residual determinant_residual(const Result& det, const Result& pivots, const Result& rcond);

/// Throws std::runtime_error unless the residual is good: the time of a wrong baseline means nothing.
void require_right_baseline(const std::string& name, const Residual& residual);

}  // namespace bench
