#include "backend/element/random.hpp"

#include "backend/types.hpp"
#include "kernels/launch.cuh"

namespace cayley::detail::cuda {
namespace {

template <class T>
__global__ void draw(Random call, Index count, Index groups) {
  follow_previous_kernel_sparingly();
  const std::uint64_t seed = call.state != nullptr ? call.state[0] : call.seed;
  const std::uint64_t number = call.state != nullptr ? call.state[1] : 0;
  for (Index group = first_index(); group < groups; group += index_step()) {
    element::write_random_group<T>(call.data, count, group, call.normal, seed, number);
  }
}

__global__ void advance(std::uint64_t* state) { ++state[1]; }

}  // namespace

void enqueue(Lane& lane, const Random& call) {
  const auto kernel = visit_floating(call.type, []<class T> { return &draw<T>; });
  launch_early(lane, kernel, loop_blocks(lane, call.groups()), loop_threads, 0, call, call.numbers(), call.groups());
  if (call.state != nullptr) launch(lane, advance, 1, 1, call.state);
}

}  // namespace cayley::detail::cuda
