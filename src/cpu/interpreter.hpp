// Runs an element program on one block of its space at a time, each instruction as a loop over the block.
#pragma once

#include "cpu/loops.hpp"

#include <memory_resource>
#include <optional>
#include <span>

namespace cayley::detail::cpu {

class Interpreter {
 public:
  /// The most entries in a block, and the most memory for any program.
  static constexpr Index largest_block = 2048;
  static constexpr std::size_t most_bytes = std::size_t{1} << 20;

  /// What it takes from `memory` it does not give back.
  Interpreter(const Program& program, std::pmr::memory_resource& memory);

  /// Of the largest block. All its values together stay in the cache.
  [[nodiscard]] const Extent& block_size() const { return block_size_; }

  /// Computes the blocks that make up `whole`, and calls `use(block)` after each. A lone output may by then be in its
  /// place already.
  template <class Use>
  void for_each_block(const Block& whole, const Use& use) {
    whole.for_each_part([this](int d, Index start) { return longest_side(d, start); },
                        [&](const Block& block) {
                          compute(block);
                          use(block);
                        });
  }

  /// A value's entries in the block that was last computed.
  [[nodiscard]] const Entries& value(int name) const { return slots_[index_of(name)].entries; }

 private:
  struct Slot {
    void* buffer = nullptr;     ///< For the packed entries.
    void* generated = nullptr;  ///< For those of an input that are not in memory.
    Entries entries{};          ///< In one of these, or wherever they lie already.
    Loop loop = nullptr;
    bool is_read = true;
  };

  [[nodiscard]] std::size_t index_of(int name) const {
    return is_input(name) ? input_index(name) : program_.inputs.size() + name;
  }

  /// Blocks end at the seams of joins, so each is wholly inside or outside the box of an input.
  [[nodiscard]] Index longest_side(int dimension, Index start) const;
  void compute(const Block& block);
  void execute(int name, const Block& block);
  /// The output's own memory, if the instruction can write straight to it.
  [[nodiscard]] std::optional<Entries> output_place(int name, const Block& block,
                                                    std::span<const Entries> operands) const;

  const Program& program_;
  Extent block_size_;
  std::pmr::vector<Slot> slots_;
};

}  // namespace cayley::detail::cpu
