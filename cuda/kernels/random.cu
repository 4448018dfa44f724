#include "backend/element/random.hpp"

#include "backend/types.hpp"
#include "kernels/launch.cuh"

namespace cayley::detail::cuda {
namespace {

template <class T>
__global__ void draw(Random call, Index count) {
  const std::uint64_t seed = call.state != nullptr ? call.state[0] : call.seed;
  const std::uint64_t number = call.state != nullptr ? call.state[1] : 0;
  for (Index pair = first_index(); 2 * pair < count; pair += index_step()) {
    element::write_random_pair<T>(static_cast<element::Real<T>*>(call.data), count, pair, call.normal, seed, number);
  }
}

__global__ void advance(std::uint64_t* state) { ++state[1]; }

}  // namespace

void enqueue(Lane& lane, const Random& call) {
  const Index count = call.numbers();
  const auto kernel = visit_floating(call.type, []<class T> { return &draw<T>; });
  launch_loop(lane, kernel, divide_up(count, 2), call, count);
  if (call.state != nullptr) launch(lane, advance, 1, 1, call.state);
}

}  // namespace cayley::detail::cuda
