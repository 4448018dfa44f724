// The loop of every element kernel: what one thread loads, computes and stores of its block's tile.
#pragma once

#include "backend/element/functions.hpp"
#include "kernels/overlap.cuh"
#include "kernels/tiling.hpp"
#include "kernels/warp.cuh"

namespace cayley::kernels {

using detail::cuda::dynamic_shared;
using detail::cuda::follow_previous_kernel_sparingly;
using detail::cuda::step_on;
using detail::cuda::warp_size;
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
__device__ __forceinline__ int linear_thread() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

/// Adds the coordinates of tile `index`, of those that `counts` spans.
__device__ __forceinline__ void add_tile(unsigned (&tile)[dimensions], unsigned index, const TileCounts& counts) {
  const unsigned rest = index / counts.first;
  const unsigned last = rest / counts.second;
  tile[0] += index - rest * counts.first.value;
  tile[1] += rest - last * counts.second.value;
  tile[2] += last;
}

/// One thread's items: item k is k·step from `first` along the dimension.
struct Items {
  Index first[dimensions];
  int dimension;
  int step;
  int begin = 0;  ///< An item exists if k·step is in [begin, end).
  int end = 0;
  bool are_plain = false;  ///< See `Tiling::plain_tiles`.

  __device__ __forceinline__ bool has(int k) const {
    return static_cast<unsigned>(k * step - begin) < static_cast<unsigned>(max(end - begin, 0));
  }

