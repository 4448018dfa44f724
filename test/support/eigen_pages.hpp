// A Reference as Eigen sees it. Only the support library includes this.
#pragma once

#include <Eigen/Core>

#include "support/reference.hpp"

namespace cayley::test {

[[nodiscard]] inline Eigen::Map<const Eigen::MatrixXcd> eigen_page(const Reference& a, Index k) {
  const Index start = a.pages() == 1 ? 0 : k * a.rows() * a.cols();
  return {a.values().data() + start, a.rows(), a.cols()};
}

/// The batch whose page k is the Eigen expression page(k).
template <class Page>
[[nodiscard]] Reference by_page(const Shape& shape, const Page& page) {
  Reference result = Reference::constant(shape, 0);
  for (Index k = 0; k < shape.pages; ++k) {
    Eigen::Map<Eigen::MatrixXcd>(result.values().data() + k * shape.rows * shape.cols, shape.rows, shape.cols) =
        page(k);
  }
  return result;
}

/// One page pairs with many.
[[nodiscard]] inline Index paired_pages(const Reference& a, const Reference& b) {
  return a.pages() == 1 ? b.pages() : a.pages();
}

}  // namespace cayley::test
