// The loop of every reducing kernel. States merge in an order that depends only on the launch, never on timing.
#pragma once

#include "backend/element/reducers.hpp"
#include "kernels/tile.cuh"

namespace cayley::kernels {

using element::Reduction;

/// A thread's place among the results of its block, and among the lanes of its result.
struct Seat {
  int result = 0, lane = 0;

  __device__ __forceinline__ explicit Seat(const Folding& folding) {
#pragma unroll
    for (int d = 0; d < dimensions; ++d) {
      result += folding.result_stride[d] * thread_index(d);
      lane += folding.lane_stride[d] * thread_index(d);
    }
  }
};

/// Lane 0 receives the merge of all lanes.
template <class Reducer, class State>
__device__ __forceinline__ State merge_lanes(State state, const Folding& folding, const Seat& seat) {
  __shared__ State states[most_threads];
  int lane = seat.lane;
  int lanes = folding.lanes;
  if (folding.has_whole_warps) {
#pragma unroll 1
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      state = Reducer::merge(state, detail::cuda::from_partner(state, distance));
    lane = lane % warp_size == 0 ? lane / warp_size : most_threads;
    lanes /= warp_size;
  }
  for (; lanes > 1; lanes = (lanes + 1) >> 1) {
    // The upper half hands its states over. No lane does so twice, so one barrier for each round is enough.
    const int half = (lanes + 1) >> 1;
    if (lane >= half && lane < lanes) states[lane * folding.results + seat.result] = state;
    __syncthreads();
    if (lane + half < lanes) state = Reducer::merge(state, states[(lane + half) * folding.results + seat.result]);
  }
  return state;
}

/// Whether this block is the last of those parts to arrive. No block waits for another.
__device__ __forceinline__ bool arrives_last(unsigned* ticket, unsigned parts) {
  __shared__ bool last;
  __syncthreads();
  if (linear_thread() == 0) {
    __threadfence();
    last = atomicInc(ticket, parts - 1) == parts - 1;
    __threadfence();
  }
  __syncthreads();
  return last;
}

/// Merges the blocks that share a tile of results, in groups whose states the last to arrive reads at once. Tells
/// whether lane 0 has the total.
template <class Reducer, class State>
__device__ __forceinline__ bool merge_parts(State& state, const Folding& folding, unsigned kept_tile, unsigned part) {
  constexpr int reads = sizeof(State) <= 8 ? 12 : 6;
  const Seat seat(folding);
  const unsigned group_size = reads * folding.lanes;
  unsigned slot = 2 * folding.parts * kept_tile;
  for (unsigned parts = folding.parts;;) {
    state = merge_lanes<Reducer>(state, folding, seat);
    if (parts == 1) return seat.lane == 0;
    State* partial = static_cast<State*>(folding.partial_states) + slot * folding.results + seat.result;
    if (seat.lane == 0) partial[part * folding.results] = state;
    const unsigned group = part / group_size;
    const unsigned end = min(parts, (group + 1) * group_size);
    if (!arrives_last(folding.tickets + slot + group, end - group * group_size)) return false;
    State others[reads];
#pragma unroll
    for (int k = 0; k < reads; ++k) {
      const unsigned other = group * group_size + k * folding.lanes + seat.lane;
      others[k] = other < end ? partial[other * folding.results] : Reducer::start();
    }
    state = others[0];
#pragma unroll
    for (int k = 1; k < reads; ++k) state = Reducer::merge(state, others[k]);
    slot += parts;
    part = group;
    parts = (parts + group_size - 1) / group_size;
  }
}

template <class Reducer, class State, class T, int K>
__device__ __forceinline__ State fold_items(State state, Array<T, K> values, const Items& items, const Affine& rank) {
  if (!items.has_all<K>()) {
    if (!items.has(0)) return state;
#pragma unroll
    for (int k = 1; k < K; ++k) values.at[k] = items.has(k) ? values.at[k] : Reducer::neutral();
  }
  if constexpr (requires(T x) { Reducer::beats(x, x); }) {
    // The items are in the order of their ranks, so only the winner's need be worked out.
    T best = values.at[0];
    int item = 0;
#pragma unroll
    for (int k = 1; k < K; ++k) {
      const bool wins = Reducer::beats(values.at[k], best);
      best = wins ? values.at[k] : best;
      item = wins ? k : item;
    }
    return Reducer::add(state, best, rank.at(items.first) + item * items.stride(rank));
  } else {
#pragma unroll
    for (int k = 0; k < K; ++k) state = Reducer::add(state, values.at[k], 0);
    return state;
  }
}

/// `formula(tile)` gives the K values of type T that this thread is to fold into one result.
template <Reduction R, class T, int K, class Formula>
__device__ __forceinline__ void reduce(const Tiling& tiling, const Folding& folding, const Output& output,
                                       Formula formula) {
  using Reducer = element::Reducer<R, T>;
  const unsigned part = blockIdx.x / folding.kept_tiles;
  const unsigned kept_tile = blockIdx.x - part * tiling.kept.all;
  auto state = Reducer::start();
  for (unsigned reduced_tile = part; reduced_tile < tiling.reduced.all; reduced_tile += folding.parts) {
    const Tile<K> tile(tiling, kept_tile, reduced_tile);
    state = fold_items<Reducer>(state, formula(tile), tile.items(), folding.rank);
  }
  if (!merge_parts<Reducer>(state, folding, kept_tile, part)) return;
  const Items items = Tile<K>(tiling, kept_tile, 0).items();
  if (!items.has(0)) return;
  const auto result = Reducer::finish(state, folding.count);
  static_cast<decltype(Reducer::finish(state, 0))*>(output.data)[output.position.at(items.first)] = result;
}

/// The same for many short folds: each of a thread's items is a result of its own.
template <Reduction R, class T, int K, int AtOnce, class Formula>
__device__ __forceinline__ void reduce_each(const Tiling& tiling, const Folding& folding, const Output& output,
                                            Formula formula) {
  using Reducer = element::Reducer<R, T>;
  const Tile<K> first_term(tiling, blockIdx.x, 0);
  typename Reducer::State states[K];
#pragma unroll
  for (auto& state : states) state = Reducer::start();
  for (unsigned first = 0; first < tiling.reduced.all; first += AtOnce) {
    Array<T, K> values[AtOnce];
    Index ranks[AtOnce];
#pragma unroll
    for (int term = 0; term < AtOnce; ++term) {
      if (first + term >= tiling.reduced.all) continue;
      const Tile<K> tile = first_term.at_term(tiling, first + term);
      values[term] = formula(tile);
      ranks[term] = folding.rank.at(tile.items().first);
    }
#pragma unroll
    for (int term = 0; term < AtOnce; ++term) {
      if (first + term >= tiling.reduced.all) continue;
#pragma unroll
      for (int k = 0; k < K; ++k) states[k] = Reducer::add(states[k], values[term].at[k], ranks[term]);
    }
  }
  Array<decltype(Reducer::finish(states[0], 0)), K> results;
#pragma unroll
  for (int k = 0; k < K; ++k) results.at[k] = Reducer::finish(states[k], folding.count);
  first_term.store(output, results);
}

}  // namespace cayley::kernels
