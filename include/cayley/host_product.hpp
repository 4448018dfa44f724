// Products of matrices that stay in the host's memory, and so may be larger than a GPU's. GPUs compute them tile by
// tile, through cuBLASXt. Operands and result are on Device::cpu(); `view_of` puts a program's own arrays there.
#pragma once

#include <cayley/matrix.hpp>

namespace cayley {

namespace detail {
void host_gemm(const NodePtr& alpha, const NodePtr& a, Op op_a, const NodePtr& b, Op op_b, const NodePtr& beta,
               const Window& c, std::span<const Device> devices);
[[nodiscard]] Window host_product(const NodePtr& a, const NodePtr& b, std::span<const Device> devices);
}  // namespace detail

/// C = α·op(A)·op(B) + β·C, by the rules of `gemm`. `devices` do the work: one GPU or several, or the CPU alone. Waits.
/// Throws ShapeError, or DeviceError if a matrix is on a GPU or the devices are not such a list.
template <MatrixOperand A, class T = typename A::value_type, MatrixOf<T> B>
void host_gemm(const std::type_identity_t<T>& alpha, const A& a, Op op_a, const B& b, Op op_b,
               const std::type_identity_t<T>& beta, const View<typename A::value_type>& c,
               const std::vector<Device>& devices = {current_device()}) {
  detail::host_gemm(detail::number(alpha), a.node(), op_a, b.node(), op_b, detail::number(beta), c.window(), devices);
}

/// A·B, in the same way, as a new matrix on the CPU.
template <MatrixOperand A, class T = typename A::value_type, MatrixOf<T> B>
[[nodiscard]] Matrix<T> host_product(const A& a, const B& b, const std::vector<Device>& devices = {current_device()}) {
  return Matrix<T>(detail::host_product(a.node(), b.node(), devices));
}

}  // namespace cayley
