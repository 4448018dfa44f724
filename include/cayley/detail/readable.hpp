// The members that matrices, views and expressions share.
#pragma once

#include <cayley/detail/operands.hpp>

#include <span>
#include <vector>

namespace cayley::detail {

void require_one_page(const char* operation, const Shape& shape);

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
    std::vector<T> values(static_cast<std::size_t>(size()));
    copy_to_host("to_host", self().node(), values.data(), {values.size(), layout, {}});
    return values;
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

/// Reading and read-only views, for a Derived that has `window()`.
template <class Derived, class T>
class Stored : public Readable<Derived, T> {
 public:
  [[nodiscard]] Shape shape() const noexcept { return whole().shape; }
  [[nodiscard]] Device device() const { return device_of(whole()); }
  [[nodiscard]] NodePtr node() const { return leaf(whole()); }

  /// The storage on the device: entry (i, j) of page k is at i·row_stride + j·leading_dimension + k·page_stride.
  [[nodiscard]] const T* data() const { return static_cast<const T*>(export_pointer(whole())); }
  [[nodiscard]] Index leading_dimension() const noexcept { return whole().strides.col; }
  [[nodiscard]] Index page_stride() const noexcept { return whole().strides.page; }
  /// 1, except in a view of a diagonal.
  [[nodiscard]] Index row_stride() const noexcept { return whole().strides.row; }

  // Views, of every page unless they name some. They throw ShapeError if they are out of range.
  [[nodiscard]] ConstView<T> block(Index row, Index col, Index rows, Index cols) const {
    return ConstView<T>(detail::block("block", whole(), row, col, rows, cols));
  }
  [[nodiscard]] ConstView<T> row(Index i) const {
    return ConstView<T>(detail::block("row", whole(), i, 0, 1, this->cols()));
  }
  [[nodiscard]] ConstView<T> col(Index j) const {
    return ConstView<T>(detail::block("col", whole(), 0, j, this->rows(), 1));
  }
  /// The diagonal, as a column.
  [[nodiscard]] ConstView<T> diagonal() const { return ConstView<T>(detail::diagonal(whole())); }
  [[nodiscard]] ConstView<T> page(Index k) const { return ConstView<T>(detail::page_range("page", whole(), k, 1)); }
  [[nodiscard]] ConstView<T> page_range(Index first, Index count) const {
    return ConstView<T>(detail::page_range("page_range", whole(), first, count));
  }

 protected:
  [[nodiscard]] const Window& whole() const noexcept { return static_cast<const Derived&>(*this).window(); }
};

/// Writing and writable views.
template <class Derived, class T>
class Writable : public Stored<Derived, T> {
  using Base = Stored<Derived, T>;

 public:
  using Base::block;
  using Base::col;
  using Base::data;
  using Base::diagonal;
  using Base::page;
  using Base::page_range;
  using Base::row;

  [[nodiscard]] T* data() { return static_cast<T*>(export_pointer(this->whole())); }

  [[nodiscard]] View<T> block(Index row, Index col, Index rows, Index cols) {
    return writable(Base::block(row, col, rows, cols));
  }
  [[nodiscard]] View<T> row(Index i) { return writable(Base::row(i)); }
  [[nodiscard]] View<T> col(Index j) { return writable(Base::col(j)); }
  [[nodiscard]] View<T> diagonal() { return writable(Base::diagonal()); }
  [[nodiscard]] View<T> page(Index k) { return writable(Base::page(k)); }
  [[nodiscard]] View<T> page_range(Index first, Index count) { return writable(Base::page_range(first, count)); }

  /// Writes one entry, without waiting. Throws ShapeError if it is out of range.
  void set(Index row, Index col, const T& value, Index page = 0) {
    write("set", entry("set", this->whole(), row, col, page), number(value));
  }

  /// Writes the value to every entry.
  void fill(const T& value) { write("fill", this->whole(), number(value)); }

  /// Overwrites the entries with `values`, laid out as for `copy_to`. The span may be reused at once.
  void copy_from(std::span<const T> values, Layout layout, std::optional<Index> leading_dimension = {}) {
    copy_from_host(this->whole(), values.data(), {values.size(), layout, leading_dimension});
  }

 private:
  static View<T> writable(const ConstView<T>& part) { return View<T>(part.window()); }
};

}  // namespace cayley::detail
