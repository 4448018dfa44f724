// Chooses the tiles, the threads and the blocks for an element program.
#pragma once

#include "backend/program.hpp"
#include "kernels/tiling.hpp"

namespace cayley::detail::cuda {

/// A loaded kernel for a program. Its parameters are the Tiling, the inputs, the outputs and the Folding.
struct ElementKernel {
  const void* function = nullptr;
  int items = 0;
  std::size_t shared_bytes = 0;
};

struct Plan {
  kernels::Tiling tiling;
  kernels::Folding folding;
  std::array<unsigned, dimensions> threads;
  unsigned blocks;
};

/// A reduction's partial states fit in this much memory, and it needs no more tickets than this.
inline constexpr Index most_partial_bytes = Index{32} << 20;
inline constexpr Index most_tickets = 1 << 14;

[[nodiscard]] Plan plan(const Program& program, const ElementKernel& kernel, int multiprocessors);

/// The shared memory through which a tile of that type is turned.
constexpr std::size_t turning_bytes(int items, std::size_t entry_bytes) {
  return (items * kernels::most_threads + kernels::tile_width(items)) * entry_bytes;
}

}  // namespace cayley::detail::cuda
