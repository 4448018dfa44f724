// The passes over the operands: the survey of floats, the verdict on it, and the packing.
#include "kernels/launch.cuh"
#include "products/scale.cuh"

#include <cuda_fp16.h>

namespace cayley::detail::cuda::packed {
namespace {

constexpr int threads = 256;
template <class T>
constexpr int lane_entries = line_bytes / sizeof(T) / 4;
constexpr int surveyed_pieces = 8;

/// A warp takes 16 lines of a piece, and each lane a quarter of two of those. Neighbouring blocks read neighbouring
/// memory.
struct Place {
  int group, piece;

  __device__ __forceinline__ Place(const Operand& operand, int pieces_deep) {
    const int groups = gridDim.x / pieces_deep;
    const bool along_line = operand.entry_stride == 1;
    group = along_line ? blockIdx.x / pieces_deep : blockIdx.x % groups;
    piece = along_line ? blockIdx.x % pieces_deep : blockIdx.x / groups;
  }

  [[nodiscard]] __device__ __forceinline__ int line(int half) const {
    return group * piece_lines + threadIdx.x / 32 * 16 + half * 8 + threadIdx.x % 32 / 4;
  }
};

template <class T>
__device__ __forceinline__ void load(const Operand& operand, int line, int piece, T (&values)[lane_entries<T>]) {
  const int first = piece * 4 * lane_entries<T> + threadIdx.x % 4;
  const T* entry = static_cast<const T*>(operand.data) + line * operand.line_stride + first * operand.entry_stride;
  const int room = line < operand.lines ? operand.depth - first : 0;
#pragma unroll
  for (int i = 0; i < lane_entries<T>; ++i) values[i] = 4 * i < room ? entry[4 * i * operand.entry_stride] : 0;
}

__global__ void __launch_bounds__(threads) survey_kernel(Operand operand, int parts) {
  const Place place(operand, parts);
  Survey surveys[2] = {};
#pragma unroll 2
  for (int i = 0; i < surveyed_pieces; ++i) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      float values[lane_entries<float>];
      load(operand, place.line(half), place.piece * surveyed_pieces + i, values);
      Survey& survey = surveys[half];
#pragma unroll
      for (const float value : values) {
        const unsigned magnitude = __float_as_uint(value) & 0x7fffffff;
        survey.largest = max(survey.largest, magnitude);
        survey.negated_smallest = max(survey.negated_smallest, -magnitude);
        survey.exponent_sum += exponent_of(magnitude);
        survey.nonzeros += min(magnitude, 1U);
      }
    }
  }
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    Survey& survey = surveys[half];
#pragma unroll
    for (const int other : {1, 2}) {
      const auto theirs = [&](unsigned mine) { return __shfl_xor_sync(~0U, mine, other); };
      survey.largest = max(survey.largest, theirs(survey.largest));
      survey.negated_smallest = max(survey.negated_smallest, theirs(survey.negated_smallest));
      survey.exponent_sum += theirs(survey.exponent_sum);
      survey.nonzeros += theirs(survey.nonzeros);
    }
    if (threadIdx.x % 4 != 0 || place.line(half) >= operand.lines) continue;
    Survey& total = operand.surveys[place.line(half)];
    atomicMax(&total.largest, survey.largest);
    atomicMax(&total.negated_smallest, survey.negated_smallest);
    atomicAdd(&total.exponent_sum, survey.exponent_sum);
    atomicAdd(&total.nonzeros, survey.nonzeros);
  }
}

struct Findings {
  bool is_in_range;
  /// No entry is so far below its line's largest that the two halves lose its digits.
  bool is_narrow;
  /// In every line, five entries in eight are within 2⁻¹³ of the largest. If that holds for both operands, each sum has
  /// so many large terms that the lost digits of tiny ones do not count.
  bool is_even;
  /// Most lines have many terms. With an identity or a permutation Sgemm is exact, and the split is not.
  bool is_dense;
};

