#include "kernels/single.cuh"

namespace cayley::detail::cuda {

template ElementKernel single_kernel<float>(const Program&);
template ElementKernel single_kernel<double>(const Program&);

}  // namespace cayley::detail::cuda
