// A Reference's parts and rearrangements.
#include "support/reference.hpp"

#include <algorithm>

#include "support/eigen_pages.hpp"

namespace cayley::test {

Reference::Reference(Rows written) {
  *this = generate({written.size(), written.size() == 0 ? 0 : written.begin()->size()},
                   [&](Index i, Index j, Index) { return std::data(std::data(written)[i])[j]; });
}

Reference Reference::constant(const Shape& shape, Complex value) {
  Reference result;
  result.shape_ = shape;
  result.values_.assign(static_cast<std::size_t>(shape.rows * shape.cols * shape.pages), value);
  return result;
}

Reference Reference::identity(Index n) { return constant({n, n}, 0).with_diagonal(constant({n, 1}, 1)); }

Reference Reference::generate(const Shape& shape, const std::function<Complex(Index, Index, Index)>& entry) {
  Reference result = constant(shape, 0);
  for (Index k = 0; k < shape.pages; ++k) {
    for (Index j = 0; j < shape.cols; ++j) {
      for (Index i = 0; i < shape.rows; ++i) result(i, j, k) = entry(i, j, k);
    }
  }
  return result;
}

Reference Reference::block(Index row, Index col, Index rows, Index cols) const {
  return by_page({rows, cols, pages()}, [&](Index k) { return eigen_page(*this, k).block(row, col, rows, cols); });
}

Reference Reference::diagonal() const {
  return generate({std::min(rows(), cols()), 1, pages()}, [&](Index i, Index, Index k) { return (*this)(i, i, k); });
}

Reference Reference::page_range(Index first, Index count) const {
  return by_page({rows(), cols(), count}, [&](Index k) { return eigen_page(*this, first + k); });
}

Reference Reference::with(const Reference& part, Index row, Index col, Index page) const {
  Reference result = *this;
  for (Index k = 0; k < part.pages(); ++k) {
    for (Index j = 0; j < part.cols(); ++j) {
      for (Index i = 0; i < part.rows(); ++i) result(row + i, col + j, page + k) = part(i, j, k);
    }
  }
  return result;
}

Reference Reference::with_diagonal(const Reference& column) const {
  return generate(shape(), [&](Index i, Index j, Index k) { return i == j ? column(i, 0, k) : (*this)(i, j, k); });
}

Reference transpose(const Reference& a) {
  return by_page({a.cols(), a.rows(), a.pages()}, [&](Index k) { return eigen_page(a, k).transpose(); });
}

Reference adjoint(const Reference& a) { return conj(transpose(a)); }

Reference with_op(const Reference& a, Op op) {
  if (op == Op::none) return a;
  return op == Op::transpose ? transpose(a) : adjoint(a);
}

Reference reshape(const Reference& a, const Shape& shape) {
  Reference result = Reference::constant(shape, 0);
  std::ranges::copy(a.values(), result.values().begin());
  return result;
}

Reference broadcast(const Reference& a, const Shape& shape) {
  return Reference::generate(
      shape, [&](Index i, Index j, Index k) { return a(a.rows() == 1 ? 0 : i, a.cols() == 1 ? 0 : j, k); });
}

Reference hconcat(const Reference& a, const Reference& b) {
  return Reference::generate({a.rows(), a.cols() + b.cols(), paired_pages(a, b)}, [&](Index i, Index j, Index k) {
    return j < a.cols() ? a(i, j, k) : b(i, j - a.cols(), k);
  });
}

Reference vconcat(const Reference& a, const Reference& b) { return transpose(hconcat(transpose(a), transpose(b))); }

namespace {

bool is_a_row(Edge edge) { return edge == Edge::top || edge == Edge::bottom; }

Reference bordered(const Reference& a, Edge edge, double value) {
  if (is_a_row(edge)) return transpose(bordered(transpose(a), edge == Edge::top ? Edge::left : Edge::right, value));
  const Reference border = Reference::constant({a.rows(), 1}, value);
  return edge == Edge::left ? hconcat(border, a) : hconcat(a, border);
}

}  // namespace

Reference add_bias(const Reference& a, Edge edge) { return bordered(a, edge, 1); }

Reference remove_bias(const Reference& a, Edge edge) {
  if (is_a_row(edge)) return a.block(edge == Edge::top ? 1 : 0, 0, a.rows() - 1, a.cols());
  return a.block(0, edge == Edge::left ? 1 : 0, a.rows(), a.cols() - 1);
}

Reference zero_bias(const Reference& a, Edge edge) { return bordered(remove_bias(a, edge), edge, 0); }

Reference lower_triangle(const Reference& a) {
  return Reference::generate(a.shape(), [&](Index i, Index j, Index k) { return i >= j ? a(i, j, k) : 0.0; });
}

Reference upper_triangle(const Reference& a) { return transpose(lower_triangle(transpose(a))); }

}  // namespace cayley::test
