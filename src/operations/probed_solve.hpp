// Solving with one matrix, and testing it, without forming its inverse.
#pragma once

#include "operations/factorization.hpp"

namespace cayley::detail {

class ProbedSolve {
 public:
  [[nodiscard]] static bool applies(const Factorization& factors, const Shape& solution);

  /// Solves for B, whose solution has that shape, and takes the test's first step.
  ProbedSolve(const Factorization& factors, const NodePtr& b, const Shape& shape);

  [[nodiscard]] const Window& solution() const { return solution_; }

  /// Whether the matrix is clearly regular, its factors are not lost and the solution is finite. Waits after each step,
  /// and takes no more than needed.
  [[nodiscard]] bool passes();
  /// The same answer as a formula, which is not 0 for yes. Takes every step, and does not wait.
  [[nodiscard]] NodePtr passes_on_device();

 private:
  [[nodiscard]] Window size_after(int step) const;
  void multiply() const;
  void finish_step(int step) const;
  void take_step(int step) const;

  const Factorization& factors_;
  Window probes_;
  Window images_;
  /// Whether the factors are lost, the norm of all solutions, and that of the probes after each step.
  Window sizes_;
  Window solution_;
};

}  // namespace cayley::detail
