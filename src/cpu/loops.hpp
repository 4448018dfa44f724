// One loop over a block for each element function and type.
#pragma once

#include "cpu/block.hpp"

namespace cayley::detail::cpu {

/// The entries of a line are neighbours. The result may be an operand.
using Loop = void (*)(const Entries& result, const Entries* operands, const Extent& size);

[[nodiscard]] Loop loop_for(const Instruction& instruction);

}  // namespace cayley::detail::cpu
