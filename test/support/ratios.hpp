// LAPACK's residual ratios, in 1-norms, with u half of the epsilon of the computed argument. For a batch each is that
// of the worst page. NaN anywhere gives NaN, so write `ratio < limit`.
#pragma once

#include "support/compare.hpp"

namespace cayley::test {

inline constexpr double ratio_limit = 30;

/// Each entry of α·A·B + β·C is within 16·epsilon·(|α||A||B| + |β||C|), times √k above k = 16.
[[nodiscard]] Verdict is_product(const Values& got, Complex alpha, const Reference& a, const Reference& b, Complex beta,
                                 const Reference& c);
[[nodiscard]] Verdict is_product(const Values& got, const Reference& a, const Reference& b);

/// ‖L·U − P·A‖ / (n‖A‖u).
[[nodiscard]] double lu_ratio(const Values& a, const Values& lower, const Values& upper, const Values& row_order);

/// ‖b − A·x‖ / (n‖A‖‖x‖u), of the worst column.
[[nodiscard]] double solve_ratio(const Values& a, const Values& x, const Values& b);

/// ‖I − X·A‖ and ‖I − A·X‖, over n‖A‖‖X‖u.
struct InverseRatios {
  double smaller;
  double larger;
};
[[nodiscard]] InverseRatios inverse_ratios(const Values& a, const Values& x);

}  // namespace cayley::test
