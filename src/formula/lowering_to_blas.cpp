// The statements that are one gemm, gemv or geam.
#include "core/checks.hpp"
#include "core/window.hpp"
#include "formula/lowering.hpp"

namespace cayley::detail {
namespace {

/// Spreading any factor but ±1 over a sum would change where the sum cancels or overflows.
bool is_plain_sum(const Term& term) {
  const bool is_sum = term.node().is(Function::add) || term.node().is(Function::subtract);
  return is_sum && std::abs(term.factor.real()) == 1 && term.factor.imag() == 0;
}

/// An operand of the sum that is the term's core, with the term's factor and flags.
Term summand(Term sum, int side) {
  if (side == 1 && sum.node().is(Function::subtract)) sum.factor = Factor(0) - sum.factor;
  sum.core = &sum.node().slots[side];
  return sum;
}

/// The distance between the entries of a column.
Index column_stride(const Window& column) { return column.shape.rows == 1 ? 1 : column.strides.row; }

}  // namespace

BlasOperand Lowering::blas_operand(const Term& term) {
  if (auto operand = as_blas(materialize(*term.core), term.transposed, term.conjugated)) return *std::move(operand);
  return packed_operand(term);
}

BlasOperand Lowering::packed_operand(const Term& term) {
  const NodePtr node = without_factor(term);
  Window packed = allocate(backend_, node->type, node->shape);
  assign(packed, node);
  return {std::move(packed), node->shape.rows, Op::none};
}

Lowering::Operands Lowering::product_operands(const Term& left, const Term& right) {
  const auto seen = [&](const Term& term, bool is_turned) {
    const Window& window = materialize(*term.core);
    return term.transposed != is_turned ? transposed(window) : window;
  };
  const Window rows = seen(left, false);
  const bool is_hermitian = left.conjugated != right.conjugated;
  const bool is_gram =
      rows.shape.rows > 1 && is_same_place(rows, seen(right, true)) && (!is_hermitian || right.factor.imag() == 0);
  BlasOperand a = blas_operand(left);
  if (!is_gram) return {std::move(a), blas_operand(right), Symmetry::none};

  // BLAS has no flag that only conjugates, which the second operand would need after the wrong one on the first.
  if (a.op != Op::none && (a.op == Op::adjoint) != is_hermitian) a = packed_operand(left);
  const Op opposite = a.op != Op::none ? Op::none : is_hermitian ? Op::adjoint : Op::transpose;
  return {a,
          {transposed(a.window), a.leading_dimension, opposite},
          is_hermitian ? Symmetry::hermitian : Symmetry::symmetric};
}

Lowering::Outcome Lowering::try_product(const Window& destination, const NodePtr& node) {
  if (node->products == 0) return Outcome::does_not_apply;
  const auto is_pending_product = [&](const Term& term) {
    const Node& core = term.node();
    return core.kind == Node::Kind::product && core.shape.pages == destination.shape.pages && stored(core) == nullptr;
  };
  const Term whole = peel({&node}, Division::any);
  if (is_pending_product(whole)) return multiply(destination, whole, nullptr);
  if (!is_plain_sum(whole) || stored(whole.node()) != nullptr) return Outcome::does_not_apply;

  // Only an outermost sum is taken apart, so the additions keep the order in which they were written.
  for (const int side : {1, 0}) {
    const Term product = peel(summand(whole, side), Division::any);
    const Term addend = summand(whole, 1 - side);
    if (is_pending_product(product)) return multiply(destination, product, &addend);
  }
  return Outcome::does_not_apply;
}

Lowering::Outcome Lowering::multiply(const Window& destination, const Term& product, const Term* addend) {
  const auto [m, n, pages] = destination.shape;
  const Index k = product.node().slots[0]->shape.cols;
  if (k == 0) {
    if (addend != nullptr) return Outcome::does_not_apply;
    assign(destination, real_number(destination.type, 0));
    return Outcome::done;
  }

  // A row-major destination is a column-major one for the transposed statement.
  if (m > 1 && n > 1 && destination.strides.col == 1 && destination.strides.row > 1) {
    const auto turned = [](Term term) {
      term.transposed = !term.transposed;
      return term;
    };
    const Term turned_addend = turned(addend != nullptr ? *addend : product);
    return multiply(transposed(destination), turned(product), addend != nullptr ? &turned_addend : nullptr);
  }

  // (A·B)ᵀ = Bᵀ·Aᵀ. The factors of both operands join the product's own.
  Term left = product;
  left.core = &product.node().slots[product.transposed ? 1 : 0];
  left = peel_operand(left, product.factor);
  Term right = product;
  right.core = &product.node().slots[product.transposed ? 0 : 1];
  right.factor = left.factor;
  right = peel_operand(right, product.factor);
  const auto [a, b, symmetry] = product_operands(left, right);

  const bool is_gemv = n == 1 && pages == 1 && b.op != Op::adjoint;
  const std::optional<BlasOperand> c = as_blas(destination);
  const bool is_writable = is_gemv || (c && c->op == Op::none);
  if (!is_writable || may_overlap(a.window, destination) || may_overlap(b.window, destination))
    return Outcome::overlaps;

  // What is added need not be symmetric, so it takes a pass of its own. That pays only if the sums are long.
  constexpr Index shortest_separate_sum = 256;
  if (symmetry != Symmetry::none && addend != nullptr && k >= shortest_separate_sum) return Outcome::does_not_apply;

  Factor beta = 0;
  if (addend != nullptr) {
    const Term peeled = peel(*addend, Division::any);
    const Window* window = peeled.conjugated ? nullptr : stored(peeled.node());
    const bool is_destination =
        window != nullptr &&
        (peeled.transposed ? is_same_place(transposed(*window), destination) : is_same_place(*window, destination));
    if (!is_destination) {
      backend_.get_ready_for_products();
      assign(destination, without_factor(*addend));
    }
    beta = is_destination ? peeled.factor : addend->factor;
  }

  Submission call;
  const Number alpha = as_number(right.factor);
  if (is_gemv) {
    const bool plain = a.op == Op::none;
    call.submit(Gemv{destination.type, plain ? m : k, plain ? k : m, alpha, as_number(beta), a.at(call.read(a.window)),
                     call.read(b.window), column_stride(b.window), call.write(destination),
                     column_stride(destination)});
  } else {
    call.submit(Gemm{destination.type, m, n, k, pages, alpha, as_number(beta), a.at(call.read(a.window)),
                     b.at(call.read(b.window)), c->at(call.write(destination)), current_route(),
                     addend == nullptr ? symmetry : Symmetry::none});
  }
  return Outcome::done;
}

Lowering::Outcome Lowering::try_sum(const Window& destination, const NodePtr& node) {
  const auto as_operand = [&](const Term& term) -> std::optional<BlasOperand> {
    const Window* window = term.node().uniform ? nullptr : stored(term.node());
    return window != nullptr ? as_blas(*window, term.transposed, term.conjugated) : std::nullopt;
  };
  const Term whole = peel({&node}, Division::exact_only);
  const bool has_two = is_plain_sum(whole);
  const Term first = has_two ? peel(summand(whole, 0), Division::exact_only) : whole;
  const Term second = has_two ? peel(summand(whole, 1), Division::exact_only) : whole;
  const auto a = as_operand(first);
  if (!a || (!has_two && a->op == Op::none)) return Outcome::does_not_apply;
  const auto b = as_operand(second);
  const auto c = as_blas(destination);
  if (!b || !c || c->op != Op::none) return Outcome::does_not_apply;

  for (const BlasOperand* operand : {&*a, &*b}) {
    const bool in_place = operand->op == Op::none && is_same_place(operand->window, destination);
    if (!in_place && may_overlap(operand->window, destination)) return Outcome::overlaps;
  }
  Submission call;
  call.submit(Geam{destination.type, destination.shape, as_number(first.factor), as_number(has_two ? second.factor : 0),
                   a->at(call.read(a->window)), b->at(call.read(b->window)), c->at(call.write(destination)),
                   current_route()});
  return Outcome::done;
}

}  // namespace cayley::detail
