// The product of split operands. Pieces stream through shared memory, and each warp sums a 64×64 part of C.
#include "kernels/hopper.cuh"
#include "products/split_scale.cuh"

namespace cayley::detail::cuda::split {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * 32;
constexpr int stages = 4;
/// A stage is refilled two steps after its use, so that the thread that does it seldom waits for another warp.
constexpr int steps_ahead = stages - 2;
/// The blocks that run at once cover a near square part of C, which keeps their pieces in the cache.
constexpr int band_blocks = 8;

/// Sixteen lines of a piece: the high and the low halves, of two steps, for each lane.
struct Strip {
  uint4 at[2][2][32];
};
constexpr int piece_strips = piece_bytes / sizeof(Strip);

struct Shared {
  Strip strips[stages][3 * piece_strips];  ///< Two pieces of A, and one of B.
  hopper::Mailbox filled[stages];
  hopper::Mailbox emptied[stages];
};

struct Fragment {
  uint4 high[2], low[2];

  __device__ __forceinline__ void load(const Strip& strip) {
#pragma unroll
    for (int step = 0; step < 2; ++step) {
      high[step] = strip.at[0][step][threadIdx.x % 32];
      low[step] = strip.at[1][step][threadIdx.x % 32];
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

struct Destination {
  float* data;
  Index leading_dimension;
  float alpha, beta;
  bool lower_only;
};

__device__ __forceinline__ void store(const Sums (&sums)[8], const Operand& a, const Operand& b, const Destination& c,
                                      int first_row, int first_col) {
  const auto unscale = [](const Operand& operand, int line) {
    return power_of_two(-shift_of(operand.surveys[min(line, operand.lines - 1)]));
  };
  const int row = first_row + threadIdx.x % 32 / 4;
  float row_scales[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) row_scales[i] = unscale(a, row + 8 * i);
#pragma unroll
  for (int j = 0; j < 16; ++j) {
    const int col = first_col + j / 2 * 8 + threadIdx.x % 4 * 2 + j % 2;
    const float col_scale = unscale(b, col);
    float* column = c.data + row + col * c.leading_dimension;
    const int room = col < b.lines ? a.lines - row : 0;
    float before[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) before[i] = c.beta != 0 && 8 * i < room ? column[8 * i] : 0;
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const float product = sums[j / 2][i / 2][i % 2 * 2 + j % 2] * row_scales[i] * col_scale;
      if (8 * i < room) column[8 * i] = fma(c.alpha, product, c.beta * before[i]);
    }
  }
}

__global__ void __launch_bounds__(threads, 1)
    multiply_kernel(Operand a, Operand b, Destination c, const Verdict* verdict) {
  extern __shared__ __align__(128) char bytes[];
  Shared& shared = *reinterpret_cast<Shared*>(bytes);
  const int row_blocks = (a.lines + block_rows - 1) / block_rows;
  const int band_size = band_blocks * (gridDim.x / row_blocks);
  const int band_first = blockIdx.x / band_size * band_blocks;
  const int band_height = min(band_blocks, row_blocks - band_first);
  const int row_block = band_first + blockIdx.x % band_size % band_height;
  const int col_block = blockIdx.x % band_size / band_height;
  if (!verdict->is_safe || (c.lower_only && col_block * block_cols >= (row_block + 1) * block_rows)) return;

  const int steps = a.pieces_deep();
  const auto fetch = [&](int step) {
    if (step >= steps) return;
    if (step >= stages) shared.emptied[step % stages].wait(step / stages - 1);
    hopper::Mailbox& filled = shared.filled[step % stages];
    filled.expect(3 * piece_bytes);
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const Index piece = Index{i < 2 ? 2 * row_block + i : col_block} * steps + step;
      filled.fetch(&shared.strips[step % stages][i * piece_strips],
                   (i < 2 ? a : b).pieces + piece * (piece_bytes / sizeof(uint4)), piece_bytes);
    }
  };
  if (threadIdx.x == 0) {
    for (int stage = 0; stage < stages; ++stage) {
      shared.filled[stage].open();
      shared.emptied[stage].open(warps);
    }
    hopper::publish_to_copies();
    for (int step = 0; step < steps_ahead; ++step) fetch(step);
  }
  __syncthreads();

  const int warp_row = threadIdx.x / 32 % 4;
  const int warp_col = threadIdx.x / 32 / 4;
  Sums sums[8] = {};
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    if (threadIdx.x == 0) fetch(step + steps_ahead);
    __syncwarp();
    shared.filled[step % stages].wait(step / stages);
    const Strip* strips = shared.strips[step % stages];
    Fragment left[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) left[i].load(strips[4 * warp_row + i]);
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      Fragment right;
      right.load(strips[2 * piece_strips + 4 * warp_col + j]);
      add_products(sums[2 * j], left, right, false);
      add_products(sums[2 * j + 1], left, right, true);
    }
    __syncwarp();
    if (threadIdx.x % 32 == 0) shared.emptied[step % stages].arrive();
  }
  store(sums, a, b, c, row_block * block_rows + 64 * warp_row, col_block * block_cols + 64 * warp_col);
}

}  // namespace

void multiply_pieces(cudaStream_t stream, const Operand& a, const Operand& b, const Gemm& call,
                     const Verdict* verdict) {
  const Destination c{static_cast<float*>(call.c.data), call.c.leading_dimension, call.alpha.as<float>(),
                      call.beta.as<float>(), call.symmetry != Symmetry::none};
  const auto blocks = narrow<unsigned>(divide_up(a.lines, block_rows) * divide_up(b.lines, block_cols));
  const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), sizeof(Shared), stream, nullptr, 0};
  check(cudaLaunchKernelEx(&config, multiply_kernel, a, b, c, verdict), "cudaLaunchKernel");
}

bool set_up_kernels() {
  if (!hopper::is_compiled_for_hopper(multiply_kernel)) return false;
  check(cudaFuncSetAttribute(multiply_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)),
        "cudaFuncSetAttribute");
  return true;
}

}  // namespace cayley::detail::cuda::split
