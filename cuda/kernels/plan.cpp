#include "kernels/plan.hpp"

#include "backend/types.hpp"
#include "routing.hpp"
#include "runtime/status.hpp"

#include <algorithm>
#include <optional>

namespace cayley::detail::cuda {
namespace {

using Threads = std::array<Index, dimensions>;

constexpr Index warp = 32;
constexpr Index most_threads = kernels::most_threads;
constexpr Index most_threads_along_z = 64;
constexpr Index largest_state = 24;

/// What a block's threads share out. That leaves out short folds, which each thread makes on its own.
struct Space {
  Space(const Program& program, int items)
      : extent(program.extent),
        column_lanes(lanes_for_each_column(program, items)),
        row_lanes(lanes_for_each_row(program, items)),
        is_folded(program.reduction && !has_short_folds(program)),
        has_crosswise(std::ranges::any_of(program.inputs, &Input::crosswise)) {
    for (int d = 0; d < dimensions; ++d) {
      if (program.reduces(d) && !is_folded) extent[d] = 1;
    }
  }

  Threads extent;
  std::optional<Index> column_lanes, row_lanes;  ///< If one is set, no fold is split between blocks.
  bool is_folded, has_crosswise;
};

/// Dimension 0 or the longest. A fold's must be reduced.
int choose_item_dimension(const Program& program, const Space& space, int items) {
  const auto length = [&](int d) { return !space.is_folded || program.reduces(d) ? space.extent[d] : 0; };
  if (keeps_items_in_columns(program, length(0), items)) return 0;
  return std::ranges::max({0, 1, 2}, {}, length);
}

/// The threads along dimension 0, if the other dimensions can fill the block.
Index choose_width(const Program& program, const Space& space, int item_dimension, int items) {
  const Index extent = space.extent[0];
  // A crosswise input that is too thin for tiles is still read only once if a block spans its thin side.
  Index most = space.has_crosswise ? most_threads / std::min<Index>(space.extent[1], 16) : most_threads;
  if (item_dimension != 0) {
    // Narrow tiles leave several lanes to share the last merge of a long reduction.
    constexpr Index narrow_width = 64;
    if (space.row_lanes) {
      most = std::min(most, most_threads / *space.row_lanes);
    } else if (space.is_folded && program.reduced_count() > Index{4} * items) {
      most = std::min(most, narrow_width);
    }
    return divide_up(extent, divide_up(extent, most));
  }
  if (space.column_lanes) return *space.column_lanes;
  const Index needed = divide_up(extent, items);
  if (needed <= warp) return std::min(needed, most);
  return std::min(most, divide_up(divide_up(needed, divide_up(needed, most)), warp) * warp);
}

Threads choose_threads(const Program& program, const Space& space, int item_dimension, int items) {
  const auto needed = [&](int d) { return divide_up(space.extent[d], d == item_dimension ? items : 1); };
  Threads threads{choose_width(program, space, item_dimension, items), 1, 1};
  threads[1] = std::min(space.row_lanes.value_or(needed(1)), most_threads / threads[0]);
  threads[2] = std::min({needed(2), most_threads / (threads[0] * threads[1]), most_threads_along_z});
  // What the other dimensions cannot use goes back to dimension 0.
  const Index room = most_threads / (threads[1] * threads[2]);
  if (room >= 2 * threads[0]) threads[0] = std::min(needed(0), room >= warp ? room / warp * warp : room);
  return threads;
}

kernels::TileCounts counts_of(const Threads& tiles) {
  return {kernels::Divisor(tiles[0]), kernels::Divisor(tiles[1]),
          static_cast<unsigned>(narrow(tiles[0] * tiles[1] * tiles[2]))};
}

/// Whether the space has one dimension, along which all that the tiles read and write is contiguous.
bool is_plain(const Program& program) {
  const auto reads_plainly = [](const Input& input) {
    return !input.boxed && (input.source != Source::memory || input.position.stride[0] == 1);
  };
  const auto writes_plainly = [&](const Output& output) {
    return program.reduces(0) || output.position.stride[0] == 1;
  };
  return program.extent[1] * program.extent[2] == 1 && std::ranges::all_of(program.inputs, reads_plainly) &&
         std::ranges::all_of(program.outputs, writes_plainly);
}

kernels::Tiling tiling_for(const Program& program, const Threads& threads, int item_dimension, int items) {
  kernels::Tiling tiling{};
  const bool goes_by_warps = item_dimension == 0 && threads[0] % warp == 0;
  tiling.item_dimension = item_dimension;
  tiling.item_step = narrow(goes_by_warps ? warp : threads[item_dimension]);
  tiling.warp_gap = goes_by_warps ? narrow(warp * (items - 1)) : 0;
  Threads kept{1, 1, 1};
  Threads reduced{1, 1, 1};
  for (int d = 0; d < dimensions; ++d) {
    const Index span = threads[d] * (d == item_dimension ? items : 1);
    const int tiles = narrow(divide_up(program.extent[d], span));
    tiling.span[d] = narrow(span);
    tiling.last_tile[d] = tiles - 1;
    tiling.last_span[d] = narrow(program.extent[d] - (tiles - 1) * span);
    (program.reduces(d) ? reduced : kept)[d] = tiles;
  }
  if (goes_by_warps && is_plain(program)) tiling.plain_tiles = narrow<unsigned>(program.extent[0] / tiling.span[0]);
  tiling.kept = counts_of(kept);
  tiling.reduced = counts_of(reduced);
  return tiling;
}

/// With few results, several blocks share each. A merge of blocks takes as long as a few tiles do, so there are only
/// as many as can run at once, unless they have several tiles each: then further waves even out their pace.
Index choose_parts(const kernels::Tiling& tiling, const kernels::Folding& folding, const ElementKernel& kernel,
                   int multiprocessors) {
  const Index kept = tiling.kept.all;
  const Index reduced = tiling.reduced.all;
  if (reduced == 1) return 1;
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel.function, folding.results * folding.lanes,
                                                      kernel.shared_bytes),
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  const Index wave = Index{resident} * multiprocessors;
  if (reduced <= 8 && 2 * kept >= wave) return 1;  // The merge would cost more than the idle half does.
  constexpr Index tiles_of_a_block = 2;
  constexpr Index most_waves = 8;
  const Index waves = std::clamp<Index>(kept * reduced / (wave * tiles_of_a_block), 1, most_waves);
  const Index blocks =
      std::min({waves * wave, most_tickets / 2, most_partial_bytes / 2 / (folding.results * largest_state)});
  // Every part but the last takes as many tiles.
  return divide_up(reduced, divide_up(reduced, std::clamp<Index>(blocks / kept, 1, reduced)));
}

kernels::Folding folding_for(const Program& program, const Threads& threads, const kernels::Tiling& tiling) {
  kernels::Folding folding{};
  folding.results = folding.lanes = 1;
  for (int d = 0; d < dimensions; ++d) {
    int& count = program.reduces(d) ? folding.lanes : folding.results;
    (program.reduces(d) ? folding.lane_stride : folding.result_stride)[d] = count;
    count *= narrow(threads[d]);
  }
  folding.has_whole_warps = program.reduces(0) && threads[0] % warp == 0;
  folding.parts = 1;
  folding.kept_tiles = kernels::Divisor(tiling.kept.all);
  folding.rank = program.rank;
  folding.count = program.reduced_count();
  return folding;
}

}  // namespace

Plan plan(const Program& program, const ElementKernel& kernel, int multiprocessors) {
  const Space space(program, kernel.items);
  const bool is_tiled = program.is_tiled();
  const int item_dimension = is_tiled ? 1 : choose_item_dimension(program, space, kernel.items);
  const Index width = kernels::tile_width(kernel.items);
  const Threads threads =
      is_tiled ? Threads{width, most_threads / width, 1} : choose_threads(program, space, item_dimension, kernel.items);

  Plan plan{tiling_for(program, threads, item_dimension, kernel.items), {}, {}, 0};
  plan.folding = folding_for(program, threads, plan.tiling);
  if (space.is_folded && !space.column_lanes && !space.row_lanes)
    plan.folding.parts = narrow<unsigned>(choose_parts(plan.tiling, plan.folding, kernel, multiprocessors));
  std::ranges::copy(threads, plan.threads.begin());
  plan.blocks = plan.tiling.kept.all * plan.folding.parts;
  return plan;
}

}  // namespace cayley::detail::cuda
