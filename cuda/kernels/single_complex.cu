#include "kernels/single.cuh"

namespace cayley::detail::cuda {

template ElementKernel single_kernel<element::Complex<float>>(const Program&);
template ElementKernel single_kernel<element::Complex<double>>(const Program&);

}  // namespace cayley::detail::cuda
