// The kernels that are compiled ahead of time, one for each single operation and type.
#pragma once

#include "kernels/plan.hpp"

namespace cayley::detail::cuda {

/// For a program that `is_single`, with operands of type T. The kernel takes one input for each operand, in order.
template <class T>
[[nodiscard]] ElementKernel single_kernel(const Program& program);

}  // namespace cayley::detail::cuda
