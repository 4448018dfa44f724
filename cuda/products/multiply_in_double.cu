// The product of packed floats or doubles on the double-precision tensor cores. Each warp sums a 64×32 part of C.
#include "products/pipeline.cuh"

namespace cayley::detail::cuda::packed {
namespace {

/// A lane's entries of a strip, for eight terms of the sums.
template <class T>
__device__ __forceinline__ void load(double (&entries)[4], const Strip& strip, int step) {
  constexpr int together = sizeof(uint4) / sizeof(T);
#pragma unroll
  for (int first = 0; first < 4; first += together) {
    const uint4 bytes = strip.at[(4 * step + first) / together][lane()];
#pragma unroll
    for (int i = 0; i < together; ++i) entries[first + i] = reinterpret_cast<const T*>(&bytes)[i];
  }
}

template <class T>
__global__ void __launch_bounds__(threads, 1) multiply_kernel(const __grid_constant__ Product product) {
  const Pipeline<1> pipeline(product);
  if (!pipeline.is_needed() || (product.is_split != nullptr && *product.is_split)) return;
  const int warp_row = threadIdx.x / warp_size % 2;
  const int warp_col = threadIdx.x / warp_size / 2;
  const int first_row = pipeline.first_row() + 64 * warp_row;
  const int first_col = pipeline.first_col() + 32 * warp_col;
  if (product.c.beta != 0 && first_col + lane() < product.b.lines) {
    const T* column = static_cast<T*>(product.c.data) + (first_col + lane()) * product.c.leading_dimension;
    for (int row = first_row; row < min(first_row + 64, product.a.lines); row += 64 / sizeof(T))
      hopper::prefetch(column + row);
  }

  double sums[4][4][4] = {};
  pipeline.run([&](const Strip* a, const Strip* b) {
#pragma unroll
    for (int step = 0; step < line_bytes / sizeof(T) / 8; ++step) {
      double right[2][4];
#pragma unroll
      for (int j = 0; j < 2; ++j) load<T>(right[j], b[2 * warp_col + j], step);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        double left[4];
        load<T>(left, a[4 * warp_row + i], step);
#pragma unroll
        for (int j = 0; j < 4; ++j)
          hopper::multiply_add(sums[j][i], left, right[j / 2][j % 2 * 2], right[j / 2][j % 2 * 2 + 1]);
      }
    }
  });
  store<T, 32>(product, first_row, first_col, [&](int i, int j) { return sums[j / 2][i / 2][i % 2 * 2 + j % 2]; });
}

}  // namespace

void multiply_in_double(cudaStream_t stream, Type type, const Product& product) {
  Pipeline<1>::launch(stream, type == Type::float32 ? multiply_kernel<float> : multiply_kernel<double>, product);
}

bool set_up_doubles() {
  return Pipeline<1>::set_up(multiply_kernel<float>) && Pipeline<1>::set_up(multiply_kernel<double>);
}

}  // namespace cayley::detail::cuda::packed
