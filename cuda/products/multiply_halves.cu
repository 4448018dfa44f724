// The product of split floats. Each warp sums a 64×64 part of C, from three products of halves. Every 32 terms are
// added into an ordinary float, since the tensor cores truncate as they add.
#include "products/pipeline.cuh"
#include "products/scale.cuh"

namespace cayley::detail::cuda::packed {
namespace {

struct Fragment {
  uint4 high[2], low[2];

  __device__ __forceinline__ void load(const Strip& strip) {
#pragma unroll
    for (int step = 0; step < 2; ++step) {
      high[step] = strip.at[step][lane()];
      low[step] = strip.at[2 + step][lane()];
    }
  }
};

/// Four strips of A by eight columns.
using Sums = float[4][4];

/// The small terms go first, so that only two additions truncate at the size of the result.
__device__ __forceinline__ void add_products(Sums& sums, const Fragment (&a)[4], const Fragment& b, bool second_half) {
  Sums fresh = {};
  const auto add = [&](uint4(Fragment::* a_part)[2], const uint4(&b_part)[2]) {
#pragma unroll
    for (int step = 0; step < 2; ++step) {
      const uint4 pair = b_part[step];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        hopper::multiply_add(fresh[i], (a[i].*a_part)[step],
                             second_half ? uint2{pair.z, pair.w} : uint2{pair.x, pair.y});
      }
    }
  };
  add(&Fragment::high, b.low);
  add(&Fragment::low, b.high);
#pragma unroll
  for (int e = 0; e < 16; ++e) fresh[e / 4][e % 4] *= 1 / low_scale;
  add(&Fragment::high, b.high);
#pragma unroll
  for (int e = 0; e < 16; ++e) sums[e / 4][e % 4] += fresh[e / 4][e % 4];
}

__device__ __forceinline__ float unscale(const Operand& operand, int line) {
  return power_of_two(-shift_of(operand.surveys[min(line, operand.lines - 1)]));
}

__global__ void __launch_bounds__(threads, 1) multiply_kernel(const __grid_constant__ Product product) {
  const Pipeline<2> pipeline(product);
  if (!pipeline.is_needed() || !*product.is_split) return;
  const int warp_row = threadIdx.x / warp_size % 4;
  const int warp_col = threadIdx.x / warp_size / 4;

  Sums sums[8] = {};
  pipeline.run([&](const Strip* a, const Strip* b) {
    Fragment left[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) left[i].load(a[4 * warp_row + i]);
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      Fragment right;
      right.load(b[4 * warp_col + j]);
      add_products(sums[2 * j], left, right, false);
      add_products(sums[2 * j + 1], left, right, true);
    }
  });

  const int first_row = pipeline.first_row() + 64 * warp_row;
  const int first_col = pipeline.first_col() + 64 * warp_col;
  float row_scales[8];
  float col_scales[16];
#pragma unroll
  for (int i = 0; i < 8; ++i) row_scales[i] = unscale(product.a, first_row + lane_row(i));
#pragma unroll
  for (int j = 0; j < 16; ++j) col_scales[j] = unscale(product.b, first_col + lane_col(j));
  store<float, 64>(product, first_row, first_col,
                   [&](int i, int j) { return sums[j / 2][i / 2][i % 2 * 2 + j % 2] * row_scales[i] * col_scales[j]; });
}

}  // namespace

void multiply_halves(cudaStream_t stream, const Product& product) {
  Pipeline<2>::launch(stream, multiply_kernel, product);
}

bool set_up_halves() { return Pipeline<2>::set_up(multiply_kernel); }

}  // namespace cayley::detail::cuda::packed
