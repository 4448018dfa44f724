// Loops that give the entries of a line to a reducer.
#pragma once

#include "backend/element/reducers.hpp"
#include "cpu/vectorised.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace cayley::detail::cpu {

template <Reduction R, class T>
struct Fold {
  using Reducer = element::Reducer<R, T>;
  using State = typename Reducer::State;

  /// Each entry goes to a state of its own. They all have the same rank.
  static void across(State* states, const T* values, Index count, Index rank) {
    for (Index i = 0; i < count; ++i) store(states[i], Reducer::add(load(states[i]), load(values[i]), rank));
  }

  /// All entries go to one state, through several independent chains, which is both faster and more accurate than one.
  static State along(State state, const T* values, Index count, Index /*rank*/, Index /*rank_stride*/) {
    if constexpr (element::RealNumber<State>) {
      constexpr Index width = 128 / sizeof(State);
      std::array<State, width> chains;
      for (State& chain : chains) chain = Reducer::start();
      return Reducer::merge(state, by_halves<width>(chains.data(), values, count));
    } else {
      constexpr Index width = 8;
      State total = Reducer::start();
      if (count >= width) {
        std::array<State, width> chains;
        chains.fill(total);
        for (; count >= width; count -= width, values += width) across(chains.data(), values, width, 0);
        for (const State& chain : chains) total = Reducer::merge(total, chain);
      }
      for (Index i = 0; i < count; ++i) total = Reducer::add(total, values[i], 0);
      return Reducer::merge(state, total);
    }
  }

 private:
  /// What is too little for a round of these chains goes to half as many. The pragmas keep the loops whole until they
  /// have been vectorised.
  template <Index Width>
  static State by_halves(State* chains, const T* values, Index count) {
    for (; count >= Width; count -= Width, values += Width) {
#pragma GCC unroll 4
      for (Index c = 0; c < Width; ++c) chains[c] = Reducer::add(chains[c], load(values[c]), 0);
    }
    if constexpr (Width == 1) {
      return chains[0];
    } else {
#pragma GCC unroll 2
      for (Index c = 0; c < Width / 2; ++c) chains[c] = Reducer::merge(chains[c], chains[c + Width / 2]);
      return by_halves<Width / 2>(chains, values, count);
    }
  }
};

template <Reduction R, class T>
  requires(R == Reduction::argmin || R == Reduction::argmax)
struct Fold<R, T> {
  using Reducer = element::Reducer<R, T>;
  using State = typename Reducer::State;

  static void across(State* states, const T* values, Index count, Index rank) {
    // Among the first entries a new extreme is too likely for a branch. Ties and NaN are rare.
    const bool is_early = rank < 32;
    for (Index i = 0; i < count; ++i) {
      State& best = states[i];
      const T key = key_of(values[i]);
      if (is_early && key != best.key && !std::isunordered(key, best.key)) {
        // GCC would turn a comparison into a branch, but not the sign of a difference.
        best.position += (rank - best.position) & std::bit_cast<Index>(double{best.key - key}) >> 63;
        best.key = std::max(best.key, key);
      } else if (!(key < best.key)) [[unlikely]] {
        best = Reducer::add(best, values[i], rank);
      }
    }
  }

  /// Finds the extreme, and then its place if that matters. Both loops vectorise.
  static State along(State state, const T* values, Index count, Index rank, Index rank_stride) {
    using Extreme = Fold<R == Reduction::argmin ? Reduction::min : Reduction::max, T>;
    const T extreme = Extreme::along(Extreme::Reducer::start(), values, count, 0, 0);
    if (key_of(extreme) < state.key) return state;
    const int end = static_cast<int>(count);
    int first = end;
    for (int i = 0; i < end; ++i) {
      const int place = values[i] == extreme || element::is_nan(values[i]) ? i : end;
      first = place < first ? place : first;
    }
    return Reducer::add(state, values[first], rank + first * rank_stride);
  }

 private:
  static T key_of(T x) { return R == Reduction::argmin ? -x : x; }
};

}  // namespace cayley::detail::cpu
