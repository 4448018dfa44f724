#include "kernels/plan.hpp"

#include "backend/types.hpp"

#include <algorithm>

namespace cayley::detail::cuda {
namespace {

using Threads = std::array<Index, dimensions>;

constexpr Index warp = 32;
constexpr Index most_threads = kernels::most_threads;
constexpr Index most_threads_along_z = 64;
constexpr Index largest_state = 24;

/// Dimension 0 if it is long enough to fill a warp's items, and otherwise the longest. A reduction's must be reduced.
int choose_item_dimension(const Program& program, int items) {
  const auto length = [&](int d) { return !program.reduction || program.reduces(d) ? program.extent[d] : 0; };
  if (length(0) >= warp * items / 2) return 0;
  return std::ranges::max({0, 1, 2}, {}, length);
}

/// The threads along dimension 0, if the other dimensions can fill the block.
Index choose_width(const Program& program, int item_dimension, int items) {
  const Index extent = program.extent[0];
  // A crosswise input that is too thin for tiles is still read only once if a block spans its thin side.
  const bool has_crosswise = std::ranges::any_of(program.inputs, &Input::crosswise);
  Index most = has_crosswise ? most_threads / std::min<Index>(program.extent[1], 16) : most_threads;
  if (item_dimension != 0) {
    // Narrow tiles leave several lanes to share the last merge of a long reduction.
    constexpr Index narrow_width = 64;
    if (program.reduction && program.reduced_count() > Index{4} * items) most = std::min(most, narrow_width);
    return divide_up(extent, divide_up(extent, most));
  }
  const Index needed = divide_up(extent, items);
  if (needed <= warp) return std::min(needed, most);
  // A thread that folds several tiles spends less of its time in merging.
  constexpr Index rounds = 4;
  const Index wanted = divide_up(needed, divide_up(needed, most));
  const Index width = program.reduction ? std::min(wanted, divide_up(needed, rounds)) : wanted;
  return std::min(most, divide_up(width, warp) * warp);
}

Threads choose_threads(const Program& program, int item_dimension, int items) {
  const auto needed = [&](int d) { return divide_up(program.extent[d], d == item_dimension ? items : 1); };
  Threads threads{choose_width(program, item_dimension, items), 1, 1};
  threads[1] = std::min(needed(1), most_threads / threads[0]);
  threads[2] = std::min({needed(2), most_threads / (threads[0] * threads[1]), most_threads_along_z});
  // What the other dimensions cannot use goes back to dimension 0.
  const Index room = most_threads / (threads[1] * threads[2]);
  if (room >= 2 * threads[0]) threads[0] = std::min(needed(0), room >= warp ? room / warp * warp : room);
  return threads;
}

}  // namespace

Plan plan(const Program& program, int items, int multiprocessors) {
  const bool is_tiled = program.is_tiled();
  const int item_dimension = is_tiled ? 1 : choose_item_dimension(program, items);
  const Index width = kernels::tile_width(items);
  const Threads threads =
      is_tiled ? Threads{width, most_threads / width, 1} : choose_threads(program, item_dimension, items);

  Plan plan{};
  plan.tiling.item_dimension = item_dimension;
  Index kept_tiles = 1;
  Index reduced_tiles = 1;
  Index results_in_tile = 1;
  for (int d = 0; d < dimensions; ++d) {
    const Index span = threads[d] * (d == item_dimension ? items : 1);
    const int tiles = narrow(divide_up(program.extent[d], span));
    const bool reduced = program.reduces(d);
    plan.threads[d] = static_cast<unsigned>(threads[d]);
    plan.tiling.extent[d] = program.extent[d];
    plan.tiling.span[d] = static_cast<int>(span);
    plan.tiling.kept_tiles[d] = reduced ? 1 : tiles;
    plan.tiling.reduced_tiles[d] = reduced ? tiles : 1;
    plan.folding.reduced[d] = reduced;
    (reduced ? reduced_tiles : kept_tiles) *= tiles;
    results_in_tile *= reduced ? 1 : threads[d];
  }

  // With few results, several blocks share each, until there are enough blocks to keep the GPU evenly busy.
  constexpr Index waves = 32;
  const Index enough_blocks =
      std::min({multiprocessors * waves, most_tickets, most_partial_bytes / (results_in_tile * largest_state)});
  const Index parts = std::clamp<Index>(enough_blocks / kept_tiles, 1, narrow(reduced_tiles));
  // Every part but the last takes as many tiles.
  plan.folding.parts = static_cast<unsigned>(divide_up(reduced_tiles, divide_up(reduced_tiles, parts)));
  plan.folding.rank = program.rank;
  plan.folding.count = program.reduced_count();
  plan.blocks = narrow(kept_tiles * plan.folding.parts);
  return plan;
}

}  // namespace cayley::detail::cuda
