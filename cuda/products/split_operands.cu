// The passes over the operands of a split product: the survey, the verdict on it, and the split itself.
#include "kernels/launch.cuh"
#include "products/split_scale.cuh"

#include <cuda_fp16.h>

namespace cayley::detail::cuda::split {
namespace {

constexpr int threads = 256;
constexpr int lane_entries = piece_depth / 4;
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

__device__ __forceinline__ void load(const Operand& operand, int line, int piece, float (&values)[lane_entries]) {
  const int first = piece * piece_depth + threadIdx.x % 4;
  const float* entry = operand.data + line * operand.line_stride + first * operand.entry_stride;
  const int room = line < operand.lines ? operand.depth - first : 0;
#pragma unroll
  for (int i = 0; i < lane_entries; ++i) values[i] = 4 * i < room ? entry[4 * i * operand.entry_stride] : 0;
}

__global__ void __launch_bounds__(threads) survey_kernel(Operand operand, int parts) {
  const Place place(operand, parts);
  Survey surveys[2] = {};
#pragma unroll 2
  for (int i = 0; i < surveyed_pieces; ++i) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      float values[lane_entries];
      load(operand, place.line(half), place.piece * surveyed_pieces + i, values);
      Survey& survey = surveys[half];
#pragma unroll
      for (const float value : values) {
        const unsigned magnitude = __float_as_uint(value) & 0x7fffffff;
        survey.largest = max(survey.largest, magnitude);
        survey.inverted_smallest = max(survey.inverted_smallest, -magnitude);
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
      survey.inverted_smallest = max(survey.inverted_smallest, theirs(survey.inverted_smallest));
      survey.exponent_sum += theirs(survey.exponent_sum);
      survey.nonzeros += theirs(survey.nonzeros);
    }
    if (threadIdx.x % 4 != 0 || place.line(half) >= operand.lines) continue;
    Survey& total = operand.surveys[place.line(half)];
    atomicMax(&total.largest, survey.largest);
    atomicMax(&total.inverted_smallest, survey.inverted_smallest);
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
      is_narrow &= top - exponent_of(-line.inverted_smallest) <= 31;
      is_even &= 2 * (Index{top} * operand.depth - line.exponent_sum) <= 9 * Index{operand.depth};
    }
    dense_lines += __syncthreads_count(line.nonzeros >= 64);
  }
  return {__syncthreads_and(is_in_range) != 0, __syncthreads_and(is_narrow) != 0, __syncthreads_and(is_even) != 0,
          2 * dense_lines >= operand.lines};
}

__global__ void __launch_bounds__(1024)
    verdict_kernel(Operand a, Operand b, float alpha, float beta, Verdict* verdict) {
  const Findings left = judge_lines(a);
  const Findings right = judge_lines(b);
  const bool keeps_digits = (left.is_narrow && right.is_narrow) || (left.is_even && right.is_even);
  const bool is_safe = left.is_in_range && right.is_in_range && left.is_dense && right.is_dense && keeps_digits;
  if (threadIdx.x == 0) *verdict = {is_safe ? 0 : alpha, is_safe ? 1 : beta, is_safe};
}

__device__ __forceinline__ unsigned bits_of(__half2 pair) { return reinterpret_cast<unsigned&>(pair); }

/// The order of the terms in a sum is free, as long as both operands have the same.
__global__ void __launch_bounds__(threads) split_kernel(Operand operand, const Verdict* verdict) {
  if (!verdict->is_safe) return;
  const Place place(operand, operand.pieces_deep());
  unsigned parts[2][2][lane_entries / 2];  // High and low, of two lines.
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    float values[lane_entries];
    load(operand, place.line(half), place.piece, values);
    const float scale = power_of_two(shift_of(operand.surveys[min(place.line(half), operand.lines - 1)]));
#pragma unroll
    for (int i = 0; i < lane_entries / 2; ++i) {
      const float x = values[2 * i] * scale;
      const float y = values[2 * i + 1] * scale;
      const __half2 high = __floats2half2_rn(x, y);
      parts[0][half][i] = bits_of(high);
      parts[1][half][i] =
          bits_of(__floats2half2_rn((x - __low2float(high)) * low_scale, (y - __high2float(high)) * low_scale));
    }
  }

  uint4* piece =
      operand.pieces + (Index{place.group} * operand.pieces_deep() + place.piece) * (piece_bytes / sizeof(uint4));
  uint4* mine = piece + threadIdx.x / 32 * 128 + threadIdx.x % 32;
#pragma unroll
  for (int part = 0; part < 2; ++part) {
#pragma unroll
    for (int step = 0; step < 2; ++step) {
      const unsigned* upper = parts[part][0] + 2 * step;
      const unsigned* lower = parts[part][1] + 2 * step;
      mine[(2 * part + step) * 32] = operand.is_right ? uint4{upper[0], upper[1], lower[0], lower[1]}
                                                      : uint4{upper[0], lower[0], upper[1], lower[1]};
    }
  }
}

}  // namespace

void examine(cudaStream_t stream, const Operand& a, const Operand& b, const Gemm& call, Verdict* verdict) {
  for (const Operand& operand : {a, b}) {
    const int parts = narrow(divide_up(operand.pieces_deep(), surveyed_pieces));
    launch(stream, survey_kernel, Index{operand.groups()} * parts, threads, operand, parts);
  }
  launch(stream, verdict_kernel, 1, 1024, a, b, call.alpha.as<float>(), call.beta.as<float>(), verdict);
}

void cut_into_pieces(cudaStream_t stream, const Operand& operand, const Verdict* verdict) {
  launch(stream, split_kernel, Index{operand.groups()} * operand.pieces_deep(), threads, operand, verdict);
}

}  // namespace cayley::detail::cuda::split
