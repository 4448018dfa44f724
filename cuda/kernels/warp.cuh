// What the kernels of every GPU share: a warp's lanes, the ways into memory, and the hardware's reciprocal.
#pragma once

namespace cayley::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = ~0U;

/// Any value, passed through `shuffle` a word at a time.
template <class V, class Shuffle>
__device__ __forceinline__ V by_words(V value, Shuffle shuffle) {
  unsigned words[(sizeof(V) + 3) / 4] = {};
  memcpy(words, &value, sizeof(V));
#pragma unroll
  for (unsigned& word : words) word = shuffle(word);
  memcpy(&value, words, sizeof(V));
  return value;
}

/// The value that lane `source` has, in each group of that many lanes.
template <int Lanes = warp_size, class V>
__device__ __forceinline__ V from_lane(V value, int source) {
  return Lanes == 1 ? value
                    : by_words(value, [&](unsigned word) { return __shfl_sync(all_lanes, word, source, Lanes); });
}

/// The value of the lane whose number differs from this one's in the bits of `distance`.
template <class V>
__device__ __forceinline__ V from_partner(V value, int distance, unsigned lanes = all_lanes) {
  return by_words(value, [&](unsigned word) { return __shfl_xor_sync(lanes, word, distance); });
}

struct Plus {
  template <class V>
  __device__ __forceinline__ V operator()(V a, V b) const {
    return a + b;
  }
};

/// Gives each of `count` neighbours in a warp, a power of two, the merge of them all.
template <class V, class Merge>
__device__ __forceinline__ V merge_neighbours(V value, int count, Merge merge) {
#pragma unroll
  for (int distance = count / 2; distance > 0; distance /= 2) value = merge(value, from_partner(value, distance));
  return value;
}

/// Advances a pointer to global memory. Left to itself, the compiler works out each address of an unrolled loop anew.
template <class T>
__device__ __forceinline__ void step_on(T*& entry, long entries) {
  entry += entries;
  asm("" : "+l"(entry));
  __builtin_assume(__isGlobal(entry));
}

/// The block's dynamic shared memory.
template <class T>
__device__ __forceinline__ T* dynamic_shared() {
  extern __shared__ __align__(16) char bytes[];
  return reinterpret_cast<T*>(bytes);
}

}  // namespace cayley::detail::cuda
