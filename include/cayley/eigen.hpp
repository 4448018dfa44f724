// Copies between Cayley and Eigen. This is the only header that needs Eigen.
#pragma once

#include <cayley/cayley.hpp>

#include <Eigen/Core>

namespace cayley {

/// A copy, on the current device, of any dense Eigen matrix, array or expression.
template <class Derived>
[[nodiscard]] Matrix<typename Derived::Scalar> from_eigen(const Eigen::DenseBase<Derived>& source) {
  using T = typename Derived::Scalar;
  constexpr bool row_major = Derived::IsRowMajor;
  // A Ref points at the source where its layout allows that, and otherwise holds its values.
  using Plain = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, row_major ? Eigen::RowMajor : Eigen::ColMajor>;
  const Eigen::Ref<const Plain> plain(source.derived().matrix());
  if (plain.size() == 0) return Matrix<T>::zeros({plain.rows(), plain.cols()});
  if (plain.outerStride() < plain.innerSize()) return from_eigen(Plain(plain));
  const auto span = static_cast<std::size_t>((plain.outerSize() - 1) * plain.outerStride() + plain.innerSize());
  return Matrix<T>::from_host({plain.data(), span}, {plain.rows(), plain.cols()},
                              row_major ? Layout::row_major : Layout::col_major, plain.outerStride());
}

/// A copy of a matrix, view or expression with one page, or throws ShapeError. Waits.
template <MatrixLike A>
[[nodiscard]] Eigen::Matrix<typename A::value_type, Eigen::Dynamic, Eigen::Dynamic> to_eigen(const A& a) {
  detail::require_one_page("to_eigen", a.shape());
  Eigen::Matrix<typename A::value_type, Eigen::Dynamic, Eigen::Dynamic> result(a.rows(), a.cols());
  a.copy_to({result.data(), static_cast<std::size_t>(result.size())}, Layout::col_major);
  return result;
}

}  // namespace cayley