__device__ Findings judge_lines(const Operand& operand) {
  bool is_in_range = true;
  bool is_narrow = true;
  bool is_even = true;
  int dense_lines = 0;
  for (int first = 0; first < operand.lines; first += blockDim.x) {
    const bool has_line = first + threadIdx.x < operand.lines;
    const Survey line = has_line ? operand.surveys[first + threadIdx.x] : Survey{};
    const int top = exponent_of(line.largest);
    if (line.largest != 0) {
      is_in_range &= abs(top - exponent_of_one) <= exponent_range;
      is_narrow &= top - exponent_of(-line.negated_smallest) <= 28;
      is_even &= 2 * (Index{top} * operand.depth - line.exponent_sum) <= 9 * Index{operand.depth};
    }
    dense_lines += __syncthreads_count(line.nonzeros >= 64);
  }
  return {__syncthreads_and(is_in_range) != 0, __syncthreads_and(is_narrow) != 0, __syncthreads_and(is_even) != 0,
          2 * dense_lines >= operand.lines};
}

__global__ void __launch_bounds__(1024) verdict_kernel(Operand a, Operand b, bool* is_split) {
  const Findings left = judge_lines(a);
  const Findings right = judge_lines(b);
  const bool keeps_digits = (left.is_narrow && right.is_narrow) || (left.is_even && right.is_even);
  if (threadIdx.x == 0)
    *is_split = left.is_in_range && right.is_in_range && left.is_dense && right.is_dense && keeps_digits;
}

/// Turns eight floats into four pairs of high halves, and then four pairs of low ones.
__device__ __forceinline__ void split(float (&values)[8], float scale) {
  __half2 pairs[8];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float x = values[2 * i] * scale;
    const float y = values[2 * i + 1] * scale;
    pairs[i] = __floats2half2_rn(x, y);
    pairs[4 + i] = __floats2half2_rn((x - __low2float(pairs[i])) * low_scale, (y - __high2float(pairs[i])) * low_scale);
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) values[i] = reinterpret_cast<float&>(pairs[i]);
}

/// Two values from each of a lane's lines are its share of one instruction's operand. The order of the terms in a sum
/// is free, as long as both operands have the same.
template <class T>
__global__ void __launch_bounds__(threads) pack_kernel(Operand operand, const bool* is_split) {
  const Place place(operand, operand.pieces_deep);
  T values[2][lane_entries<T>];
#pragma unroll
  for (int half = 0; half < 2; ++half) load(operand, place.line(half), place.piece, values[half]);
  if constexpr (sizeof(T) == sizeof(float)) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const Survey& line = operand.surveys[min(place.line(half), operand.lines - 1)];
      if (*is_split) split(values[half], power_of_two(shift_of(line)));
    }
  }

  alignas(uint4) T ordered[2 * lane_entries<T>];
#pragma unroll
  for (int i = 0; i < lane_entries<T>; i += 2) {
    ordered[2 * i] = values[0][i];
    ordered[2 * i + 1] = operand.is_right ? values[0][i + 1] : values[1][i];
    ordered[2 * i + 2] = operand.is_right ? values[1][i] : values[0][i + 1];
    ordered[2 * i + 3] = values[1][i + 1];
  }
  auto* piece =
      reinterpret_cast<Strip*>(operand.pieces + (Index{place.group} * operand.pieces_deep + place.piece) * piece_bytes);
#pragma unroll
  for (int i = 0; i < 4; ++i)
    piece[threadIdx.x / 32].at[i][threadIdx.x % 32] = reinterpret_cast<const uint4*>(ordered)[i];
}

}  // namespace

void examine(cudaStream_t stream, const Product& product) {
  for (const Operand& operand : {product.a, product.b}) {
    const int parts = narrow(divide_up(operand.pieces_deep, surveyed_pieces));
    launch(stream, survey_kernel, Index{operand.groups} * parts, threads, operand, parts);
  }
  launch(stream, verdict_kernel, 1, 1024, product.a, product.b, product.is_split);
}

void pack(cudaStream_t stream, Type type, const Operand& operand, const bool* is_split) {
  launch(stream, type == Type::float32 ? pack_kernel<float> : pack_kernel<double>,
         Index{operand.groups} * operand.pieces_deep, threads, operand, is_split);
}

}  // namespace cayley::detail::cuda::packed
