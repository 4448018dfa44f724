// The members that matrices, views and expressions share.
#pragma once

#include <cayley/detail/operands.hpp>

#include <span>
#include <vector>

namespace cayley::detail {

void require_one_page(const char* operation, const Shape& shape);

template <class T>
[[nodiscard]] std::vector<T> to_vector(const char* operation, const NodePtr& source, std::size_t size, Layout layout) {
  // std::vector<bool> has no array to copy into.
  std::vector<std::conditional_t<std::same_as<T, bool>, unsigned char, T>> values(size);
  copy_to_host(operation, source, values.data(), {size, layout, {}});
  if constexpr (std::same_as<T, bool>) {
    return {values.begin(), values.end()};
  } else {
    return values;
  }
}

/// Reading, for a Derived that has `shape()` and `node()`.
template <class Derived, class T>
class Readable {
 public:
  using value_type = T;
  static constexpr Kind kind = Kind::matrix;

  [[nodiscard]] Index rows() const noexcept { return self().shape().rows; }
  [[nodiscard]] Index cols() const noexcept { return self().shape().cols; }
  [[nodiscard]] Index pages() const noexcept { return self().shape().pages; }
  /// rows × cols × pages.
  [[nodiscard]] Index size() const noexcept { return rows() * cols() * pages(); }

  /// One entry. Waits. Throws ShapeError if it is out of range.
  [[nodiscard]] T at(Index row, Index col, Index page = 0) const {
    T value{};
    copy_to_host("at", entry("at", self().node(), row, col, page), &value, {1, Layout::col_major, {}});
    return value;
  }

  /// Copies the entries into `values`, page after page. Waits. Without a leading dimension the span must have
  /// exactly `size()` entries. With one, rows or columns lie that far apart, and the gaps are left alone.
  void copy_to(std::span<T> values, Layout layout, std::optional<Index> leading_dimension = {}) const {
    copy_to_host("copy_to", self().node(), values.data(), {values.size(), layout, leading_dimension});
  }

  /// The entries, page after page. Waits.
  [[nodiscard]] std::vector<T> to_host(Layout layout) const {
    return to_vector<T>("to_host", self().node(), static_cast<std::size_t>(size()), layout);
  }

  /// The rows of a matrix with one page. Waits.
  [[nodiscard]] std::vector<std::vector<T>> to_rows() const {
    require_one_page("to_rows", self().shape());
    const std::vector<T> values = to_host(Layout::row_major);
    std::vector<std::vector<T>> result;
    result.reserve(static_cast<std::size_t>(rows()));
    for (Index row = 0; row < rows(); ++row) {
      result.emplace_back(values.begin() + row * cols(), values.begin() + (row + 1) * cols());
    }
    return result;
  }

  /// A copy on that device. Waits if it is another device.
  [[nodiscard]] Matrix<T> to(Device device) const { return Matrix<T>(copy_to_device(self().node(), device)); }

  /// Prints the rows in aligned columns, with the stream's precision. Waits.
  friend std::ostream& operator<<(std::ostream& out, const Derived& a) {
    print(out, a.node());
    return out;
  }

 private:
  [[nodiscard]] const Derived& self() const noexcept { return static_cast<const Derived&>(*this); }
};

/// Reading and views, for a Derived that has `window()`. Part is the kind of view that a const Derived gives.
template <class Derived, class T, class Part = ConstView<T>>
class Stored : public Readable<Derived, T> {
  using Pointer = std::conditional_t<std::same_as<Part, View<T>>, T*, const T*>;

 public:
  [[nodiscard]] Shape shape() const noexcept { return whole().shape; }
  [[nodiscard]] Device device() const { return device_of(whole()); }
  [[nodiscard]] NodePtr node() const { return leaf(whole()); }

  /// The storage on the device: entry (i, j) of page k is at i·row_stride + j·leading_dimension + k·page_stride.
  [[nodiscard]] Pointer data() const { return static_cast<Pointer>(export_pointer(whole())); }
  [[nodiscard]] Index leading_dimension() const noexcept { return whole().strides.col; }
  [[nodiscard]] Index page_stride() const noexcept { return whole().strides.page; }
  /// 1, except in a view of a diagonal, or of foreign memory that is not column-major.
  [[nodiscard]] Index row_stride() const noexcept { return whole().strides.row; }

  // Views, of every page unless they name some. They throw ShapeError if they are out of range.
  [[nodiscard]] Part block(Index row, Index col, Index rows, Index cols) const {
    return Part(detail::block("block", whole(), row, col, rows, cols));
  }
  [[nodiscard]] Part row(Index i) const { return Part(detail::block("row", whole(), i, 0, 1, this->cols())); }
  [[nodiscard]] Part col(Index j) const { return Part(detail::block("col", whole(), 0, j, this->rows(), 1)); }
  /// The diagonal, as a column.
  [[nodiscard]] Part diagonal() const { return Part(detail::diagonal(whole())); }
  [[nodiscard]] Part page(Index k) const { return Part(detail::page_range("page", whole(), k, 1)); }
  [[nodiscard]] Part page_range(Index first, Index count) const {
    return Part(detail::page_range("page_range", whole(), first, count));
  }

 private:
  [[nodiscard]] const Window& whole() const noexcept { return static_cast<const Derived&>(*this).window(); }
};

}  // namespace cayley::detail
