// Tiny pages, by the algorithms that a GPU runs on its chip.
#include "backend/pagewise/tiled.hpp"

#include "cpu/calls.hpp"
#include "cpu/team.hpp"
#include "cpu/workspace.hpp"

namespace cayley::detail::cpu {
namespace {

template <class TiledCall>
void process_tiles(const TiledCall& call) {
  const std::span<std::byte> scratch = workspace(work_bytes(call));
  visit_floating(call.type, [&]<class T> {
    pagewise::visit_work<T>(call, [&]<class Work> {
      for (Index page = 0; page < call.pages; ++page)
        pagewise::process_tile<T, Work>(HostTeam(), call, page, scratch.data());
    });
  });
}

}  // namespace

std::size_t work_bytes(const pagewise::Decompose& call) { return tile_bytes(call); }
std::size_t work_bytes(const pagewise::Trsm& call) {
  return is_tiny(call.rows, call.rows + call.cols) ? tile_bytes(call) : 0;
}

void run(const pagewise::Decompose& call) { process_tiles(call); }
void run_tiled(const pagewise::Trsm& call) { process_tiles(call); }

}  // namespace cayley::detail::cpu
