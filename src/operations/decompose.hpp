// A decomposition of any matrix or batch, in the way that suits its device and size.
#pragma once

#include <cayley/decompositions.hpp>

#include "operations/faults.hpp"

namespace cayley::detail {

using pagewise::Method;

enum class Want { values, vectors };

/// What `pagewise::Method` says, packed and checked, for any shape. Waits.
[[nodiscard]] Factors decompose(const Subject& subject, Method method, const Window& a, Want want = Want::vectors);

/// In a tile or by LAPACK, never by the iterations that are built on this. Does not wait. The pages of an SVD are
/// not wide.
[[nodiscard]] Factors decompose_directly(Method method, const Window& a, Want want, const Faults& faults);

/// How A, with that many columns of B, is best done on the current route.
[[nodiscard]] pagewise::Way way_for(Method method, const Window& a, Want want, Index columns = 0);

/// A checked and scaled copy, as `pagewise::Stage` makes it.
class StagedCopy {
 public:
  StagedCopy(Method method, const Window& a, const Faults& faults);

  [[nodiscard]] const Window& pages() const { return pages_; }
  /// The upper trapezoid of a result on the scale of A, in a new matrix. `info` is LAPACK's.
  [[nodiscard]] Window rescaled(const Window& result, const Window& info = {}) const;
  [[nodiscard]] Window rescaled_column(const Window& values, const Window& info = {}) const;

 private:
  void finish(const Window& from, const Window& to, const Window& info) const;

  const Faults& faults_;
  Window pages_, exponents_;
};

// The two iterations. They wait.

[[nodiscard]] Factors cholesky_qr(const Subject& subject, const Window& a);
/// The pages are not wide.
[[nodiscard]] Factors polar_svd(const Subject& subject, const Window& a, Want want);

}  // namespace cayley::detail
