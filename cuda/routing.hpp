// Every threshold that chooses between ways of doing one job on a GPU. They were measured on an H100.
#pragma once

#include "backend/calls.hpp"

#include <algorithm>
#include <cstdlib>

namespace cayley::detail::cuda {

/// cuBLAS's batched LU gives each page one block, so a few large pages are faster one by one on cuSOLVER.
constexpr bool uses_batched_lu(const LuFactors& factors) {
  return factors.pages > 1 && factors.pages * 32 >= factors.n;
}

/// The pages in one batched call. Past the size that a warp holds, cuBLAS may count them in a 16-bit grid dimension.
constexpr Index pages_per_batched_call(Index n, Index columns) { return std::max(n, columns) <= 32 ? 1 << 20 : 65535; }

/// cuBLAS has no batched geam.
constexpr bool uses_cublas_geam(const Geam& call) { return call.shape.pages == 1; }

enum class TeamKind { thread, block, grid };

constexpr TeamKind team_for(const pagewise::Pages& call, int multiprocessors) {
  const Index entries = call.rows * call.cols;
  if (entries <= 64 && (call.pages >= 1024 || entries <= 16)) return TeamKind::thread;
  return entries <= Index{128} * 128 || call.pages * 8 >= multiprocessors ? TeamKind::block : TeamKind::grid;
}

/// From this size on, a transfer goes through pinned pieces on several threads.
inline constexpr Index smallest_staged_transfer = Index{4} << 20;

inline int knob(const char* name, int fallback) {
  const char* v = std::getenv(name);
  return v ? std::atoi(v) : fallback;
}

}  // namespace cayley::detail::cuda
