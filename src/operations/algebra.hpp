// Operators on untyped formulas, so that an algorithm is compiled once and still reads as its mathematics. A number
// takes the precision of the other operand, and a real operand may meet a complex one.
#pragma once

#include <cayley/reductions.hpp>

#include "backend/types.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"

namespace cayley::detail::algebra {

class Value {
 public:
  Value(NodePtr node) : node_(std::move(node)) {}
  Value(const Window& window) : node_(leaf(window)) {}

  operator const NodePtr&() const { return node_; }
  [[nodiscard]] const Shape& shape() const { return node_->shape; }
  [[nodiscard]] Type type() const { return node_->type; }

 private:
  NodePtr node_;
};

/// The function of the operands, entry by entry.
template <class... Operand>
[[nodiscard]] Value entrywise(Function function, const Operand&... operand) {
  Type type = Type::boolean;
  const auto widen = [&]<class O>(const O& one) {
    if constexpr (!std::is_arithmetic_v<O>) type = is_complex(type) ? type : Value(one).type();
  };
  const auto node = [&]<class O>(const O& one) -> NodePtr {
    if constexpr (std::is_arithmetic_v<O>) {
      return real_number(type, static_cast<double>(one));
    } else {
      return Value(one);
    }
  };
  (widen(operand), ...);
  return elementwise("*", function, type, {node(operand)...});
}

inline Value operator+(const Value& a, const Value& b) { return entrywise(Function::add, a, b); }
inline Value operator-(const Value& a, const Value& b) { return entrywise(Function::subtract, a, b); }
inline Value operator*(double factor, const Value& a) { return entrywise(Function::multiply, factor, a); }
/// The matrix product.
inline Value operator*(const Value& a, const Value& b) { return product("*", a, b); }

/// One number for each page, which meets every entry.
inline Value each_page(const Window& numbers) { return uniform_leaf(numbers); }

/// A row or column, repeated to meet each page of A.
inline Value against(const Value& a, const Value& line) {
  return broadcast("*", line, {a.shape().rows, a.shape().cols, line.shape().pages});
}
/// A times or over a row, a column, or a number for each page, entry by entry.
inline Value times(const Value& a, const Value& line) { return entrywise(Function::multiply, a, against(a, line)); }
inline Value over(const Value& a, const Value& line) { return entrywise(Function::divide, a, against(a, line)); }

inline Value adjoint_of(const Value& a) { return adjoint(a); }
inline Window columns(const Window& a, Index first, Index count) {
  return block("*", a, 0, first, a.shape.rows, count);
}
inline Value columns(const Value& a, Index first, Index count) {
  return block("*", a, 0, first, a.shape().rows, count);
}
inline Value identity_like(Type type, Index n) { return identity("*", {n, n}, real_number(type, 1)); }
inline Value zeros(Type type, const Shape& shape) { return broadcast("*", real_number(type, 0), shape); }

inline Window computed(const Value& a) { return evaluate(a); }
inline Window frobenius_norm(const Value& a) { return reduce("norm", Reduction::norm, a); }
inline Window lengths(const Value& a, Axis axis) { return reduce("norm", Reduction::norm, a, axis); }

}  // namespace cayley::detail::algebra
