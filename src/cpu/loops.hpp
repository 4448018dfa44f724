// One loop over a block for each element function and type.
#pragma once

#include "backend/program.hpp"

namespace cayley::detail::cpu {

using Loop = void (*)(void* result, const void* const* operands, Index count);

[[nodiscard]] Loop loop_for(const Instruction& instruction);

}  // namespace cayley::detail::cpu
