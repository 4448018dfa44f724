// Tiny pages, by the algorithms that a GPU runs on its chip.
#include "backend/pagewise/tiled.hpp"

#include "cpu/calls.hpp"

#include <vector>

namespace cayley::detail::cpu {
namespace {

template <class TiledCall>
void process_tiles(const TiledCall& call) {
  visit_floating(call.type, [&]<class T> {
    std::vector<T> scratch(pagewise::tile_bytes<T>(call) / sizeof(T));
    pagewise::visit_work<T>(call, [&]<class Work> {
      for (Index page = 0; page < call.pages; ++page)
        pagewise::process_tile<T, Work>(pagewise::SoloTeam(), call, page, scratch.data());
    });
  });
}

}  // namespace

void run(const pagewise::Decompose& call) { process_tiles(call); }
void run_tiled(const pagewise::Trsm& call) { process_tiles(call); }

}  // namespace cayley::detail::cpu
