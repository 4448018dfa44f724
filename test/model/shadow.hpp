// What the model knows about storage, kept on the host.
#pragma once

#include <memory>
#include <random>
#include <stdexcept>

#include "support/inputs.hpp"

namespace cayley::test::model {

/// The library and the model disagree.
class Mismatch : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// The same numbers with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  /// From 0 to count − 1.
  [[nodiscard]] Index below(Index count) { return static_cast<Index>(engine_() % static_cast<std::uint64_t>(count)); }
  [[nodiscard]] bool one_in(Index count) { return below(count) == 0; }
  template <class Range>
  [[nodiscard]] auto& among(Range& range) {
    return range[static_cast<std::size_t>(below(std::ssize(range)))];
  }

 private:
  std::mt19937_64 engine_;
};

struct ShadowArena {
  int releases = 0;
};

struct Buffer {
  Reference values;
  int writes = 0;
  /// How many views and graphs rely on its address is the number of their copies of this.
  std::shared_ptr<char> pin = std::make_shared<char>();
  bool is_resized = false;
  std::shared_ptr<ShadowArena> arena;
  int releases_before = 0;

  [[nodiscard]] bool is_live() const { return !is_resized && (!arena || arena->releases == releases_before); }
  [[nodiscard]] bool is_pinned() const { return pin.use_count() > 1; }

  void join(const std::shared_ptr<ShadowArena>& new_arena) {
    if (!is_live()) return;
    arena = new_arena;
    releases_before = arena ? arena->releases : 0;
  }
};

/// Entries of a buffer. Their positions are a Reference too, so a block of them is a block of that.
struct Region {
  std::shared_ptr<Buffer> buffer;
  Reference positions;

  [[nodiscard]] static Region whole(const std::shared_ptr<Buffer>& buffer) {
    Region region{buffer, buffer->values};
    double next = 0;
    for (Complex& position : region.positions.values()) position = next++;
    return region;
  }

  [[nodiscard]] Shape shape() const { return positions.shape(); }

  [[nodiscard]] Reference read() const {
    Reference result = positions;
    for (Complex& entry : result.values()) entry = at(entry);
    return result;
  }

  void write(const Reference& values) const {
    if (values.shape() != shape()) throw Mismatch("the model wrote a value of another shape");
    const Complex* value = values.values().data();
    for (const Complex position : positions.values()) at(position) = *value++;
    ++buffer->writes;
  }

 private:
  [[nodiscard]] Complex& at(Complex position) const {
    return buffer->values.values()[static_cast<std::size_t>(position.real())];
  }
};

}  // namespace cayley::test::model
