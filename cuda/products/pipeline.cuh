// Streams the pieces for one block of C through shared memory.
#pragma once

#include "kernels/warp_tile.cuh"
#include "products/pieces.hpp"

namespace cayley::detail::cuda::packed {

inline constexpr int warps = 8;
inline constexpr int threads = warps * warp_size;

inline constexpr int piece_strips = piece_bytes / sizeof(Strip);

/// A block of C is `Height` groups of A by one group of B.
template <int Height>
class Pipeline {
 public:
  static void launch(cudaStream_t stream, void (*kernel)(Product), const Product& product) {
    const auto blocks = narrow<unsigned>(divide_up(product.a.lines, block_rows) * product.b.groups);
    const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), sizeof(Shared), stream, nullptr, 0};
    check(cudaLaunchKernelEx(&config, kernel, product), "cudaLaunchKernel");
  }

  static bool set_up(void (*kernel)(Product)) {
    if (!hopper::is_compiled_for_hopper(kernel)) return false;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)),
          "cudaFuncSetAttribute");
    return true;
  }

  __device__ __forceinline__ explicit Pipeline(const Product& product) : product_(product) {
    // The blocks that run at once cover a near square part of C, which keeps their pieces in the cache.
    constexpr int band = 8;
    const int band_blocks = band * product.b.groups;
    const int band_first = blockIdx.x / band_blocks * band;
    const int band_height = min(band, gridDim.x / product.b.groups - band_first);
    row_block_ = band_first + blockIdx.x % band_blocks % band_height;
    col_block_ = blockIdx.x % band_blocks / band_height;
  }

  __device__ __forceinline__ int first_row() const { return row_block_ * block_rows; }
  __device__ __forceinline__ int first_col() const { return col_block_ * piece_lines; }
  __device__ __forceinline__ bool is_needed() const {
    return !product_.c.lower_only || first_col() < first_row() + block_rows;
  }

  /// Calls `add(strips of A, strips of B)` for each step along the lines.
  template <class Add>
  __device__ __forceinline__ void run(Add add) const {
    if (threadIdx.x == 0) {
      for (int stage = 0; stage < stages; ++stage) {
        shared().filled[stage].open();
        shared().emptied[stage].open(warps);
      }
      hopper::publish_to_copies();
      for (int step = 0; step < steps_ahead; ++step) fetch(step);
    }
    __syncthreads();
#pragma unroll 1
    for (unsigned step = 0; step < product_.a.pieces_deep; ++step) {
      if (threadIdx.x == 0) fetch(step + steps_ahead);
      __syncwarp();
      shared().filled[step % stages].wait(step / stages);
      const Strip* strips = shared().strips[step % stages];
      add(strips, strips + Height * piece_strips);
      __syncwarp();
      if (lane() == 0) shared().emptied[step % stages].arrive();
    }
  }

 private:
  static constexpr int block_rows = Height * piece_lines;
  static constexpr int stages = 4;
  /// A stage is refilled two steps after its use, so that the thread that does it seldom waits for another warp.
  static constexpr int steps_ahead = stages - 2;

  struct Shared {
    Strip strips[stages][(Height + 1) * piece_strips];
    hopper::Mailbox filled[stages];
    hopper::Mailbox emptied[stages];
  };

  __device__ __forceinline__ static Shared& shared() {
    extern __shared__ __align__(128) char bytes[];
    return *reinterpret_cast<Shared*>(bytes);
  }

  __device__ __forceinline__ void fetch(unsigned step) const {
    const int steps = product_.a.pieces_deep;
    if (step >= steps) return;
    if (step >= stages) shared().emptied[step % stages].wait(step / stages - 1);
    hopper::Mailbox& filled = shared().filled[step % stages];
    filled.expect((Height + 1) * piece_bytes);
#pragma unroll
    for (int i = 0; i <= Height; ++i) {
      const Index piece = Index{i < Height ? Height * row_block_ + i : col_block_} * steps + step;
      filled.fetch(&shared().strips[step % stages][i * piece_strips],
                   (i < Height ? product_.a : product_.b).pieces + piece * piece_bytes, piece_bytes);
    }
  }

  const Product& product_;
  int row_block_, col_block_;
};

/// Finishes a warp's 64 rows by `Cols` columns of C. `sum(i, j)` is the product in the lane's row i and column j.
template <class T, int Cols, class Sum>
__device__ __forceinline__ void store(const Product& product, int first_row, int first_col, Sum sum) {
  const Destination& c = product.c;
  const int row = first_row + lane_row(0);
  constexpr int together = 4;  // Columns whose old values are read at once.
#pragma unroll
  for (int first = 0; first < Cols / 4; first += together) {
    T before[together][8];
    const auto each = [&](auto visit) {
#pragma unroll
      for (int j = first; j < first + together; ++j) {
        const int col = first_col + lane_col(j);
        T* column = static_cast<T*>(c.data) + row + col * c.leading_dimension;
        const int room = col < product.b.lines ? product.a.lines - row : 0;
#pragma unroll
        for (int i = 0; i < 8; ++i) visit(i, j, 8 * i < room, column[8 * i], before[j - first][i]);
      }
    };
    each([&](int, int, bool exists, const T& entry, T& old) { old = exists && c.beta != 0 ? entry : T(0); });
    each([&](int i, int j, bool exists, T& entry, T old) {
      using Real = decltype(sum(i, j));
      const T value = fma(static_cast<Real>(c.alpha), sum(i, j), static_cast<Real>(c.beta) * old);
      if (exists) entry = value;
    });
  }
}

}  // namespace cayley::detail::cuda::packed
