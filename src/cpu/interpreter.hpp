// Runs an element program on one block of its space at a time, each instruction as a loop over the block.
#pragma once

#include "cpu/loops.hpp"

#include <algorithm>
#include <memory_resource>

namespace cayley::detail::cpu {

using Extent = std::array<Index, dimensions>;

/// A box in a program's space. Its values are held packed, with dimension 0 running fastest.
struct Block {
  Extent origin, size;

  [[nodiscard]] Index count() const { return size[0] * size[1] * size[2]; }

  /// Calls `body(first point, its packed index)` for each line along dimension 0.
  template <class Body>
  void for_each_line(const Body& body) const {
    for (Index z = 0, index = 0; z < size[2]; ++z) {
      for (Index y = 0; y < size[1]; ++y, index += size[0]) {
        const Index point[dimensions] = {origin[0], origin[1] + y, origin[2] + z};
        body(point, index);
      }
    }
  }

  /// Calls `body` for each of the blocks, of at most that size, that make up this one.
  template <class Body>
  void for_each_part(const Extent& most, const Body& body) const {
    for (Index z = 0; z < size[2]; z += most[2]) {
      for (Index y = 0; y < size[1]; y += most[1]) {
        for (Index x = 0; x < size[0]; x += most[0]) {
          body(Block{{origin[0] + x, origin[1] + y, origin[2] + z},
                     {std::min(most[0], size[0] - x), std::min(most[1], size[1] - y), std::min(most[2], size[2] - z)}});
        }
      }
    }
  }
};

class Interpreter {
 public:
  /// The most entries in a block, and the most memory for any program.
  static constexpr Index largest_block = 1024;
  static constexpr std::size_t most_bytes = std::size_t{768} << 10;

  /// What it takes from `memory` it does not give back.
  Interpreter(const Program& program, std::pmr::memory_resource& memory);

  /// The largest block that `compute` takes. All its values together stay in the cache.
  [[nodiscard]] const Extent& block_size() const { return block_size_; }

  void compute(const Block& block);

  /// The packed entries of a value in the block that was last computed.
  [[nodiscard]] const void* value(int name) const { return values_[slot(name)]; }

 private:
  [[nodiscard]] std::size_t slot(int name) const {
    return is_input(name) ? input_index(name) : program_.inputs.size() + name;
  }

  const Program& program_;
  Extent block_size_;
  std::pmr::vector<void*> buffers_;
  std::pmr::vector<const void*> values_;  ///< A value's buffer, or the input's own memory where that is already packed.
  std::pmr::vector<Loop> loops_;
};

}  // namespace cayley::detail::cpu
