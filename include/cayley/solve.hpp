// Inverses, linear systems and determinants, by LU with partial pivoting, page by page. Everything here needs a
// square matrix, or throws ShapeError, and is computed when it is called.
#pragma once

#include <cayley/reductions.hpp>

namespace cayley {

/// What `try_inverse` and `try_solve` return. `ok` is true for exactly the pages that the plain form accepts, and
/// `x` is NaN in the others. `rcond` is as from `rcond(a)`.
template <Element T>
struct Attempt {
  Matrix<T> x;
  Scalar<Real<T>> rcond;
  Scalar<bool> ok;
};

/// det = sign·exp(log_abs). The sign has magnitude 1, or is 0 with a log_abs of −∞.
template <Element T>
struct LogDeterminant {
  Scalar<T> sign;
  Scalar<Real<T>> log_abs;
};

namespace detail {

struct UntypedAttempt {
  Window x, rcond, ok;

  template <class T>
  [[nodiscard]] Attempt<T> as() const {
    return {Matrix<T>(x), Scalar<Real<T>>(rcond), Scalar<bool>(ok)};
  }
};

struct Determinant {
  Window value, sign, log_abs;

  template <class T>
  [[nodiscard]] LogDeterminant<T> logarithm() const {
    return {Scalar<T>(sign), Scalar<Real<T>>(log_abs)};
  }
};

class Factorization;
using FactorizationPtr = std::shared_ptr<const Factorization>;

/// A factorization with its own copy of `a`.
[[nodiscard]] FactorizationPtr factor_and_keep(const NodePtr& a);

[[nodiscard]] Window inverse(const char* operation, const Factorization& factors);
[[nodiscard]] Window solve(const char* operation, const Factorization& factors, const NodePtr& b);
[[nodiscard]] Determinant determinant(const Factorization& factors);
[[nodiscard]] Window rcond(const Factorization& factors);
[[nodiscard]] Window lower_factor(const Factorization& factors);
[[nodiscard]] Window upper_factor(const Factorization& factors);
[[nodiscard]] Window row_order(const Factorization& factors);

[[nodiscard]] Window inverse(const NodePtr& a);
[[nodiscard]] Window det(const NodePtr& a);
/// The result may lack its `value`.
[[nodiscard]] Determinant slogdet(const NodePtr& a);
[[nodiscard]] Window rcond(const NodePtr& a);
[[nodiscard]] Window solve(const NodePtr& a, const NodePtr& b);
[[nodiscard]] Window right_divide(const NodePtr& a, const NodePtr& b);
[[nodiscard]] UntypedAttempt try_inverse(const NodePtr& a);
[[nodiscard]] UntypedAttempt try_solve(const NodePtr& a, const NodePtr& b);
[[nodiscard]] Window adjugate(const NodePtr& a);
[[nodiscard]] Window cofactors(const NodePtr& a);
[[nodiscard]] Window minors(const NodePtr& a);

}  // namespace detail

/// A⁻¹. Waits. Throws SingularMatrix when no digit of it could be trusted, and NumericalError if A is not finite.
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> inverse(const A& a) {
  return MatrixFor<A>(detail::inverse(a.node()));
}

/// X with A·X = B, where A is n×n and B is n×k. Waits. Throws as `inverse` does, and NumericalError if B or X
/// is not finite.
template <MatrixOperand A, MatrixOf<typename A::value_type> B>
[[nodiscard]] MatrixFor<A> solve(const A& a, const B& b) {
  return MatrixFor<A>(detail::solve(a.node(), b.node()));
}

/// A·B⁻¹, where A is k×n and B is n×n. Waits, and throws as `solve` does.
template <MatrixOperand A, MatrixOf<typename A::value_type> B>
[[nodiscard]] MatrixFor<A> right_divide(const A& a, const B& b) {
  return MatrixFor<A>(detail::right_divide(a.node(), b.node()));
}

/// `inverse` that does not wait, and never throws because of the values.
template <MatrixOperand A>
[[nodiscard]] Attempt<typename A::value_type> try_inverse(const A& a) {
  return detail::try_inverse(a.node()).template as<typename A::value_type>();
}

/// `solve` that does not wait, and never throws because of the values.
template <MatrixOperand A, MatrixOf<typename A::value_type> B>
[[nodiscard]] Attempt<typename A::value_type> try_solve(const A& a, const B& b) {
  return detail::try_solve(a.node(), b.node()).template as<typename A::value_type>();
}

/// Overflows or underflows only if the true value does; then see `slogdet`. NaN if A is not finite. Does not wait.
template <MatrixOperand A>
[[nodiscard]] ScalarOf<A> det(const A& a) {
  return ScalarOf<A>(detail::det(a.node()));
}

/// The determinant's sign and the logarithm of its magnitude. Does not wait.
template <MatrixOperand A>
[[nodiscard]] LogDeterminant<typename A::value_type> slogdet(const A& a) {
  return detail::slogdet(a.node()).template logarithm<typename A::value_type>();
}

/// 1 / (‖A‖₁·‖A⁻¹‖₁), from the inverse itself: 0 if there is none, and NaN if A is not finite. Does not wait.
template <MatrixOperand A>
[[nodiscard]] Scalar<Real<typename A::value_type>> rcond(const A& a) {
  return Scalar<Real<typename A::value_type>>(detail::rcond(a.node()));
}

/// Entry (i, j) is the determinant of A without row i and column j. Takes O(n³), is right for singular A too, and
/// does not wait. An entry out of range is ±∞ or 0; all are NaN if A is not finite.
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> minors(const A& a) {
  return MatrixFor<A>(detail::minors(a.node()));
}

/// The minors, times (−1)ⁱ⁺ʲ.
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> cofactors(const A& a) {
  return MatrixFor<A>(detail::cofactors(a.node()));
}

/// The transpose of the cofactors, so that A·adjugate(A) = det(A)·I.
template <MatrixOperand A>
[[nodiscard]] MatrixFor<A> adjugate(const A& a) {
  return MatrixFor<A>(detail::adjugate(a.node()));
}

/// P·A = L·U, to be used many times. It does not change when A does, and belongs to no arena. Its members wait and
/// throw as the functions of the same name do.
template <Element T>
class Lu {
 public:
  template <MatrixOf<T> A>
  explicit Lu(const A& a) : factors_(detail::factor_and_keep(a.node())) {}
  // Moves copy, so that there is always a factorization.
  Lu(const Lu&) = default;
  Lu& operator=(const Lu&) = default;
  ~Lu() = default;

