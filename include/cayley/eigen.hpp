// Copies and views between Cayley and Eigen. This is the only header that needs Eigen.
#pragma once

#include <cayley/cayley.hpp>

#include <Eigen/Core>

namespace cayley {

namespace detail::eigen {

/// E itself, but for a segment, which derives from a block.
template <class E>
using Derived = std::remove_cvref_t<decltype(std::declval<E>().derived())>;

template <class E>
concept Dense = std::is_base_of_v<Eigen::DenseBase<Derived<E>>, std::remove_cvref_t<E>>;

/// A matrix, array, map or block whose entries lie in memory, a stride apart. Eigen 3.4 also flags strided slices,
/// but gives no way to their memory.
template <class E>
concept InMemory =
    Dense<E> && (std::remove_cvref_t<E>::Flags & Eigen::DirectAccessBit) != 0 && requires(E& m) { m.data(); };

template <class T, int Order = Eigen::ColMajor>
using Plain = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Order>;

template <class E>
inline constexpr Layout layout_of = E::IsRowMajor ? Layout::row_major : Layout::col_major;

/// The leading dimension with which `copy_from` and `copy_to` can take the memory as it is.
template <InMemory E>
std::optional<Index> leading_dimension(const E& m) {
  if (m.innerSize() > 1 && m.innerStride() != 1) return std::nullopt;
  if (m.outerSize() <= 1 || m.size() == 0) return m.innerSize();
  return m.outerStride() >= m.innerSize() ? std::optional<Index>(m.outerStride()) : std::nullopt;
}

template <InMemory E>
auto span_of(E& m, Index pitch) {
  return std::span(m.data(), static_cast<std::size_t>(m.size() == 0 ? 0 : (m.outerSize() - 1) * pitch + m.innerSize()));
}

/// Calls `use(span, layout, leading dimension)` with the source's own memory if it can, or else with its values.
template <class E, class Use>
auto with_span(const E& source, const Use& use) {
  if constexpr (InMemory<E>) {
    if (const auto pitch = leading_dimension(source)) return use(span_of(source, *pitch), layout_of<E>, *pitch);
  }
  const Plain<typename E::Scalar> values = source.matrix();
  return use(span_of(values, values.rows()), Layout::col_major, values.rows());
}

template <class E>
void require_same_shape(const char* operation, const Shape& shape, const E& m) {
  require_one_page(operation, shape);
  if (shape.rows == m.rows() && shape.cols == m.cols()) return;
  const auto text = [](Index rows, Index cols) { return std::to_string(rows) + "x" + std::to_string(cols); };
  throw ShapeError(std::string(operation) + ": Cayley's matrix is " + text(shape.rows, shape.cols) +
                   " and Eigen's is " + text(m.rows(), m.cols()) + ", but their shapes must match");
}

}  // namespace detail::eigen

/// A copy, on the current device, of any dense Eigen matrix, array or expression.
template <class Derived>
[[nodiscard]] Matrix<typename Derived::Scalar> from_eigen(const Eigen::DenseBase<Derived>& source) {
  return detail::eigen::with_span(source.derived(), [&](auto values, Layout layout, Index pitch) {
    return Matrix<typename Derived::Scalar>::from_host(values, {source.rows(), source.cols()}, layout, pitch);
  });
}

/// The same into a matrix or view that has the source's shape, or throws ShapeError.
template <class Derived>
void from_eigen(const Eigen::DenseBase<Derived>& source, const View<typename Derived::Scalar>& destination) {
  detail::eigen::require_same_shape("from_eigen", destination.shape(), source);
  detail::eigen::with_span(
      source.derived(), [&](auto values, Layout layout, Index pitch) { destination.copy_from(values, layout, pitch); });
}

/// A copy of a matrix, view or expression with one page, or throws ShapeError. Waits.
template <MatrixLike A>
[[nodiscard]] detail::eigen::Plain<typename A::value_type> to_eigen(const A& a) {
  detail::require_one_page("to_eigen", a.shape());
  detail::eigen::Plain<typename A::value_type> result(a.rows(), a.cols());
  a.copy_to({result.data(), static_cast<std::size_t>(result.size())}, Layout::col_major);
  return result;
}

/// The same into an Eigen matrix, array, map or block that has the source's shape, or throws ShapeError. Waits.
template <MatrixLike A, detail::eigen::Dense Destination>
void to_eigen(const A& a, Destination&& destination) {
  using E = std::remove_cvref_t<Destination>;
  detail::eigen::require_same_shape("to_eigen", a.shape(), destination);
  if constexpr (detail::eigen::InMemory<E>) {
    if (const auto pitch = detail::eigen::leading_dimension(destination)) {
      return a.copy_to(detail::eigen::span_of(destination, *pitch), detail::eigen::layout_of<E>, pitch);
    }
  }
  destination.matrix() = to_eigen(a);
}

/// A view, on Device::cpu(), of the memory of an Eigen matrix, array, map or block, which must outlive it and keep its
/// size. It is a ConstView if that memory is const. Throws as `view_of` a pointer does.
template <detail::eigen::InMemory Source>
[[nodiscard]] auto view_of(Source&& m) {
  using E = std::remove_cvref_t<Source>;
  static_assert(std::is_lvalue_reference_v<Source> || !std::is_base_of_v<Eigen::PlainObjectBase<E>, E>,
                "a view of a temporary Eigen matrix would dangle: copy it with from_eigen");
  return view_of(m.data(), {m.rows(), m.cols()}, Strides{m.rowStride(), m.colStride(), 0}, Device::cpu());
}

/// An Eigen map of a matrix or view on the CPU, which is valid as long as its `data()` is. A view of a diagonal or
/// of row-major memory needs Eigen::RowMajor. Throws DeviceError on a GPU, and ShapeError for another order or a batch.
template <int Order = Eigen::ColMajor, class Source>
  requires MatrixLike<std::remove_cvref_t<Source>> && requires(Source& a) { a.data(); }
[[nodiscard]] auto as_eigen(Source&& a) {
  using T = typename std::remove_cvref_t<Source>::value_type;
  static_assert(std::is_lvalue_reference_v<Source> || !std::same_as<std::remove_cv_t<Source>, Matrix<T>>,
                "a map of a temporary matrix would dangle: copy it with to_eigen");
  detail::require_one_page("as_eigen", a.shape());
  if (a.size() != 0 && a.device().is_gpu()) {
    throw DeviceError("as_eigen: the matrix is on " + a.device().name() + ", so copy it with to_eigen");
  }
  constexpr bool by_rows = Order == Eigen::RowMajor;
  const Index length = by_rows ? a.cols() : a.rows();
  const Index inner = by_rows ? a.leading_dimension() : a.row_stride();
  const Index outer = by_rows ? a.row_stride() : a.leading_dimension();
  const bool has_lines = a.size() > length;
  if (a.size() != 0 && ((length > 1 && inner != 1) || (has_lines && outer < length))) {
    throw ShapeError(std::string("as_eigen: with the strides ") + std::to_string(a.row_stride()) + " and " +
                     std::to_string(a.leading_dimension()) + " the matrix is not " + (by_rows ? "row" : "column") +
                     "-major; ask for the other order, or copy it with to_eigen");
  }
  using Plain = detail::eigen::Plain<T, Order>;
  using Mapped = std::conditional_t<std::same_as<decltype(a.data()), T*>, Plain, const Plain>;
  return Eigen::Map<Mapped, Eigen::Unaligned, Eigen::OuterStride<>>(a.data(), a.rows(), a.cols(),
                                                                    Eigen::OuterStride<>(has_lines ? outer : length));
}

}  // namespace cayley
