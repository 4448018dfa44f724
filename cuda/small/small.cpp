#include "small/small.hpp"

#include "backend/types.hpp"
#include "routing.hpp"

namespace cayley::detail::cuda {

bool can_fuse(const Gpu& gpu, const FusedSolve& call) {
  if (!uses_fused_solver(call)) return false;
  const std::size_t needed = visit_floating(call.type, [&]<class T> { return small::solver_shared_bytes<T>(call.n); });
  return needed <= gpu.most_shared_bytes;
}

Alarm make_alarm() {
  auto alarm = make<Alarm>("cudaMallocHost", cudaMallocHost, sizeof(std::uint64_t));
  *static_cast<std::uint64_t*>(alarm.get()) = 0;
  return alarm;
}

void enqueue(Lane& lane, const FusedSolve& call) {
  visit_floating(call.type, [&]<class T> { small::enqueue_solver<T>(lane, call); });
}

}  // namespace cayley::detail::cuda
