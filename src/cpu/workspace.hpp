// The host memory that the CPU's calls work in. Each thread keeps one block, so that a series of calls can be sure of
// its memory before the first of them writes anything.
#pragma once

#include <cstddef>
#include <span>

namespace cayley::detail::cpu {

/// This thread's block, with at least that size. It is valid until the next request. Throws OutOfMemory.
[[nodiscard]] std::span<std::byte> workspace(std::size_t bytes);

}  // namespace cayley::detail::cpu
