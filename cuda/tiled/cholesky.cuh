// Cholesky's elimination of a tile in the registers of a square team. The entries are dealt out cyclically along rows
// and columns, so that all threads have work to the end. Only the pivot's column passes through shared memory.
#pragma once

#include "backend/pagewise/tile.hpp"
#include "small/arithmetic.cuh"
#include "tiled/team.cuh"

namespace cayley::detail::cuda {

/// Does what `pagewise::CholeskyInPlace` does. The team has as many groups as lanes.
struct CholeskyInRegisters {
  template <class T>
  static constexpr int registers = sizeof(T) == 4   ? 80
                                   : sizeof(T) == 8 ? 128
                                                    : 255;

  template <class T>
  __device__ static bool eliminate(const TileTeam& team, const pagewise::Tile<T>& a) {
    constexpr int depth = cholesky_rows_of_a_thread;
    const int side = team.lanes();
    // The page lies at the end of the largest that the team holds. Those steps are then skipped that it does not have,
    // and the others need no branch.
    const int margin = depth * side - a.rows;
    const auto row = [&](int r) { return team.lane() + r * side - margin; };
    const auto col = [&](int c) { return team.group() + c * side - margin; };

    // Those of a thread's entries that are above the diagonal, or in a column that is done, may be anything.
    T own[depth][depth];
#pragma unroll
    for (int c = 0; c < depth; ++c) {
#pragma unroll
      for (int r = c; r < depth; ++r) own[r][c] = row(r) >= 0 && col(c) >= 0 ? a(row(r), col(c)) : T(0);
    }

    bool is_positive = true;
#pragma unroll
    for (int first = 0; first < depth; ++first) {
#pragma unroll 1
      for (int k = max(first * side - margin, 0); k < (first + 1) * side - margin; ++k) {
        T* column = a.column(k);
        if (col(first) == k) {
#pragma unroll
          for (int r = first; r < depth; ++r) {
            if (r > first || row(r) >= k) column[row(r)] = own[r][first];
          }
        }
        team.sync();
        const double pivot = element::real_part(column[k]);
        is_positive &= pivot > 0;
        // Unlike the pivot's own reciprocal, this is always in range.
        const auto scale = static_cast<element::Real<T>>(element::reciprocal_root(pivot));
        T factors[depth];
#pragma unroll
        for (int r = first; r < depth; ++r) {
          const T entry = column[r > first ? row(r) : max(row(r), k)] * scale;
          factors[r] = element::conjugate(column[r > first ? col(r) : max(col(r), k)]) * -scale;
#pragma unroll
          for (int c = first; c <= r; ++c) own[r][c] = small::multiply_add(entry, factors[c], own[r][c]);
        }
      }
    }
    team.sync();
    return is_positive;
  }
};

}  // namespace cayley::detail::cuda
