// A formula seen as BLAS sees an operand: a factor, a flag, and what is left.
#pragma once

#include "core/checks.hpp"
#include "formula/node.hpp"

#include <complex>
#include <optional>

namespace cayley::detail {

using Factor = std::complex<double>;

/// factor·op(core).
struct Term {
  const NodePtr* core;
  Factor factor = 1;
  bool transposed = false;
  bool conjugated = false;

  [[nodiscard]] const Node& node() const { return **core; }
  [[nodiscard]] Shape shape() const { return transposed ? detail::transposed(node().shape) : node().shape; }
};

/// op(core), and factor·op(core), as formulas again.
[[nodiscard]] NodePtr without_factor(const Term& term);
[[nodiscard]] NodePtr as_formula(const Term& term);

/// A reciprocal is rounded, which is lost in the rounding of a product, but would show in a single quotient.
enum class Division { exact_only, any };

/// Moves factors, transposes and conjugates from the core to the term. A factor stays where it is if it is zero or out
/// of range, since BLAS would then not give what the formula says.
[[nodiscard]] Term peel(Term term, Division division);

/// The same for an operand of a product, whose own factor is `outer`. BLAS multiplies the operands before it applies
/// what was moved out of them, so only a moderate factor moves: an extreme one is there to keep the product in range.
[[nodiscard]] Term peel_operand(Term term, const Factor& outer);

/// A window as BLAS takes it, and how BLAS is to read it.
struct BlasOperand {
  Window window;
  Index leading_dimension;
  Op op;

  [[nodiscard]] BlasMatrix at(void* address) const {
    return {address, leading_dimension, window.shape.pages == 1 ? 0 : window.strides.page, op};
  }
};

/// The window, transposed and conjugated as the term says, if a flag and a leading dimension can express that.
[[nodiscard]] std::optional<BlasOperand> as_blas(const Window& window, bool transposed = false,
                                                 bool conjugated = false);

[[nodiscard]] inline Number as_number(const Factor& factor) { return {factor.real(), factor.imag(), 0}; }

}  // namespace cayley::detail
