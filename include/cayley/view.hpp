// Live windows onto a matrix. They keep its storage alive, and throw StaleExpression once it changed shape.
#pragma once

#include <cayley/expr.hpp>

#include <utility>

namespace cayley {

namespace detail {

/// A number or a Scalar that can be written to entries of type T.
template <class A, class T>
concept FillFor = ScalarFor<A, T> || (HostNumber<A> && ConvertsTo<A, T>) || (std::integral<A> && std::integral<T>);

template <class A, class T>
concept IdentityFor = std::same_as<A, Identity<decltype(A::factor)>> && FillFor<decltype(A::factor), T>;

template <class A, class T>
concept SourceFor = MatrixOf<A, T> || FillFor<A, T> || IdentityFor<A, T>;

}  // namespace detail

/// The type for a parameter that is written. Copying a View gives another window onto the same entries;
/// assigning to one writes through, even if it is const, and throws ShapeError rather than resize.
///
/// Moving from a View detaches it: it is 0×0 until another View is assigned to it, and then it becomes that window.
/// So code that permutes objects through a temporary, as std::swap and std::sort do, overwrites no entries.
template <Storable T>
class View : public detail::Stored<View<T>, T, View<T>> {
 public:
  View(Matrix<T>& whole) noexcept : watcher_(whole.window()) {}
  explicit View(detail::Window window) noexcept : watcher_(std::move(window)) {}
  View(const View&) noexcept = default;
  View(View&&) noexcept = default;
  ~View() = default;

  View& operator=(const View& source) {  // NOLINT(bugprone-unhandled-self-assignment): aliasing is safe
    *this = View(source);
    return *this;
  }
  View& operator=(View&& source) {  // NOLINT(performance-noexcept-move-constructor): it writes through
    if (watcher_.is_detached()) {
      watcher_.swap(source.watcher_);
    } else {
      assign(source);
    }
    return *this;
  }
  /// A number or a Scalar goes to every entry, and `eye` takes the view's size.
  template <detail::SourceFor<T> A>
  View& operator=(const A& source) {
    assign(source);
    return *this;
  }
  template <detail::SourceFor<T> A>
  const View& operator=(const A& source) const {
    assign(source);
    return *this;
  }

  /// Writes one entry, without waiting. Throws ShapeError if it is out of range.
  void set(Index row, Index col, const T& value, Index page = 0) const {
    detail::write("set", detail::entry("set", window(), row, col, page), detail::number(value));
  }

  /// Writes the value to every entry.
  void fill(const T& value) const { detail::write("fill", window(), detail::number(value)); }

  /// Overwrites the entries with `values`, laid out as for `copy_to`. The span may be reused at once.
  void copy_from(std::span<const T> values, Layout layout, std::optional<Index> leading_dimension = {}) const {
    detail::copy_from_host(window(), values.data(), {values.size(), layout, leading_dimension});
  }
  void copy_from(std::initializer_list<T> values, Layout layout) const {
    copy_from(std::span<const T>(values.begin(), values.size()), layout);
  }

  /// Exchanges the contents. Throws ShapeError if the shapes differ, or the views overlap in part.
  friend void swap(View a, View b) { detail::swap_contents(a.window(), b.window()); }

  [[nodiscard]] const detail::Window& window() const noexcept { return watcher_.window(); }

 private:
  template <class A>
  void assign(const A& source) const {
    if constexpr (detail::IdentityFor<A, T>) {
      assign(Expr<T>(detail::identity("assignment", {this->rows(), this->cols()}, detail::node_as<T>(source.factor))));
    } else {
      detail::write("assignment", window(), detail::node_as<T>(source));
    }
  }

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

// The general std::swap would exchange the windows, and not their contents.
namespace std {
template <cayley::Storable T>
void swap(cayley::View<T>& a, cayley::View<T>& b) {  // NOLINT(bugprone-std-namespace-modification)
  cayley::detail::swap_contents(a.window(), b.window());
}
}  // namespace std
