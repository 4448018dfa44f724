#include <cayley/random.hpp>

#include <cayley/arena.hpp>

#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/submission.hpp"
#include "core/window.hpp"

namespace cayley {
namespace detail {
namespace {

Window draw(Distribution distribution, Type type, const Shape& shape, std::uint64_t seed, const Window& state) {
  const bool normal = distribution == Distribution::normal;
  require_valid(normal ? "normal" : "uniform", shape);
  Window result = allocate(current_backend(), type, shape);
  // A full arena must refuse the matrix before the generator advances.
  if (current_recording() == nullptr) result.storage->join(current_arena());
  if (count(shape) == 0) return result;
  Submission call;
  call.submit(Random{type, shape, normal, call.write(result), seed, static_cast<std::uint64_t*>(call.write(state))});
  return result;
}

}  // namespace

Window random(Distribution distribution, Type type, const Shape& shape, std::uint64_t seed) {
  return draw(distribution, type, shape, seed, {});
}

Window random(Distribution distribution, Type type, const Shape& shape, Rng& rng) {
  if (device_of(rng.state_) != current_device()) rng.state_ = copy_to_device(leaf(rng.state_), current_device());
  return draw(distribution, type, shape, 0, rng.state_);
}

}  // namespace detail

Rng::Rng(std::uint64_t seed) {
  const std::array<std::uint64_t, 2> seed_and_draws{seed, 0};
  state_ = detail::from_host("Rng", detail::Type::int64, {2, 1}, seed_and_draws.data(), {2, Layout::col_major, {}},
                             current_device());
}

Rng::Rng(const Rng& other) : state_(detail::evaluate(detail::leaf(other.state_))) {}

Rng& Rng::operator=(const Rng& other) {
  // In place, so that a graph that draws from this one sees the new state.
  detail::write("Rng", state_, detail::leaf(detail::copy_to_device(detail::leaf(other.state_), device_of(state_))));
  return *this;
}

}  // namespace cayley
