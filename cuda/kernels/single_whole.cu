#include "kernels/single.cuh"

namespace cayley::detail::cuda {

template ElementKernel single_kernel<Index>(const Program&);
template ElementKernel single_kernel<bool>(const Program&);

}  // namespace cayley::detail::cuda
