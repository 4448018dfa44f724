// How an element program's space is shared out. A block takes a tile, and each of its threads takes a few items of
// that tile, evenly spaced along one dimension. All their loads are issued before any is used.
#pragma once

#include "backend/element/operands.hpp"

namespace cayley::kernels {

using element::Affine;
using element::dimensions;
using element::Index;

inline constexpr int most_threads = 256;

struct Tiling {
  Index extent[dimensions];
  int span[dimensions];  ///< A tile's extents.
  int item_dimension;
  /// The tiles along each dimension that is kept, and along each that is reduced. The other count is 1.
  unsigned kept_tiles[dimensions];
  unsigned reduced_tiles[dimensions];
};

/// How a reduction's blocks come together. `parts` blocks share each tile of results.
struct Folding {
  bool reduced[dimensions];
  unsigned parts;
  Affine rank;
  Index count;
  void* partial_states;
  unsigned* tickets;
};

/// The threads along dimension 0, where crosswise inputs are read in tiles. It keeps a tile near square.
CAYLEY_PORTABLE constexpr int tile_width(int items) { return items >= 16 ? 64 : items >= 4 ? 32 : 16; }

/// Adjacent outputs are gathered in shared memory, this many bytes of each point at a time.
inline constexpr int interleaved_bytes = 128;

}  // namespace cayley::kernels
