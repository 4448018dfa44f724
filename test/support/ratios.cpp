#include "support/ratios.hpp"

#include <cmath>

namespace cayley::test {

namespace {

/// residual / (n·size·u), entry by entry. No residual is right even for a zero matrix.
Reference ratios(const Reference& residual, const Reference& size, Index n, const Values& computed) {
  const double unit = static_cast<double>(n) * computed.precision / 2;
  return each(residual, size, [&](Complex r, Complex s) { return r == 0.0 ? 0 : r.real() / s.real() / unit; });
}

}  // namespace

Verdict is_product(const Values& got, Complex alpha, const Reference& a, const Reference& b, Complex beta,
                   const Reference& c) {
  const double growth = a.cols() > 16 ? std::sqrt(static_cast<double>(a.cols())) : 1;
  const Reference scale = std::abs(alpha) * (abs(a) * abs(b)) + std::abs(beta) * abs(c);
  return within(got, alpha * (a * b) + beta * c, scale, 16 * growth);
}

Verdict is_product(const Values& got, const Reference& a, const Reference& b) {
  return is_product(got, 1, a, b, 0, Reference::constant({a.rows(), b.cols()}, 0));
}

double lu_ratio(const Values& a, const Values& lower, const Values& upper, const Values& row_order) {
  const Reference permutation = Reference::generate(a.entries.shape(), [&](Index i, Index j, Index k) {
    return row_order.entries(i, 0, k) == static_cast<double>(j) ? 1 : 0;
  });
  const Reference residual = transpose(permutation) * (lower.entries * upper.entries) - a.entries;
  return largest(ratios(norm(residual, Norm::one), norm(a.entries, Norm::one), a.entries.rows(), upper));
}

double solve_ratio(const Values& a, const Values& x, const Values& b) {
  const Reference residual = sum(abs(b.entries - a.entries * x.entries), Axis::each_column);
  const Reference size = norm(a.entries, Norm::one) * sum(abs(x.entries), Axis::each_column);
  return largest(ratios(residual, size, a.entries.rows(), x));
}

InverseRatios inverse_ratios(const Values& a, const Values& x) {
  const Index n = a.entries.rows();
  const Reference size = norm(a.entries, Norm::one) * norm(x.entries, Norm::one);
  const auto side = [&](const Reference& product) {
    return ratios(norm(Reference::identity(n) - product, Norm::one), size, n, x);
  };
  const Reference both = hconcat(side(x.entries * a.entries), side(a.entries * x.entries));
  return {.smaller = largest(min(both)), .larger = largest(both)};
}

}  // namespace cayley::test
