// Lowers a formula of bounded size to back-end calls: products and sums of two matrices to BLAS, and each connected
// element-wise part to one kernel. Everything that can fail comes before the first write to a destination.
#pragma once

#include "formula/fusion.hpp"
#include "formula/term.hpp"

#include <map>

namespace cayley::detail {

class Lowering {
 public:
  explicit Lowering(Backend& backend) : backend_(backend) {}

  /// Computes into the destination, unless that overlaps an operand: then into a new window, which it returns.
  [[nodiscard]] std::optional<Window> compute(const Window& destination, const NodePtr& node);
  void assign(const Window& destination, const NodePtr& node);

  /// One kernel for several formulas of that shape, or for a reduction. The destinations overlap no operand.
  void fuse(std::span<const Assignment> assignments, const Shape& shape, std::optional<Reduction> reduction = {});

  /// A window with the node's values. Each node is computed once.
  [[nodiscard]] const Window& materialize(const NodePtr& node);

 private:
  enum class Outcome { done, overlaps, does_not_apply };

  struct Operands {
    BlasOperand a, b;
    Symmetry symmetry;
  };

  [[nodiscard]] Outcome try_in_place(const Window& destination, const NodePtr& node);
  [[nodiscard]] Outcome try_product(const Window& destination, const NodePtr& node);
  [[nodiscard]] Outcome multiply(const Window& destination, const Term& product, const Term* addend);
  [[nodiscard]] Outcome try_sum(const Window& destination, const NodePtr& node);
  [[nodiscard]] Outcome try_kernel(std::span<const Assignment> assignments, const Shape& shape,
                                   std::optional<Reduction> reduction);

  [[nodiscard]] BlasOperand blas_operand(const Term& term);
  [[nodiscard]] BlasOperand packed_operand(const Term& term);
  [[nodiscard]] Operands product_operands(const Term& left, const Term& right);
  [[nodiscard]] const Window* stored(const Node& node) const;
  void materialize_barriers(const NodePtr& node, std::vector<const Node*>& seen);

  Backend& backend_;
  /// Each node is kept alive beside its values, so that no other node can take its address.
  std::map<const Node*, Assignment> computed_;
};

}  // namespace cayley::detail
