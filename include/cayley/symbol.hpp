// What the function given to `map` computes with.
#pragma once

#include <cayley/functions.hpp>
#include <cayley/operators.hpp>

namespace cayley {

/// Stands for one entry while a formula is recorded. It has arithmetic, the element functions and comparisons,
/// but no value, so it cannot steer `if`, `while` or `?:`.
template <Element T>
class Symbol {
 public:
  using value_type = T;
  static constexpr detail::Kind kind = detail::Kind::symbol;

  Symbol() : Symbol(0) {}
  template <HostNumber N>
  Symbol(const N& value) : node_(detail::node_for<T>(value)) {}
  Symbol(const Scalar<T>& value) : node_(value.node()) {}
  /// A real symbol, as a complex one.
  template <std::same_as<Real<T>> R>
  Symbol(const Symbol<R>& value) : node_(detail::convert(value.node(), detail::type_of<T>)) {}
  explicit Symbol(detail::NodePtr node) noexcept : node_(std::move(node)) {}
  // Moves copy, so that a symbol always has a formula.
  Symbol(const Symbol&) = default;
  Symbol& operator=(const Symbol&) = default;
  ~Symbol() = default;

  explicit operator bool() const {
    static_assert(!Element<T>, "a symbol has no value to branch on: write select(condition, if_true, if_false)");
    return false;
  }

  [[nodiscard]] const detail::NodePtr& node() const noexcept { return node_; }

 private:
  detail::NodePtr node_;
};

namespace detail {
template <class... A>
concept Logical = RealMixable<A...> && has_kind<Kind::symbol, A...>;
}  // namespace detail

// Like comparisons, these give a symbol that is 1 or 0. Both operands are always evaluated.

template <RealElement T>
[[nodiscard]] Symbol<T> operator!(const Symbol<T>& a) {
  return a == 0;
}

template <class A, class B>
  requires detail::Logical<A, B>
[[nodiscard]] auto operator&&(const A& a, const B& b) {
  return select(a, b != 0, 0);
}

template <class A, class B>
  requires detail::Logical<A, B>
[[nodiscard]] auto operator||(const A& a, const B& b) {
  return select(a, 1, b != 0);
}

}  // namespace cayley
