// Live windows onto a matrix. They keep its storage alive, and throw StaleExpression once it changed shape.
#pragma once

#include <cayley/expr.hpp>

#include <utility>

namespace cayley {

/// The type for a parameter that is written. Copying a View gives another window onto the same entries;
/// assigning to one writes through, and throws ShapeError rather than resize.
template <Storable T>
class View : public detail::Writable<View<T>, T> {
 public:
  View(Matrix<T>& whole) noexcept : watcher_(whole.window()) {}
  explicit View(detail::Window window) noexcept : watcher_(std::move(window)) {}
  View(const View&) noexcept = default;
  ~View() = default;

  View& operator=(const View& source) {  // NOLINT(bugprone-unhandled-self-assignment): aliasing is safe
    detail::write("assignment", window(), source.node());
    return *this;
  }
  template <MatrixOf<T> A>
  View& operator=(const A& source) {
    detail::write("assignment", window(), source.node());
    return *this;
  }
  /// Writes a 1×1×pages view.
  View& operator=(const Scalar<T>& source) {
    detail::write("assignment", window(), detail::leaf(source.window()));
    return *this;
  }

  /// Exchanges the contents. Throws ShapeError if the shapes differ, or the views overlap in part.
  friend void swap(View a, View b) { detail::swap_contents(a.window(), b.window()); }

  [[nodiscard]] const detail::Window& window() const noexcept { return watcher_.window(); }

 private:
  detail::Watcher watcher_;
};

/// The type for a parameter that is only read. Made from an expression, it holds the computed values.
template <Storable T>
class ConstView : public detail::Stored<ConstView<T>, T> {
 public:
  ConstView(const Matrix<T>& whole) noexcept : watcher_(whole.window()) {}
  ConstView(const View<T>& view) noexcept : watcher_(view.window()) {}
  ConstView(const Expr<T>& source) : watcher_(detail::evaluate(source.node())) {}
  explicit ConstView(detail::Window window) noexcept : watcher_(std::move(window)) {}

  [[nodiscard]] const detail::Window& window() const noexcept { return watcher_.window(); }

 private:
  detail::Watcher watcher_;
};

}  // namespace cayley

// The general std::swap would go through a third window onto the first view's entries, and lose them.
namespace std {
template <cayley::Storable T>
void swap(cayley::View<T>& a, cayley::View<T>& b) {  // NOLINT(bugprone-std-namespace-modification)
  cayley::detail::swap_contents(a.window(), b.window());
}
}  // namespace std
