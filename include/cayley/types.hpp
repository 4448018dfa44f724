// The vocabulary: sizes, flags and element types.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <type_traits>

namespace cayley {

/// Every size, offset and index.
using Index = std::int64_t;

namespace detail {
/// An integer, or an enumerator that converts to one.
template <class N>
concept Extent = std::integral<N> || (std::is_enum_v<N> && std::convertible_to<N, Index>);
}  // namespace detail

/// The extents of a matrix. A batch has several pages, each rows × cols.
struct Shape {
  Index rows = 0;
  Index cols = 0;
  Index pages = 1;

  constexpr Shape() = default;
  template <detail::Extent Rows, detail::Extent Cols, detail::Extent Pages = Index>
  constexpr Shape(Rows row_count, Cols col_count, Pages page_count = 1)
      : rows(static_cast<Index>(row_count)),
        cols(static_cast<Index>(col_count)),
        pages(static_cast<Index>(page_count)) {}

  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

/// Prints 3x4, or 3x4x10 unless there is exactly one page.
std::ostream& operator<<(std::ostream& out, const Shape& shape);

/// The order of a page's entries in host memory, or in a row of a table.
enum class Layout { row_major, col_major };

/// What `gemm`, `gemv` and `geam` do to an operand first.
enum class Op { none, transpose, adjoint };

/// A matrix's first or last column, or first or last row.
enum class Edge { left, right, top, bottom };

/// What a reduction keeps: a value for each column (1 × cols), for each row (rows × 1), or one page.
enum class Axis { each_column, each_row, across_pages };

/// `one` is the largest column sum of magnitudes, and `infinity` the largest row sum.
enum class Norm { frobenius, one, infinity };

template <class T>
concept RealElement = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept ComplexElement = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The types that Cayley computes with.
template <class T>
concept Element = RealElement<T> || ComplexElement<T>;

/// The types that a device can hold: elements, the indices of `argmax` and the verdicts of `try_inverse`.
template <class T>
concept Storable = Element<T> || std::same_as<T, Index> || std::same_as<T, bool>;

/// A number on the host.
template <class T>
concept HostNumber = std::is_arithmetic_v<T> || ComplexElement<T>;

namespace detail {
template <class T>
struct RealOf {
  using type = T;
};
template <class T>
struct RealOf<std::complex<T>> {
  using type = T;
};
}  // namespace detail

/// The type of a T's magnitude.
template <class T>
using Real = typename detail::RealOf<T>::type;

template <Storable T>
class Matrix;
template <Storable T>
class View;
template <Storable T>
class ConstView;
template <Storable T>
class Expr;
template <Storable T>
class Scalar;
template <Element T>
class Symbol;
template <class Factor>
struct Identity;

}  // namespace cayley
