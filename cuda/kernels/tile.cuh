// The loop of every element kernel: what one thread loads, computes and stores of its block's tile.
#pragma once

#include "backend/element/functions.hpp"
#include "kernels/tiling.hpp"

namespace cayley::kernels {

using element::Complex;
using element::Function;
using element::Input;
using element::Output;
using element::Source;

template <class T, int N>
struct Array {
  T at[N];
};

/// The function of each item.
template <Function F, class Result, int K, class... T>
__device__ __forceinline__ Array<Result, K> each(const Array<T, K>&... x) {
  Array<Result, K> result;
#pragma unroll
  for (int k = 0; k < K; ++k) result.at[k] = element::evaluate_as<F, Result>(x.at[k]...);
  return result;
}

__device__ __forceinline__ int thread_index(int d) { return d == 0 ? threadIdx.x : d == 1 ? threadIdx.y : threadIdx.z; }
__device__ __forceinline__ int threads_along(int d) { return d == 0 ? blockDim.x : d == 1 ? blockDim.y : blockDim.z; }
__device__ __forceinline__ int linear_thread() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

template <class T>
__device__ __forceinline__ T* shared_memory() {
  extern __shared__ __align__(16) char bytes[];
  return reinterpret_cast<T*>(bytes);
}

/// Adds the coordinates of tile `index`, of those that `counts` spans.
__device__ __forceinline__ void add_tile(unsigned (&tile)[dimensions], unsigned index,
                                         const unsigned (&counts)[dimensions]) {
  if (counts[1] == 1 && counts[2] == 1) {
    tile[0] += index;
    return;
  }
  const unsigned rest = index / counts[0];
  const unsigned last = counts[2] == 1 ? 0 : rest / counts[1];
  tile[0] += index - rest * counts[0];
  tile[1] += rest - last * counts[1];
  tile[2] += last;
}

/// One thread's items: item k is k·step from `first` along the dimension.
struct Items {
  Index first[dimensions];
  int dimension;
  int step;
  int begin = 0;  ///< An item exists if k·step is in [begin, end).
  int end = 1 << 20;

  __device__ __forceinline__ bool has(int k) const {
    return static_cast<unsigned>(k * step - begin) < static_cast<unsigned>(max(end - begin, 0));
  }

  __device__ __forceinline__ Index stride(const Affine& position) const { return position.stride[dimension] * step; }

  __device__ __forceinline__ void stay_below(const Index (&high)[dimensions]) {
#pragma unroll
    for (int d = 0; d < dimensions; ++d) {
      const Index room = high[d] - first[d];
      if (room <= 0) end = 0;
      if (d == dimension && room > 0 && room < end) end = static_cast<int>(room);
    }
  }

  __device__ __forceinline__ void stay_from(const Index (&low)[dimensions]) {
#pragma unroll
    for (int d = 0; d < dimensions; ++d) {
      const Index missing = low[d] - first[d];
      if (missing > 0) {
        if (d == dimension && missing < end) {
          begin = static_cast<int>(missing);
        } else {
          end = 0;
        }
      }
    }
  }
};

template <int K>
class Tile {
 public:
  __device__ __forceinline__ Tile(const Tiling& tiling, unsigned kept_tile, unsigned reduced_tile) : tiling_(tiling) {
    unsigned tile[dimensions] = {};
    add_tile(tile, kept_tile, tiling.kept_tiles);
    if (reduced_tile != 0) add_tile(tile, reduced_tile, tiling.reduced_tiles);
#pragma unroll
    for (int d = 0; d < dimensions; ++d) items_.first[d] = Index{tile[d]} * tiling.span[d] + thread_index(d);
    items_.dimension = tiling.item_dimension;
    items_.step = threads_along(tiling.item_dimension);
    items_.stay_below(tiling.extent);
  }

  __device__ __forceinline__ const Items& items() const { return items_; }