  template <int K>
  __device__ __forceinline__ bool has_all() const {
    return begin == 0 && (K - 1) * step < end;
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
  __device__ __forceinline__ Tile(const Tiling& tiling, unsigned kept_tile, unsigned reduced_tile) {
    const unsigned along = threadIdx.x + threadIdx.x / warp_size * tiling.warp_gap;
    if (const unsigned only = kept_tile + reduced_tile; only < tiling.plain_tiles) {
      const Index first = static_cast<unsigned long>(only) * static_cast<unsigned>(tiling.span[0]) + along;
      items_ = {{first, 0, 0}, 0, warp_size, 0, K * warp_size, true};
      return;
    }
    unsigned tile[dimensions] = {};
    add_tile(tile, kept_tile, tiling.kept);
    if (reduced_tile != 0) add_tile(tile, reduced_tile, tiling.reduced);
#pragma unroll
    for (int d = 0; d < dimensions; ++d) {
      origin_[d] = static_cast<unsigned long>(tile[d]) * static_cast<unsigned>(tiling.span[d]);
      span_[d] = tile[d] == tiling.last_tile[d] ? tiling.last_span[d] : tiling.span[d];
    }
    items_ = items_from({along, threadIdx.y, threadIdx.z}, tiling.item_dimension, tiling.item_step);
  }

  /// From reduced tile 0 to another, where each is one entry deep.
  __device__ __forceinline__ Tile at_term(const Tiling& tiling, unsigned term) const {
    unsigned offset[dimensions] = {};
    add_tile(offset, term, tiling.reduced);
    Tile moved = *this;
#pragma unroll
    for (int d = 1; d < dimensions; ++d) moved.items_.first[d] += offset[d];
    return moved;
  }

  __device__ __forceinline__ const Items& items() const { return items_; }

  /// `source` and `boxed` repeat the input's own, so that a caller that knows them pays for nothing else.
  template <class T>
  __device__ __forceinline__ Array<T, K> load(const Input& input, Source source, bool boxed) const {
    return read<T>(input, source, boxed, items_);
  }

  /// Reads memory only for the items whose condition is not 0.
  template <class T, class C>
  __device__ __forceinline__ Array<T, K> load_where(const Input& input, const Array<C, K>& condition) const {
    Array<T, K> values;
    walk(static_cast<const T*>(input.data), input.position, items_, [&](int k, bool exists, const T* entry) {
      values.at[k] = exists && !(condition.at[k] == C(0)) ? *entry : T(0);
    });
    return values;
  }

  /// Reads the tile with neighbouring threads along dimension 1. `turn` then hands each thread its own items.
  template <class T>
  __device__ __forceinline__ Array<T, K> load_crosswise(const Input& input, bool boxed) const {
    const unsigned thread = linear_thread();
    return read<T>(input, Source::memory, boxed,
                   items_from({thread / height, thread % height, 0}, 0, most_threads / height));
  }

  template <class T>
  __device__ __forceinline__ void turn(Array<T, K>& values) const {
    T(*tile)[height + 1] = dynamic_shared<T[height + 1]>();  // The padding spreads a column over the banks.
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
    walk(static_cast<T*>(output.data), output.position, items_, [&](int k, bool exists, T* entry) {
      if (exists) *entry = values.at[k];
    });
  }

  /// Stores outputs that lie side by side from `output` on, so that neighbouring threads write neighbouring entries.
  template <class T, class... More>
  __device__ __forceinline__ void store_adjacent(const Output& output, const Array<T, K>& values,
                                                 const More&... more) const {
    constexpr int count = 1 + sizeof...(More);
    constexpr int pitch = count | 1;
    Index* positions = dynamic_shared<Index>();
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

  /// The items that start at that place in the tile.
  __device__ __forceinline__ Items items_from(const unsigned (&place)[dimensions], int dimension, int step) const {
    Items items{{}, dimension, step};
    bool exists = true;
#pragma unroll
    for (int d = 0; d < dimensions; ++d) {
      const int room = span_[d] - static_cast<int>(place[d]);
      items.first[d] = origin_[d] + place[d];
      exists &= room > 0;
      if (d == dimension) items.end = room;
    }
    if (!exists) items.end = 0;
    return items;
  }

  /// Calls `visit(k, whether it exists, its address)` for each item. Most threads of most programs need no test for
  /// that, and many no arithmetic.
  template <class T, class Visit>
  __device__ __forceinline__ static void walk(T* data, const Affine& position, const Items& items, Visit visit) {
    T* entry = data + position.offset + items.first[0];
    if (!items.are_plain) {
      entry = data + position.at(items.first);
      const Index stride = items.stride(position);
      if (!items.has_all<K>() || stride != warp_size) {
#pragma unroll
        for (int k = 0; k < K; ++k, step_on(entry, stride)) visit(k, items.has(k), entry);
        return;
      }
    }
#pragma unroll
    for (int k = 0; k < K; ++k) visit(k, true, entry + k * warp_size);
  }

  template <class T>
  __device__ __forceinline__ static Array<T, K> read(const Input& input, Source source, bool boxed, Items items) {
    if (boxed) {
      items.stay_below(input.high);
      items.stay_from(input.low);
    }
    Array<T, K> values;
    if (source == Source::memory) {
      walk(static_cast<const T*>(input.data), input.position, items,
           [&](int k, bool exists, const T* entry) { values.at[k] = exists ? *entry : T(0); });
    } else if (source == Source::number) {
      const T value = input.value.as<T>();
#pragma unroll
      for (int k = 0; k < K; ++k) values.at[k] = !boxed || items.has(k) ? value : T(0);
    } else if (source == Source::position) {
      // Conversions are slow, and two serve all items.
      const auto first = element::convert<T>(input.position.at(items.first));
      const auto stride = element::convert<T>(items.stride(input.position));
#pragma unroll
      for (int k = 0; k < K; ++k) values.at[k] = first + element::convert<T>(k) * stride;
    } else {
      const Index position = input.position.at(items.first);
      const Index stride = items.stride(input.position);
#pragma unroll
      for (int k = 0; k < K; ++k) {
        const Index p = position + k * stride;
        const bool is_inside = source == Source::diagonal ? p == 0 : p <= 0;
        values.at[k] = is_inside ? input.value.as<T>() : T(0);
      }
    }
    return values;
  }

  Index origin_[dimensions] = {};
  int span_[dimensions] = {};
  Items items_;
};

}  // namespace cayley::kernels
