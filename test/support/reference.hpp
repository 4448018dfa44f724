// The expected side of every test: a batch on the host, computed with Eigen. One type serves all four element types
// and this header hides Eigen, so that its templates are compiled once. Operations have Cayley's names, so one
// generic lambda can state a formula for both sides.
#pragma once

#include <cayley/types.hpp>

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

namespace cayley::test {

using Complex = std::complex<double>;
using Rows = std::initializer_list<std::initializer_list<Complex>>;

class Reference {
 public:
  Reference() = default;
  Reference(Rows written);

  [[nodiscard]] static Reference constant(const Shape& shape, Complex value);
  [[nodiscard]] static Reference identity(Index n);
  /// entry(row, col, page) is called in column-major order.
  [[nodiscard]] static Reference generate(const Shape& shape, const std::function<Complex(Index, Index, Index)>& entry);

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] Index rows() const { return shape_.rows; }
  [[nodiscard]] Index cols() const { return shape_.cols; }
  [[nodiscard]] Index pages() const { return shape_.pages; }
  [[nodiscard]] std::span<Complex> values() { return values_; }
  [[nodiscard]] std::span<const Complex> values() const { return values_; }

  /// A single page stands for every page.
  [[nodiscard]] Complex& operator()(Index i, Index j, Index k = 0) { return values_[position(i, j, k)]; }
  [[nodiscard]] const Complex& operator()(Index i, Index j, Index k = 0) const { return values_[position(i, j, k)]; }

  [[nodiscard]] Reference block(Index row, Index col, Index rows, Index cols) const;
  [[nodiscard]] Reference row(Index i) const { return block(i, 0, 1, cols()); }
  [[nodiscard]] Reference col(Index j) const { return block(0, j, rows(), 1); }
  [[nodiscard]] Reference diagonal() const;
  [[nodiscard]] Reference page(Index k) const { return page_range(k, 1); }
  [[nodiscard]] Reference page_range(Index first, Index count) const;

  /// A copy in which `part` replaces the entries from that corner on.
  [[nodiscard]] Reference with(const Reference& part, Index row, Index col, Index page = 0) const;
  [[nodiscard]] Reference with_diagonal(const Reference& column) const;

 private:
  [[nodiscard]] std::size_t position(Index i, Index j, Index k) const {
    return static_cast<std::size_t>(i + rows() * (j + cols() * (pages() == 1 ? 0 : k)));
  }

  Shape shape_;
  std::vector<Complex> values_;
};

[[nodiscard]] Reference each(const Reference& a, const std::function<Complex(Complex)>& function);
[[nodiscard]] Reference each(const Reference& a, const Reference& b,
                             const std::function<Complex(Complex, Complex)>& function);

[[nodiscard]] Reference operator+(const Reference& a, const Reference& b);
[[nodiscard]] Reference operator-(const Reference& a, const Reference& b);
[[nodiscard]] Reference operator*(const Reference& a, const Reference& b);
[[nodiscard]] Reference operator-(const Reference& a);
[[nodiscard]] Reference operator+(const Reference& a, Complex number);
[[nodiscard]] Reference operator-(Complex number, const Reference& a);
[[nodiscard]] Reference operator*(Complex number, const Reference& a);
[[nodiscard]] Reference hadamard(const Reference& a, const Reference& b);
[[nodiscard]] Reference square(const Reference& a);
[[nodiscard]] Reference conj(const Reference& a);
[[nodiscard]] Reference abs(const Reference& a);
[[nodiscard]] Reference sigmoid(const Reference& a);

[[nodiscard]] Reference transpose(const Reference& a);
[[nodiscard]] Reference adjoint(const Reference& a);
[[nodiscard]] Reference with_op(const Reference& a, Op op);
[[nodiscard]] Reference reshape(const Reference& a, const Shape& shape);
[[nodiscard]] Reference broadcast(const Reference& a, const Shape& shape);
[[nodiscard]] Reference hconcat(const Reference& a, const Reference& b);
[[nodiscard]] Reference vconcat(const Reference& a, const Reference& b);
[[nodiscard]] Reference add_bias(const Reference& a, Edge edge = Edge::right);
[[nodiscard]] Reference remove_bias(const Reference& a, Edge edge = Edge::right);
[[nodiscard]] Reference zero_bias(const Reference& a, Edge edge = Edge::right);
[[nodiscard]] Reference lower_triangle(const Reference& a);
[[nodiscard]] Reference upper_triangle(const Reference& a);

// Without an axis the result is 1×1×pages. Comparisons see the real parts, which must not be NaN.
[[nodiscard]] Reference sum(const Reference& a, std::optional<Axis> axis = {});
[[nodiscard]] Reference mean(const Reference& a, std::optional<Axis> axis = {});
[[nodiscard]] Reference min(const Reference& a, std::optional<Axis> axis = {});
[[nodiscard]] Reference max(const Reference& a, std::optional<Axis> axis = {});
[[nodiscard]] Reference argmin(const Reference& a, std::optional<Axis> axis = {});
[[nodiscard]] Reference argmax(const Reference& a, std::optional<Axis> axis = {});
[[nodiscard]] Reference norm(const Reference& a, Norm kind = Norm::frobenius);

/// The largest magnitude in any page: 0 for no entries, and NaN if there is one.
[[nodiscard]] double largest(const Reference& a);

}  // namespace cayley::test
