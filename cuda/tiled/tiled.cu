#include "backend/pagewise/tiled.hpp"

#include "kernels/launch.cuh"
#include "tiled/cholesky.cuh"
#include "tiled/team.cuh"
#include "tiled/tiled.hpp"

namespace cayley::detail::cuda {
namespace {

using pagewise::Decompose, pagewise::Method, pagewise::Trsm;

constexpr int registers_in_a_full_block = 64;

template <class T, class Work, int Registers, class TiledCall>
__global__ void __maxnreg__(Registers)
    process_tiles(const __grid_constant__ TiledCall call, TileLayout layout, unsigned bytes) {
  extern __shared__ __align__(16) char tiles[];
  const unsigned slot = threadIdx.x / layout.size;
  const Index page = Index{blockIdx.x} * layout.teams + slot;
  if (page < call.pages) pagewise::process_tile<T, Work>(TileTeam(layout), call, page, tiles + slot * bytes);
}

/// The columns, or pairs of them, that groups can take at once.
Index tasks_of(const Trsm& call) { return call.cols; }
Index tasks_of(const Decompose& call) {
  return call.method == Method::svd || call.method == Method::eigh ? divide_up(call.cols, 2) : call.cols + call.columns;
}

std::size_t room_on(const Gpu& gpu) { return gpu.most_shared_bytes - TileTeam::shared_bytes; }

template <class T, class Work, int Registers, class TiledCall>
void launch_work(const Lane& lane, const TiledCall& call, const TileLayout& layout, Index bytes) {
  const auto kernel = process_tiles<T, Work, Registers, TiledCall>;
  // The limit is the same for every size, because other threads launch this kernel too.
  if (bytes * layout.teams + TileTeam::shared_bytes > 48 << 10) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, narrow(room_on(lane.gpu()))),
          "cudaFuncSetAttribute");
  }
  launch_with_shared(lane, kernel, narrow(divide_up(call.pages, layout.teams)), layout.size * layout.teams,
                     bytes * layout.teams, call, layout, narrow<unsigned>(bytes));
}

template <class TiledCall>
void launch_tiles(const Lane& lane, const TiledCall& call) {
  const Index bytes = narrow<Index>(tile_bytes(call));
  const TileLayout layout = tile_layout(call, tasks_of(call), bytes, lane.gpu().multiprocessors);
  visit_floating(call.type, [&]<class T> {
    pagewise::visit_work<T>(
        call, [&]<class Work> { launch_work<T, Work, registers_in_a_full_block>(lane, call, layout, bytes); });
  });
}

}  // namespace

bool fits_in_tile(const Gpu& gpu, const Decompose& call) { return tile_bytes(call) <= room_on(gpu); }
bool fits_in_tile(const Gpu& gpu, const Trsm& call) { return tile_bytes(call) <= room_on(gpu); }

void enqueue(Lane& lane, const Decompose& call) {
  const auto layout = cholesky_layout(call, lane.gpu().multiprocessors);
  if (call.method != Method::cholesky || !layout) return launch_tiles(lane, call);
  visit_floating(call.type, [&]<class T> {
    launch_work<T, pagewise::CholeskyWork<T, CholeskyInRegisters>, CholeskyInRegisters::registers<T>>(
        lane, call, *layout, narrow<Index>(tile_bytes(call)));
  });
}

void enqueue_tiled(Lane& lane, const Trsm& call) { launch_tiles(lane, call); }

}  // namespace cayley::detail::cuda
