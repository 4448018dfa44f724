#include "operands.hpp"

#include <cmath>
#include <map>

namespace wide {
namespace {

/// A block starts one row down, off every alignment.
template <class T>
cy::View<T> place(const cy::Matrix<T>& values, bool is_block) {
  const auto [rows, cols, pages] = values.shape();
  auto whole = cy::Matrix<T>::zeros({is_block ? rows + 4 : rows, cols, pages});
  cy::View<T> view = whole.block(is_block ? 1 : 0, 0, rows, cols);
  view = values;
  return view;
}

bool solves(Family family) { return family == Family::solvers || family == Family::decompositions; }

template <class T>
cy::Matrix<T> first_operand(Family family, const Shape& shape) {
  if (!solves(family)) return cy::Matrix<T>::uniform(shape, 1);
  const auto [m, n, pages] = shape;
  const cy::Matrix<T> a = cy::Matrix<T>::normal(shape, 1) / (4 * std::sqrt(std::max(m, n))) + cy::eye;
  const cy::Expr<T> shuffled = vconcat(a.block(m / 2, 0, m - m / 2, n), a.block(0, 0, m / 2, n));
  if (family == Family::solvers) return shuffled;
  // The iterations would have an easy time with singular values that are all near 1.
  return hadamard(shuffled, broadcast(pow(100, -cy::Matrix<cy::Real<T>>::uniform({1, n, pages}, 6)), shape));
}

template <class T>
cy::Matrix<T> random_labels(const Shape& shape) {
  return cy::cast<T>(floor(shape.cols * cy::Matrix<double>::uniform({shape.rows, 1, shape.pages}, 7)));
}

}  // namespace

template <cy::Element T>
Operands<T>::Operands(Family family, const Shape& shape, bool is_block)
    : a(place(first_operand<T>(family, shape), is_block)),
      b(place<T>(1 - cy::Matrix<T>::uniform(shape, 2) / 2, is_block)),
      c(place(cy::Matrix<T>::zeros(shape), is_block)),
      v(place(cy::Matrix<T>::uniform({shape.rows, 1, shape.pages}, 3), is_block)),
      x(place(cy::Matrix<T>::uniform({shape.cols, 1, shape.pages}, 4), is_block)),
      s(place(
          cy::Matrix<T>::uniform(family == Family::products ? Shape(shape.cols, shape.cols, shape.pages) : Shape(), 5),
          is_block)),
      p(place<T>(solves(family) ? eval(adjoint(a) * a) : cy::Matrix<T>::zeros({}), is_block)),
      l(place(family == Family::solvers ? cy::cholesky(p).lower() : cy::Matrix<T>::zeros({}), is_block)),
      labels(place(random_labels<T>(shape), is_block)) {
  if (family == Family::transfers) host = a.to_host(cy::Layout::col_major);
  if (family != Family::solvers) return;
  lu.emplace(a);
  cholesky.emplace(p);
}

template <cy::Element T>
const cy::View<T>& Operands<T>::named(std::string_view name) const {
  const std::map<std::string_view, const cy::View<T>*> views{
      {"a", &a}, {"b", &b}, {"c", &c}, {"v", &v}, {"x", &x}, {"s", &s}, {"p", &p}, {"lower", &l}, {"labels", &labels}};
  return *views.at(name);
}

template struct Operands<float>;
template struct Operands<double>;
template struct Operands<std::complex<float>>;
template struct Operands<std::complex<double>>;

}  // namespace wide
