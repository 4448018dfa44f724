// The program's own memory, stream and kernel, mixed with Cayley's calls. Only reading the error waits.
#include <cayley/cayley.hpp>

#include <cuda_runtime.h>

#include <iostream>
#include <stdexcept>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

/// The row-major matrix of second differences: 2 on the diagonal, and −1 beside it.
__global__ void second_differences(double* a, int n) {
  const int i = blockIdx.x;
  for (int j = threadIdx.x; j < n; j += blockDim.x) a[i * n + j] = i == j ? 2 : abs(i - j) == 1 ? -1 : 0;
}

/// Takes from x the exact solution for a right-hand side of ones.
__global__ void subtract_parabola(double* x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] -= 0.5 * (i + 1) * (n - i);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

double largest_error(cudaStream_t stream, double* memory, int n) {
  const cy::StreamScope scope(stream);  // Cayley's calls now run on the stream too.

  second_differences<<<n, 128, 0, stream>>>(memory, n);
  check(cudaGetLastError());
  const cy::View<double> a = cy::view_of(memory, {n, n}, cy::Layout::row_major);  // No copy.
  Mat x = try_solve(a, Mat::ones({n, 1})).x;

  subtract_parabola<<<1, 128, 0, stream>>>(x.data(), n);
  check(cudaGetLastError());
  return max(abs(x));
}

int main() {
  if (!cy::current_device().is_gpu()) {
    std::cout << "skipped: this example needs a GPU\n";
    return 77;
  }
  constexpr int n = 500;
  cudaStream_t stream = nullptr;
  double* memory = nullptr;
  check(cudaSetDevice(cy::current_device().index()));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&memory, n * n * sizeof(double)));

  const double error = largest_error(stream, memory, n);
  std::cout << "The largest error is " << error << '\n';

  check(cudaFree(memory));
  check(cudaStreamDestroy(stream));
  return error < 1e-5 ? 0 : 1;
}