  /// `source` and `boxed` repeat the input's own, so that a caller that knows them pays for nothing else.
  template <class T>
  __device__ __forceinline__ Array<T, K> load(const Input& input, Source source, bool boxed) const {
    return read<T>(input, source, boxed, items_);
  }

  /// Reads the tile with neighbouring threads along dimension 1. `turn` then hands each thread its own items.
  template <class T>
  __device__ __forceinline__ Array<T, K> load_crosswise(const Input& input, bool boxed) const {
    const int thread = linear_thread();
    Items across{{items_.first[0] - threadIdx.x + thread / height, items_.first[1] - threadIdx.y + thread % height,
                  items_.first[2]},
                 0,
                 most_threads / height};
    across.stay_below(tiling_.extent);
    return read<T>(input, Source::memory, boxed, across);
  }

  template <class T>
  __device__ __forceinline__ void turn(Array<T, K>& values) const {
    T(*tile)[height + 1] = shared_memory<T[height + 1]>();  // The padding spreads a column over the banks.
    const int thread = linear_thread();
    __syncthreads();
#pragma unroll
    for (int k = 0; k < K; ++k) tile[thread / height + k * (most_threads / height)][thread % height] = values.at[k];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < K; ++k) values.at[k] = tile[threadIdx.x][threadIdx.y + k * (most_threads / width)];
  }

  template <class T>
  __device__ __forceinline__ void store(const Output& output, const Array<T, K>& values) const {
    T* entry = static_cast<T*>(output.data) + output.position.at(items_.first);
    const Index stride = items_.stride(output.position);
#pragma unroll
    for (int k = 0; k < K; ++k) {
      if (items_.has(k)) entry[k * stride] = values.at[k];
    }
  }

  /// Stores outputs that lie side by side from `output` on, so that neighbouring threads write neighbouring entries.
  template <class T, class... More>
  __device__ __forceinline__ void store_adjacent(const Output& output, const Array<T, K>& values,
                                                 const More&... more) const {
    constexpr int count = 1 + sizeof...(More);
    constexpr int pitch = count | 1;
    Index* positions = shared_memory<Index>();
    T* entries = reinterpret_cast<T*>(positions + most_threads);
    const int thread = linear_thread();
    const int threads = blockDim.x * blockDim.y * blockDim.z;
#pragma unroll
    for (int k = 0; k < K; ++k) {
      __syncthreads();
      positions[thread] = items_.has(k) ? output.position.at(items_.first) + k * items_.stride(output.position) : -1;
      T* mine = entries + thread * pitch;
      *mine = values.at[k];
      ((*++mine = more.at[k]), ...);
      __syncthreads();
#pragma unroll 1
      for (int i = thread; i < count * threads; i += threads) {
        const Index position = positions[i / count];
        if (position >= 0) static_cast<T*>(output.data)[position + i % count] = entries[i / count * pitch + i % count];
      }
    }
  }

 private:
  static constexpr int width = tile_width(K);
  static constexpr int height = K * most_threads / width;

  template <class T>
  __device__ __forceinline__ static Array<T, K> read(const Input& input, Source source, bool boxed, Items items) {
    if (boxed) {
      items.stay_below(input.high);
      items.stay_from(input.low);
    }
    const Index position = input.position.at(items.first);
    const Index stride = items.stride(input.position);
    Array<T, K> values;
    if (source == Source::memory) {
      const T* entry = static_cast<const T*>(input.data) + position;
#pragma unroll
      for (int k = 0; k < K; ++k) values.at[k] = items.has(k) ? entry[k * stride] : T(0);
    } else if (source == Source::number) {
      const T value = input.value.as<T>();
#pragma unroll
      for (int k = 0; k < K; ++k) values.at[k] = !boxed || items.has(k) ? value : T(0);
    } else {
#pragma unroll
      for (int k = 0; k < K; ++k) values.at[k] = input.read<T>(source, position + k * stride);
    }
    return values;
  }

  const Tiling& tiling_;
  Items items_;
};

}  // namespace cayley::kernels
