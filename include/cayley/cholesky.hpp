// Triangular systems, and Hermitian positive definite ones. Everything here works page by page, needs a square
// matrix or throws ShapeError, and is computed when it is called.
#pragma once

#include <cayley/solve.hpp>

namespace cayley {

/// The part of a matrix that is read. A `unit_` triangle has ones on its diagonal, whatever is stored there.
enum class Triangle { lower, upper, unit_lower, unit_upper };

namespace detail {

struct CholeskyFactor;
using CholeskyPtr = std::shared_ptr<const CholeskyFactor>;

struct UntypedCholeskyAttempt {
  Window lower, ok;
};

[[nodiscard]] Window solve_triangular(const NodePtr& a, const NodePtr& b, Triangle triangle);

[[nodiscard]] CholeskyPtr cholesky(const NodePtr& a);
[[nodiscard]] NodePtr lower_factor(const CholeskyFactor& factor);
[[nodiscard]] Window solve(const CholeskyFactor& factor, const NodePtr& b);
[[nodiscard]] Window inverse(const CholeskyFactor& factor);

[[nodiscard]] UntypedCholeskyAttempt try_cholesky(const NodePtr& a);
[[nodiscard]] Window try_cholesky_solve(const NodePtr& lower, const NodePtr& b);
[[nodiscard]] Window try_cholesky_inverse(const NodePtr& lower);
[[nodiscard]] Determinant cholesky_slogdet(const NodePtr& lower);

}  // namespace detail

/// X with T·X = B, where T is that triangle of the n×n A, and B is n×k. Waits. Throws SingularMatrix for a zero on
/// the diagonal, and NumericalError if the diagonal or X is not finite.
template <MatrixOperand A, MatrixOf<typename A::value_type> B>
[[nodiscard]] MatrixFor<A> solve_triangular(const A& a, const B& b, Triangle triangle) {
  return MatrixFor<A>(detail::solve_triangular(a.node(), b.node(), triangle));
}

/// A = L·Lᴴ, to be used many times. It does not change when A does, and belongs to no arena.
template <Element T>
class Cholesky {
 public:
  template <MatrixOf<T> A>
  explicit Cholesky(const A& a) : factor_(detail::cholesky(a.node())) {}
  // Moves copy, so that there is always a factor.
  Cholesky(const Cholesky&) = default;
  Cholesky& operator=(const Cholesky&) = default;
  ~Cholesky() = default;

  /// L, whose diagonal is real and positive.
  [[nodiscard]] Matrix<T> lower() const { return Expr<T>(detail::lower_factor(*factor_)); }
  /// Lᴴ.
  [[nodiscard]] Matrix<T> upper() const { return Expr<T>(detail::adjoint(detail::lower_factor(*factor_))); }

  /// A⁻¹·B. Waits. Throws SingularMatrix if A is positive definite only by rounding, and NumericalError if the
  /// result is not finite.
  template <MatrixOf<T> B>
  [[nodiscard]] Matrix<T> solve(const B& b) const {
    return Matrix<T>(detail::solve(*factor_, b.node()));
  }
  /// A⁻¹, exactly Hermitian. Waits, and throws as `solve` does.
  [[nodiscard]] Matrix<T> inverse() const { return Matrix<T>(detail::inverse(*factor_)); }
  /// Does not wait.
  [[nodiscard]] LogDeterminant<T> slogdet() const {
    return detail::cholesky_slogdet(detail::lower_factor(*factor_)).template logarithm<T>();
  }

 private:
  detail::CholeskyPtr factor_;
};

/// What `try_cholesky` returns. `ok` is true for exactly the pages that `cholesky` accepts, and `lower` is NaN in
/// the others. The functions do not wait, and give NaN for a page that those of Cholesky would refuse.
template <Element T>
struct CholeskyAttempt {
  Matrix<T> lower;
  Scalar<bool> ok;

  template <MatrixOf<T> B>
  [[nodiscard]] Matrix<T> solve(const B& b) const {
    return Matrix<T>(detail::try_cholesky_solve(lower.node(), b.node()));
  }
  [[nodiscard]] Matrix<T> inverse() const { return Matrix<T>(detail::try_cholesky_inverse(lower.node())); }
  [[nodiscard]] LogDeterminant<T> slogdet() const {
    return detail::cholesky_slogdet(lower.node()).template logarithm<T>();
  }
};

/// Factors the lower triangle of A. Waits. Throws NumericalError if A is not finite, not positive definite, or
/// further from Hermitian than √ε·‖A‖.
template <MatrixOperand A>
[[nodiscard]] Cholesky<typename A::value_type> cholesky(const A& a) {
  return Cholesky<typename A::value_type>(a);
}

/// `cholesky` that does not wait, and never throws because of the values.
template <MatrixOperand A>
[[nodiscard]] CholeskyAttempt<typename A::value_type> try_cholesky(const A& a) {
  const detail::UntypedCholeskyAttempt attempt = detail::try_cholesky(a.node());
  return {MatrixFor<A>(attempt.lower), Scalar<bool>(attempt.ok)};
}

}  // namespace cayley