  template <MatrixOf<T> B>
  [[nodiscard]] Matrix<T> solve(const B& b) const {
    return Matrix<T>(detail::solve("solve", *factors_, b.node()));
  }
  [[nodiscard]] Matrix<T> inverse() const { return Matrix<T>(detail::inverse("inverse", *factors_)); }
  [[nodiscard]] Scalar<T> det() const { return Scalar<T>(detail::determinant(*factors_).value); }
  [[nodiscard]] LogDeterminant<T> slogdet() const { return detail::determinant(*factors_).template logarithm<T>(); }
  [[nodiscard]] Scalar<Real<T>> rcond() const { return Scalar<Real<T>>(detail::rcond(*factors_)); }

  /// L, with ones on its diagonal.
  [[nodiscard]] Matrix<T> lower() const { return Matrix<T>(detail::lower_factor(*factors_)); }
  [[nodiscard]] Matrix<T> upper() const { return Matrix<T>(detail::upper_factor(*factors_)); }
  /// P, as a column: row i of L·U is row `row_order().at(i, 0)` of A. Waits.
  [[nodiscard]] Matrix<Index> row_order() const { return Matrix<Index>(detail::row_order(*factors_)); }

 private:
  detail::FactorizationPtr factors_;
};

/// Factors A. Does not wait, and accepts a singular matrix: solving with that throws.
template <MatrixOperand A>
[[nodiscard]] Lu<typename A::value_type> lu(const A& a) {
  return Lu<typename A::value_type>(a);
}

}  // namespace cayley
