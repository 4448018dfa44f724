// Determinants, inverses and cofactors from Eigen's LU, page by page.
#pragma once

#include "support/reference.hpp"

namespace cayley::test {

[[nodiscard]] Reference det(const Reference& a);
[[nodiscard]] Reference inverse(const Reference& a);

/// 1 / (‖A‖₁·‖A⁻¹‖₁).
[[nodiscard]] Reference rcond(const Reference& a);

/// By the definition, in O(n⁵).
[[nodiscard]] Reference minors(const Reference& a);

/// In O(n³), for pages of rank n − 1 or n whose singular values are otherwise near 1.
[[nodiscard]] Reference adjugate(const Reference& a);

/// Each entry times (−1)ⁱ⁺ʲ.
[[nodiscard]] Reference checkerboard(const Reference& a);

}  // namespace cayley::test
