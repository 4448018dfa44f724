// A number that stays on the device.
#pragma once

#include <cayley/matrix.hpp>

namespace cayley {

namespace detail {
/// The node itself. Throws ShapeError unless it is 1×1×pages.
[[nodiscard]] NodePtr require_scalar(NodePtr node);
void print_scalar(std::ostream& out, const Window& window);
}  // namespace detail

/// One number for each page, as `det`, `sum` and `norm` return. It is a value. Arithmetic and element functions
/// on it, and its use in an expression, do not wait; reading it on the host does.
template <Storable T>
class Scalar {
 public:
  using value_type = T;
  static constexpr detail::Kind kind = detail::Kind::scalar;

  Scalar() : Scalar(T()) {}
  Scalar(const T& value) : owner_(detail::number(value)) {}
  template <class N, std::enable_if_t<std::is_arithmetic_v<N> && Element<T>, int> = 0>
  Scalar(N value) : Scalar(detail::number_as<T>(value)) {}
  /// From another precision, or from real to complex. Does not wait.
  template <detail::ScalarFor<T> S>
  Scalar(const S& source) : owner_(detail::node_as<T>(source)) {}
  /// From a 1×1×pages matrix, or throws ShapeError.
  template <MatrixOf<T> A>
  Scalar(const A& source) : owner_(detail::require_scalar(source.node())) {}
  explicit Scalar(detail::Window fresh) : owner_(std::move(fresh)) {}

  /// Becomes one page with that value, on the device where it is.
  template <HostNumber N>
  Scalar& operator=(const N& value) {
    owner_.assign(detail::number(detail::number_as<T>(value)));
    return *this;
  }

  void swap(Scalar& other) { owner_.swap(other.owner_); }
  friend void swap(Scalar& a, Scalar& b) { a.swap(b); }

  [[nodiscard]] Index pages() const noexcept { return window().shape.pages; }
  [[nodiscard]] Device device() const { return detail::device_of(window()); }
  [[nodiscard]] Scalar to(Device device) const {
    return Scalar(detail::copy_to_device(detail::leaf(window()), device));
  }

  /// Waits. Throws ShapeError unless there is exactly one page.
  [[nodiscard]] T value() const {
    detail::require_one_page("value", window().shape);
    T result{};
    detail::copy_to_host("reading a Scalar", detail::leaf(window()), &result, {1, Layout::col_major, {}});
    return result;
  }
  operator T() const { return value(); }

  /// The value of every page. Waits.
  [[nodiscard]] std::vector<T> to_host() const {
    return detail::to_vector<T>("reading a Scalar", detail::leaf(window()), static_cast<std::size_t>(pages()),
                                Layout::col_major);
  }

  /// Prints the value, or those of all pages in brackets. Waits.
  friend std::ostream& operator<<(std::ostream& out, const Scalar& scalar) {
    detail::print_scalar(out, scalar.window());
    return out;
  }

  [[nodiscard]] const detail::Window& window() const noexcept { return owner_.window(); }
  [[nodiscard]] detail::NodePtr node() const { return detail::uniform_leaf(window()); }

 private:
  detail::Owner owner_;
};

// These wait. The standard's complex operators are templates, so they do not consider a Scalar's conversion.

template <RealElement R, ComplexElement T>
std::complex<R>& operator+=(std::complex<R>& z, const Scalar<T>& s) {
  return z += s.value();
}

template <RealElement R, ComplexElement T>
std::complex<R>& operator-=(std::complex<R>& z, const Scalar<T>& s) {
  return z -= s.value();
}

template <RealElement R, ComplexElement T>
std::complex<R>& operator*=(std::complex<R>& z, const Scalar<T>& s) {
  return z *= s.value();
}

template <RealElement R, ComplexElement T>
std::complex<R>& operator/=(std::complex<R>& z, const Scalar<T>& s) {
  return z /= s.value();
}

}  // namespace cayley

// The general std::swap would move three times, and so could fail half-way in an arena or a recording.
namespace std {
template <cayley::Storable T>
void swap(cayley::Scalar<T>& a, cayley::Scalar<T>& b) {  // NOLINT(bugprone-std-namespace-modification)
  a.swap(b);
}
}  // namespace std
