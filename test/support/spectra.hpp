// Judging decompositions by LAPACK's ratios, and Eigen's answers for what stands on them.
#pragma once

#include "support/compare.hpp"

namespace cayley::test {

// Each is about every page, and also checks the shapes, the order of the values and the zeros that are promised.
[[nodiscard]] Verdict is_cholesky(const Values& a, const Values& lower);
[[nodiscard]] Verdict is_qr(const Values& a, const Values& q, const Values& r);
[[nodiscard]] Verdict is_svd(const Values& a, const Values& u, const Values& s, const Values& vh);
[[nodiscard]] Verdict is_eigh(const Values& a, const Values& values, const Values& vectors);
[[nodiscard]] Verdict is_eig(const Values& a, const Values& values, const Values& vectors);
/// The four conditions of Penrose.
[[nodiscard]] Verdict is_pinv(const Values& a, const Values& x);
[[nodiscard]] Verdict is_orthonormal(const Values& q);

[[nodiscard]] Reference svdvals(const Reference& a);
/// From that many of the largest singular values.
[[nodiscard]] Reference pinv(const Reference& a, Index rank);
[[nodiscard]] Reference expm(const Reference& a);

/// (A + Aᴴ) / 2.
[[nodiscard]] Reference hermitian_part(const Reference& a);
/// Different pages with eigenvalues from about 1 to 5.
[[nodiscard]] Reference positive_definite(Index n, Index pages, unsigned seed, Field field);
/// Whole numbers, so that the rank is exact in every type.
[[nodiscard]] Reference of_rank(const Shape& shape, Index rank, unsigned seed, Field field);

}  // namespace cayley::test
