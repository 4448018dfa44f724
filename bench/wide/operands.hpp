// What the statements of the wide pass work on.
#pragma once

#include <cayley/cayley.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace wide {

namespace cy = cayley;
using cy::Index;
using cy::Shape;

/// Statements that share their operands and sizes.
enum class Family { entrywise, rearranging, reducing, products, solvers, decompositions, transfers };

/// For a size of m×n, with pages. What a family has no use for is empty. All are block views, if that is asked for.
template <cy::Element T>
struct Operands {
  Operands(Family family, const Shape& shape, bool is_block);

  /// One of the views, by its name.
  [[nodiscard]] const cy::View<T>& named(std::string_view name) const;

  /// m×n, in [0, 1). For a solver it needs pivoting, and its determinant is near ±1. For a decomposition its
  /// condition is a few hundred.
  cy::View<T> a;
  cy::View<T> b;       ///< m×n, and far from 0.
  cy::View<T> c;       ///< m×n, to be written.
  cy::View<T> v;       ///< m×1.
  cy::View<T> x;       ///< n×1.
  cy::View<T> s;       ///< n×n.
  cy::View<T> p;       ///< Positive definite.
  cy::View<T> l;       ///< The Cholesky factor of p.
  cy::View<T> labels;  ///< m×1, from 0 to n − 1.
  std::optional<cy::Lu<T>> lu;
  std::optional<cy::Cholesky<T>> cholesky;
  mutable std::vector<T> host;  ///< The entries of a.
};

}  // namespace wide
