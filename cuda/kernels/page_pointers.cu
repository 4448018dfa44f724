#include "kernels/page_pointers.hpp"

#include "kernels/launch.cuh"

namespace cayley::detail::cuda {
namespace {

__device__ void point(const PageList& list, Index slot, Index page) {
  if (list.pages != nullptr) list.pointers[slot] = static_cast<char*>(list.pages) + page * list.page_bytes;
}

__global__ void point_at_pages(Index first, Index count, PageList a, PageList b) {
  for (Index i = first_index(); i < count; i += index_step()) {
    point(a, i, first + i);
    point(b, i, first + i);
  }
}

}  // namespace

void list_pages(const Lane& lane, Index first, Index count, const PageList& a, const PageList& b) {
  launch(lane, point_at_pages, loop_blocks(lane, count), loop_threads, first, count, a, b);
}

}  // namespace cayley::detail::cuda
