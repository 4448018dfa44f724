#include "support/determinants.hpp"

#include <Eigen/LU>

#include <cmath>

#include "support/eigen_pages.hpp"
#include "support/inputs.hpp"

namespace cayley::test {

namespace {

using EigenLu = Eigen::PartialPivLU<Eigen::MatrixXcd>;

Reference det_times_inverse(const Reference& a) { return hadamard(broadcast(det(a), a.shape()), inverse(a)); }

}  // namespace

Reference det(const Reference& a) {
  return Reference::generate({1, 1, a.pages()}, [&](Index, Index, Index k) {
    return a.rows() == 0 ? 1.0 : EigenLu(eigen_page(a, k)).determinant();
  });
}

Reference inverse(const Reference& a) {
  return by_page(a.shape(), [&](Index k) -> Eigen::MatrixXcd { return EigenLu(eigen_page(a, k)).inverse(); });
}

Reference rcond(const Reference& a) {
  return each(norm(a, Norm::one) * norm(inverse(a), Norm::one), [](Complex condition) { return 1.0 / condition; });
}

Reference minors(const Reference& a) {
  return Reference::generate(a.shape(), [&](Index row, Index col, Index k) {
    const Reference rest = Reference::generate({a.rows() - 1, a.cols() - 1}, [&](Index i, Index j, Index) {
      return a(i < row ? i : i + 1, j < col ? j : j + 1, k);
    });
    return det(rest)(0, 0);
  });
}

Reference adjugate(const Reference& a) {
  // Each minor of A + t·u·vᵀ is linear in t, so a singular matrix's lie halfway between those of two regular ones.
  const Index n = a.rows();
  const Reference change = (1 / std::sqrt(static_cast<double>(n))) *
                           (gaussian({n, 1}, 901, Field::real) * gaussian({1, n}, 902, Field::real));
  return 0.5 * (det_times_inverse(a + change) + det_times_inverse(a - change));
}

Reference checkerboard(const Reference& a) {
  return Reference::generate(a.shape(),
                             [&](Index i, Index j, Index k) { return (i + j) % 2 == 0 ? a(i, j, k) : -a(i, j, k); });
}

}  // namespace cayley::test
