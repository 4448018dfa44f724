#include "runtime/lane.hpp"

namespace cayley::detail::cuda {
namespace {

__global__ void probe() {}

}  // namespace

bool has_kernels_that_wait() {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, probe), "cudaFuncGetAttributes");
  return compiled.ptxVersion >= 90;
}

}  // namespace cayley::detail::cuda
