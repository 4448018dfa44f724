// How an element program's space is shared out. A block takes a tile, and each of its threads takes a few items of
// that tile, evenly spaced along one dimension. All their loads are issued before any is used.
#pragma once

#include "backend/element/operands.hpp"
#include "kernels/divisor.hpp"

namespace cayley::kernels {

using element::Affine;
using element::dimensions;
using element::Index;

inline constexpr int most_threads = 256;

/// Numbers the tiles of a box, with dimension 0 running fastest.
struct TileCounts {
  Divisor first, second;
  unsigned all;
};

struct Tiling {
  int span[dimensions];  ///< A tile's extents.
  unsigned last_tile[dimensions];
  int last_span[dimensions];
  int item_dimension;
  int item_step;
  /// Where the step is a warp's width, a warp's items lie end to end, and the next warp starts this much further on.
  int warp_gap;
  /// So many tiles, from the first on, are whole and lie end to end in every operand. They need almost no arithmetic.
  unsigned plain_tiles;
  /// The tiles along the dimensions that are kept, and along those that are reduced.
  TileCounts kept, reduced;
};

/// How a reduction's threads and blocks come together.
struct Folding {
  /// A block works on `results` results, with `lanes` threads for each. These are the strides of a thread's two
  /// numbers.
  int result_stride[dimensions], lane_stride[dimensions];
  int results, lanes;
  bool has_whole_warps;  ///< Whether all threads of a warp have the same result.
  unsigned parts;        ///< The blocks that share each tile of results.
  Divisor kept_tiles;
  Affine rank;
  Index count;
  /// For each tile of results, there is room for twice its parts.
  void* partial_states;
  unsigned* tickets;
};

/// The threads along dimension 0, where crosswise inputs are read in tiles. It keeps a tile near square, but
/// for that of 32 items, which is to have few seams between the blocks that write one column.
CAYLEY_PORTABLE constexpr int tile_width(int items) {
  return items >= 32 ? 256 : items >= 16 ? 64 : items >= 4 ? 32 : 16;
}

/// Adjacent outputs are gathered in shared memory, this many bytes of each point at a time.
inline constexpr int interleaved_bytes = 128;

}  // namespace cayley::kernels
