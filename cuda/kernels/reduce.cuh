// The loop of every reducing kernel. States merge in an order that depends only on the launch, never on timing.
#pragma once

#include "backend/element/reducers.hpp"
#include "kernels/tile.cuh"

namespace cayley::kernels {

using element::Reduction;

/// A block's threads work on `results` results, with `lanes` threads for each.
struct Seat {
  int result = 0, results = 1;
  int lane = 0, lanes = 1;

  __device__ __forceinline__ explicit Seat(const Folding& folding) {
#pragma unroll
    for (int d = 0; d < dimensions; ++d) {
      if (folding.reduced[d]) {
        lane += lanes * thread_index(d);
        lanes *= threads_along(d);
      } else {
        result += results * thread_index(d);
        results *= threads_along(d);
      }
    }
  }
};

/// Lane 0 receives the merge of all lanes.
template <class Reducer, class State>
__device__ __forceinline__ State merge_lanes(State state, const Seat& seat) {
  __shared__ State states[most_threads];
  for (int lanes = seat.lanes; lanes > 1; lanes = (lanes + 1) / 2) {
    // The upper half hands its states over. No lane does so twice, so one barrier for each round is enough.
    const int half = (lanes + 1) / 2;
    if (seat.lane >= half && seat.lane < lanes) states[seat.lane * seat.results + seat.result] = state;
    __syncthreads();
    if (seat.lane + half < lanes)
      state = Reducer::merge(state, states[(seat.lane + half) * seat.results + seat.result]);
  }
  return state;
}

/// Whether this block is the last of its tile's parts to arrive. No block waits for another.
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

template <class T>
struct Best {
  T value;
  int item;
};

template <class Reducer, bool HasAll, class T, int K>
__device__ __forceinline__ Best<T> best_item(const Array<T, K>& values, const Items& items) {
  Best<T> best{values.at[0], 0};
#pragma unroll
  for (int k = 1; k < K; ++k) {
    const bool wins = (HasAll || items.has(k)) & Reducer::beats(values.at[k], best.value);
    best = {wins ? values.at[k] : best.value, wins ? k : best.item};
  }
  return best;
}

template <class Reducer, class State, class T, int K>
__device__ __forceinline__ State fold_items(State state, const Array<T, K>& values, const Items& items,
                                            const Affine& rank) {
  if constexpr (requires(T x) { Reducer::beats(x, x); }) {
    // The items are in the order of their ranks, so only the winner's need be worked out.
    const Best<T> best =
        items.has(K - 1) ? best_item<Reducer, true>(values, items) : best_item<Reducer, false>(values, items);
    if (items.has(0)) state = Reducer::add(state, best.value, rank.at(items.first) + best.item * items.stride(rank));
  } else if (items.has(K - 1)) {
#pragma unroll
    for (int k = 0; k < K; ++k) state = Reducer::add(state, values.at[k], 0);
  } else {
#pragma unroll
    for (int k = 0; k < K - 1; ++k) {
      if (items.has(k)) state = Reducer::add(state, values.at[k], 0);
    }
  }
  return state;
}

/// `formula(tile)` gives the K values of type T that this thread is to fold.
template <Reduction R, class T, int K, class Formula>
__device__ __forceinline__ void reduce(const Tiling& tiling, const Folding& folding, const Output& output,
                                       Formula formula) {
  using Reducer = element::Reducer<R, T>;
  using State = typename Reducer::State;
  const unsigned kept_tiles = tiling.kept_tiles[0] * tiling.kept_tiles[1] * tiling.kept_tiles[2];
  const unsigned reduced_tiles = tiling.reduced_tiles[0] * tiling.reduced_tiles[1] * tiling.reduced_tiles[2];
  const unsigned part = blockIdx.x / kept_tiles;
  const unsigned kept_tile = blockIdx.x - part * kept_tiles;

  State state = Reducer::start();
  for (unsigned reduced_tile = part; reduced_tile < reduced_tiles; reduced_tile += folding.parts) {
    const Tile<K> tile(tiling, kept_tile, reduced_tile);
    state = fold_items<Reducer>(state, formula(tile), tile.items(), folding.rank);
  }

  const Seat seat(folding);
  state = merge_lanes<Reducer>(state, seat);
  if (folding.parts > 1) {
    State* partial =
        static_cast<State*>(folding.partial_states) + kept_tile * folding.parts * seat.results + seat.result;
    if (seat.lane == 0) partial[part * seat.results] = state;
    if (!arrives_last(folding.tickets + kept_tile, folding.parts)) return;
    state = Reducer::start();
#pragma unroll 8
    for (unsigned other = seat.lane; other < folding.parts; other += seat.lanes) {
      state = Reducer::merge(state, partial[other * seat.results]);
    }
    state = merge_lanes<Reducer>(state, seat);
  }

  const Items items = Tile<K>(tiling, kept_tile, 0).items();
  if (seat.lane == 0 && items.has(0)) {
    const auto result = Reducer::finish(state, folding.count);
    static_cast<decltype(Reducer::finish(state, 0))*>(output.data)[output.position.at(items.first)] = result;
  }
}

}  // namespace cayley::kernels
