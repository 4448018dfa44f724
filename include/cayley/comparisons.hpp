// Comparisons of Scalars, symbols and numbers. A number takes the other operand's precision. Nothing here waits,
// until a Condition is converted to bool.
#pragma once

#include <cayley/scalar.hpp>

namespace cayley {

/// What a comparison of Scalars gives: true or false for each page, on the device. In `select` and in arithmetic it
/// is a Scalar that is 1 or 0.
template <RealElement T>
class Condition {
 public:
  using value_type = T;
  static constexpr detail::Kind kind = detail::Kind::scalar;

  explicit Condition(detail::Window fresh) : values_(std::move(fresh)) {}

  Condition& operator=(bool value) {
    values_ = value;
    return *this;
  }

  /// Waits. Throws ShapeError unless there is exactly one page.
  operator bool() const { return values_.value() != 0; }

  /// The verdict for every page. Waits.
  [[nodiscard]] std::vector<bool> to_host() const {
    const std::vector<T> values = values_.to_host();
    return {values.begin(), values.end()};
  }

  [[nodiscard]] Condition operator!() const { return *this == 0; }

  [[nodiscard]] detail::NodePtr node() const { return values_.node(); }

 private:
  Scalar<T> values_;
};

namespace detail {

template <class... A>
concept Comparable = Mixable<A...> && !has_kind<Kind::matrix, A...>;
template <class... A>
concept Ordered = Comparable<A...> && RealMixable<A...>;

/// A Condition for Scalars, and otherwise a real operand that is 1 where the comparison holds and 0 elsewhere.
template <class A, class B>
[[nodiscard]] auto compare(const char* operation, Function function, const A& a, const B& b) {
  if constexpr (Mix<A, B>::kind == Kind::scalar) {
    return Condition<Real<Common<A, B>>>(evaluate(formula_of(operation, function, a, b)));
  } else {
    return call_real(operation, function, a, b);
  }
}

}  // namespace detail

template <class A, class B>
  requires detail::Ordered<A, B>
[[nodiscard]] auto operator<(const A& a, const B& b) {
  return detail::compare("operator<", detail::Function::less, a, b);
}

template <class A, class B>
  requires detail::Ordered<A, B>
[[nodiscard]] auto operator<=(const A& a, const B& b) {
  return detail::compare("operator<=", detail::Function::less_equal, a, b);
}

template <class A, class B>
  requires detail::Ordered<A, B>
[[nodiscard]] auto operator>(const A& a, const B& b) {
  return b < a;
}

template <class A, class B>
  requires detail::Ordered<A, B>
[[nodiscard]] auto operator>=(const A& a, const B& b) {
  return b <= a;
}

template <class A, class B>
  requires detail::Comparable<A, B>
[[nodiscard]] auto operator==(const A& a, const B& b) {
  return detail::compare("operator==", detail::Function::equal, a, b);
}

template <class A, class B>
  requires detail::Comparable<A, B>
[[nodiscard]] auto operator!=(const A& a, const B& b) {
  return detail::compare("operator!=", detail::Function::not_equal, a, b);
}

}  // namespace cayley
