// A formula that has not been computed yet.
#pragma once

#include <cayley/detail/readable.hpp>

namespace cayley {

/// What products, element functions and rearrangements return. Its shapes were checked as it was built, and
/// assigning it computes it. It keeps its operands alive, and throws StaleExpression if it is used after one of
/// them was written. Assigning to an Expr replaces its formula and computes nothing.
template <Storable T>
class Expr : public detail::Readable<Expr<T>, T> {
 public:
  Expr() : Expr(Matrix<T>()) {}
  template <MatrixOf<T> A>
  Expr(const A& a) : node_(a.node()) {}
  explicit Expr(detail::NodePtr node) noexcept : node_(std::move(node)) {}
  // Moves copy, so that an expression always has a formula.
  Expr(const Expr&) = default;
  /// Not of a temporary, since `transpose(a) = b` would compile and write nothing.
  Expr& operator=(const Expr&) & = default;
  ~Expr() = default;

  [[nodiscard]] Shape shape() const noexcept { return detail::shape_of(node_); }
  [[nodiscard]] Device device() const { return detail::device_of(node_); }
  [[nodiscard]] const detail::NodePtr& node() const noexcept { return node_; }

  [[nodiscard]] Expr block(Index row, Index col, Index rows, Index cols) const {
    return Expr(detail::block("block", node_, row, col, rows, cols));
  }
  [[nodiscard]] Expr row(Index i) const { return Expr(detail::block("row", node_, i, 0, 1, this->cols())); }
  [[nodiscard]] Expr col(Index j) const { return Expr(detail::block("col", node_, 0, j, this->rows(), 1)); }
  [[nodiscard]] Expr diagonal() const { return Expr(detail::diagonal(node_)); }
  [[nodiscard]] Expr page(Index k) const { return Expr(detail::page_range("page", node_, k, 1)); }
  [[nodiscard]] Expr page_range(Index first, Index count) const {
    return Expr(detail::page_range("page_range", node_, first, count));
  }

 private:
  detail::NodePtr node_;
};

/// Computes an expression, or copies a matrix or view. Does not wait.
template <MatrixLike A>
[[nodiscard]] Matrix<typename A::value_type> eval(const A& a) {
  return Matrix<typename A::value_type>(a);
}

}  // namespace cayley
