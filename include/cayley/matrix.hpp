// A dense matrix, or a batch of them, on a device.
#pragma once

#include <cayley/random.hpp>
#include <cayley/view.hpp>

#include <initializer_list>

namespace cayley {

namespace detail {
[[noreturn]] void throw_ragged(const char* operation, Index row, std::size_t length, std::size_t first_length);
}

/// A value: copies are independent. Storage is column-major, page after page. New matrices are made on the current
/// device, and results on the device of their operands. Only reading entries on the host waits.
///
/// Assignment gives a matrix the source's shape and device. If those stay the same, so does its address whenever a
/// view, a graph or a pointer from `data()` refers to it. If they change, its views and graphs throw StaleExpression.
template <Storable T>
class Matrix : public detail::Stored<Matrix<T>, T> {
  using Base = detail::Stored<Matrix<T>, T>;

 public:
  /// 0×0. Touches no device.
  Matrix() noexcept : owner_(detail::type_of<T>) {}
  /// The rows as written. Throws ShapeError if they differ in length.
  Matrix(std::initializer_list<std::initializer_list<T>> rows) : owner_(upload_rows("Matrix", rows)) {}
  template <MatrixOf<T> A>
  Matrix(const A& source) : owner_(source.node()) {}
  /// 1×1×pages.
  Matrix(const Scalar<T>& source) : owner_(detail::leaf(source.window())) {}
  explicit Matrix(detail::Window fresh) : owner_(std::move(fresh)) {}

  template <MatrixOf<T> A>
  Matrix& operator=(const A& source) {
    owner_.assign(source.node());
    return *this;
  }

  /// Exchanges the storage, as std::vector does: views go with the entries.
  void swap(Matrix& other) { owner_.swap(other.owner_); }
  friend void swap(Matrix& a, Matrix& b) { a.swap(b); }

  // Unless it is const, a matrix has the writing members of a View of itself.
  using Base::block, Base::col, Base::data, Base::diagonal, Base::page, Base::page_range, Base::row;
  [[nodiscard]] T* data() { return view().data(); }
  [[nodiscard]] View<T> block(Index row, Index col, Index rows, Index cols) {
    return view().block(row, col, rows, cols);
  }
  [[nodiscard]] View<T> row(Index i) { return view().row(i); }
  [[nodiscard]] View<T> col(Index j) { return view().col(j); }
  [[nodiscard]] View<T> diagonal() { return view().diagonal(); }
  [[nodiscard]] View<T> page(Index k) { return view().page(k); }
  [[nodiscard]] View<T> page_range(Index first, Index count) { return view().page_range(first, count); }
  void set(Index row, Index col, const T& value, Index page = 0) { view().set(row, col, value, page); }
  void fill(const T& value) { view().fill(value); }
  void copy_from(std::span<const T> values, Layout layout, std::optional<Index> leading_dimension = {}) {
    view().copy_from(values, layout, leading_dimension);
  }
  void copy_from(std::initializer_list<T> values, Layout layout) { view().copy_from(values, layout); }

  [[nodiscard]] static Matrix zeros(const Shape& shape) { return filled("zeros", shape, T(0)); }
  [[nodiscard]] static Matrix ones(const Shape& shape) { return filled("ones", shape, T(1)); }
  [[nodiscard]] static Matrix constant(const Shape& shape, const T& value) { return filled("constant", shape, value); }
  [[nodiscard]] static Matrix identity(Index n) { return identity({n, n}); }
  /// Ones on the main diagonal of each page, which need not be square.
  [[nodiscard]] static Matrix identity(const Shape& shape) {
    return Matrix(detail::evaluate(detail::identity("identity", shape, detail::number(T(1)))));
  }

  /// Uniform in [0, 1), as are both parts of a complex entry. The same on every device.
  [[nodiscard]] static Matrix uniform(const Shape& shape, std::uint64_t seed) {
    return drawn(detail::Distribution::uniform, shape, seed);
  }
  [[nodiscard]] static Matrix uniform(const Shape& shape, Rng& rng) {
    return drawn(detail::Distribution::uniform, shape, rng);
  }
  [[nodiscard]] static Matrix uniform(const Shape& shape, Rng&& rng) { return uniform(shape, rng); }
  /// Normal, with mean 0 and a mean squared magnitude of 1. The same on every device, to rounding.
  [[nodiscard]] static Matrix normal(const Shape& shape, std::uint64_t seed) {
    return drawn(detail::Distribution::normal, shape, seed);
  }
  [[nodiscard]] static Matrix normal(const Shape& shape, Rng& rng) {
    return drawn(detail::Distribution::normal, shape, rng);
  }
  [[nodiscard]] static Matrix normal(const Shape& shape, Rng&& rng) { return normal(shape, rng); }

  /// A copy of `values`, laid out as for `copy_to`. Throws ShapeError if the span has the wrong length.
  [[nodiscard]] static Matrix from_host(std::span<const T> values, const Shape& shape, Layout layout,
                                        std::optional<Index> leading_dimension = {}) {
    return Matrix(detail::from_host("from_host", detail::type_of<T>, shape, values.data(),
                                    {values.size(), layout, leading_dimension}, current_device()));
  }
  [[nodiscard]] static Matrix from_host(std::initializer_list<T> values, const Shape& shape, Layout layout) {
    return from_host(std::span<const T>(values.begin(), values.size()), shape, layout);
  }

  /// Throws ShapeError if the rows differ in length.
  [[nodiscard]] static Matrix from_rows(const std::vector<std::vector<T>>& rows) {
    return Matrix(upload_rows("from_rows", rows));
  }

  [[nodiscard]] const detail::Window& window() const noexcept { return owner_.window(); }

 private:
  View<T> view() noexcept { return *this; }

  static Matrix filled(const char* operation, const Shape& shape, const T& value) {
    return Matrix(detail::evaluate(detail::broadcast(operation, detail::number(value), shape)));
  }

  template <class Source>
  static Matrix drawn(detail::Distribution distribution, const Shape& shape, Source& source) {
    static_assert(Element<T>, "random matrices are real or complex");
    return Matrix(detail::random(distribution, detail::type_of<T>, shape, source));
  }

  template <class Rows>
  static detail::Window upload_rows(const char* operation, const Rows& rows) {
    const std::size_t cols = rows.size() == 0 ? 0 : rows.begin()->size();
    Index index = 0;
    for (const auto& row : rows) {
      if (row.size() != cols) detail::throw_ragged(operation, index, row.size(), cols);
      ++index;
    }
    std::vector<T> values;
    values.reserve(rows.size() * cols);
    for (const auto& row : rows) values.insert(values.end(), row.begin(), row.end());
    return detail::from_host(operation, detail::type_of<T>, {rows.size(), cols}, values.data(),
                             {values.size(), Layout::row_major, {}}, current_device());
  }

  detail::Owner owner_;
};

}  // namespace cayley

// The general std::swap would move three times, and so could fail half-way in an arena or a recording.
namespace std {
template <cayley::Storable T>
void swap(cayley::Matrix<T>& a, cayley::Matrix<T>& b) {  // NOLINT(bugprone-std-namespace-modification)
  a.swap(b);
}
}  // namespace std
