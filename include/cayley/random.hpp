// Reproducible random numbers.
#pragma once

#include <cayley/detail/window.hpp>

namespace cayley {

class Rng;

namespace detail {
enum class Distribution : unsigned char { uniform, normal };
[[nodiscard]] Window random(Distribution distribution, Type type, const Shape& shape, std::uint64_t seed);
[[nodiscard]] Window random(Distribution distribution, Type type, const Shape& shape, Rng& rng);
}  // namespace detail

/// A sequence of random matrices, the first of which is the one that its seed gives. It counts its draws on the
/// device, so a recorded step draws new numbers each time it runs. A copy continues independently.
class Rng {
 public:
  explicit Rng(std::uint64_t seed);
  Rng(const Rng& other);
  Rng& operator=(const Rng& other);
  ~Rng() = default;

 private:
  friend detail::Window detail::random(detail::Distribution, detail::Type, const Shape&, Rng&);

  detail::Window state_;
};

}  // namespace cayley
