#include "formula/term.hpp"

#include "backend/types.hpp"
#include "core/window.hpp"

#include <algorithm>
#include <cmath>

namespace cayley::detail {
namespace {

double largest_part(const Factor& factor) { return element::larger(std::abs(factor.real()), std::abs(factor.imag())); }

bool is_in_range(const Factor& factor, Type type) {
  const double size = largest_part(factor);
  return real_type(type) == Type::float32 ? std::isnormal(static_cast<float>(size)) : std::isnormal(size);
}

bool is_moderate(double size, Type type) {
  const double limit = real_type(type) == Type::float32 ? 0x1p20 : 0x1p100;
  return size <= limit && size >= 1 / limit;
}

bool is_power_of_two(const Factor& value) {
  int exponent = 0;
  return value.imag() == 0 && std::abs(std::frexp(value.real(), &exponent)) == 0.5;
}

/// The term one level down, if its core is a product with a number or a quotient by one.
std::optional<Term> without_number(Term term, Division division) {
  const Node& node = term.node();
  const bool divides = node.is(Function::divide);
  if (!divides && !node.is(Function::multiply) && !node.is(Function::scale)) return std::nullopt;
  const int side = !divides && node.slots[0]->kind == Node::Kind::number ? 0 : 1;
  if (node.slots[side]->kind != Node::Kind::number) return std::nullopt;

  const Number& number = node.slots[side]->value;
  const Factor value(number.re, term.conjugated ? -number.im : number.im);
  if (divides && division == Division::exact_only && !is_power_of_two(value)) return std::nullopt;
  term.factor = divides ? term.factor / value : term.factor * value;
  term.core = &node.slots[1 - side];
  return is_in_range(term.factor, node.type) ? std::optional(term) : std::nullopt;
}

template <class Accepts>
Term peel_while(Term term, Division division, const Accepts& accepts) {
  while (true) {
    const Node& node = term.node();
    if (node.kind == Node::Kind::transpose) {
      term.transposed = !term.transposed;
    } else if (node.is(Function::conj)) {
      term.conjugated = !term.conjugated;
    } else if (node.is(Function::negate)) {
      term.factor = Factor(0) - term.factor;
    } else if (const auto inner = without_number(term, division); inner && accepts(*inner)) {
      term = *inner;
      continue;
    } else {
      return term;
    }
    term.core = node.slots.data();
  }
}

}  // namespace

NodePtr without_factor(const Term& term) {
  const NodePtr node = term.transposed ? transpose(*term.core) : *term.core;
  return term.conjugated ? elementwise("conj", Function::conj, node->type, {node}) : node;
}

NodePtr as_formula(const Term& term) {
  NodePtr node = without_factor(term);
  if (term.factor == 1.0) return node;
  return elementwise("*", Function::multiply, node->type, {number(node->type, as_number(term.factor)), node});
}

Term peel(Term term, Division division) {
  return peel_while(term, division, [](const Term&) { return true; });
}

Term peel_operand(Term term, const Factor& outer) {
  return peel_while(term, Division::any, [&](const Term& inner) {
    return is_moderate(largest_part(inner.factor) / largest_part(outer), inner.node().type);
  });
}

std::optional<BlasOperand> as_blas(const Window& window, bool is_transposed, bool conjugated) {
  // The leading dimension with which a matrix is column-major, or 0.
  const auto leading_dimension = [](Index rows, Index cols, Index row_stride, Index col_stride) -> Index {
    if (rows > 1 && row_stride != 1) return 0;
    if (cols <= 1) return std::max<Index>(rows, 1);
    return col_stride >= rows ? col_stride : 0;
  };
  Window seen = is_transposed ? transposed(window) : window;
  const auto& [rows, cols, pages] = seen.shape;
  if (const Index ld = leading_dimension(rows, cols, seen.strides.row, seen.strides.col); ld != 0 && !conjugated) {
    return BlasOperand{std::move(seen), ld, Op::none};
  }
  if (const Index ld = leading_dimension(cols, rows, seen.strides.col, seen.strides.row); ld != 0) {
    return BlasOperand{std::move(seen), ld, conjugated ? Op::adjoint : Op::transpose};
  }
  return std::nullopt;
}

}  // namespace cayley::detail
