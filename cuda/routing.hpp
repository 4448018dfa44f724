// Every threshold that chooses between ways of doing one job on a GPU. They were measured on an H100.
#pragma once

#include "backend/calls.hpp"

#include <algorithm>
#include <cstdlib>

namespace cayley::detail::cuda {

inline int knob(const char* name, int fallback);

/// Our blocked LU takes pages one by one, up to the height of a panel that one cluster's registers hold.
constexpr bool prefers_blocked_lu(const LuFactors& factors) {
  return factors.route == Route::fastest && factors.n <= (factors.type == Type::complex128 ? 8192 : 16384) &&
         (factors.pages == 1 || factors.pages * 12 < factors.n);
}

/// How many of the m columns that are left the blocked LU factors before it updates the others through cuBLAS.
inline Index lu_block_width(Index m) {
  static const Index last = knob("LAST", 1024), wide = knob("WIDE", 8192), w = knob("BW", 256);
  return m <= last ? m : m <= wide ? w : 2 * w;
}

/// How the warps that hold a panel agree on a pivot: within their one block, by each sending its best row to all
/// blocks, or by each block sending its best.
enum class PanelMeeting { in_block, of_warps, of_blocks };

struct PanelLayout {
  int rows;  ///< In each thread.
  int threads;
  unsigned blocks;
  PanelMeeting meeting;
};

/// A panel of m rows is fastest with one warp on each of a multiprocessor's four schedulers, and in few blocks.
inline PanelLayout panel_layout(Index m) {
  static const Index solo = knob("SOLO", 384), direct = knob("DIRECT", 1536);
  const int rows = m <= 128 ? 1 : m <= 8192 ? 2 : 4;
  const Index needed = divide_up(m, rows);
  if (m <= solo) return {rows, static_cast<int>(divide_up(needed, 32) * 32), 1, PanelMeeting::in_block};
  const int threads = m <= 4096 ? 128 : 256;
  return {rows, threads, static_cast<unsigned>(divide_up(needed, threads)),
          m <= direct ? PanelMeeting::of_warps : PanelMeeting::of_blocks};
}

/// The columns that each block of a substitution takes. Narrow blocks finish sooner, as long as they all run at once.
inline int substitution_columns(Type type, Index count, Index multiprocessors) {
  static const Index per = knob("SUBW", 8);
  return count <= per * multiprocessors ? 8 : count <= 2 * per * multiprocessors || is_complex(type) ? 16 : 32;
}

/// The blocks that share a strip's rows between two panels. All strips' blocks should run at once.
inline unsigned update_shares(Index row_tiles, Index strips) {
  static const Index most = knob("UC", 16), all = knob("UA", 264);
  const Index room = std::clamp<Index>(all / strips, 1, most);
  return static_cast<unsigned>(divide_up(row_tiles, divide_up(row_tiles, room)));
}

/// From this size on, it pays to skip the zeros of L⁻¹, and to move its columns into place afterwards.
inline Index smallest_triangular_inverse() {
  static const Index n = knob("TRI", 768);
  return n;
}

/// cuBLAS's batched LU gives each page one block, so a few large pages are faster one by one on cuSOLVER.
constexpr bool uses_batched_lu(const LuFactors& factors) {
  return factors.pages > 1 && factors.pages * 32 >= factors.n;
}

/// The pages in one batched call. Past the size that a warp holds, cuBLAS may count them in a 16-bit grid dimension.
constexpr Index pages_per_batched_call(Index n, Index columns) { return std::max(n, columns) <= 32 ? 1 << 20 : 65535; }

/// A fused solver gives a page one block at most, in which each warp takes the right-hand sides one at a time. So
/// many of those are faster on the general path, unless the pages alone fill the GPU.
constexpr bool uses_fused_solver(const FusedSolve& call) {
  const Index most_columns = call.pages >= 256 ? 128 : call.n > 32 ? call.n : 16;
  return call.n <= 128 && call.columns <= most_columns;
}

/// cuBLAS's batched product works in tiles that small pages leave almost empty. Ours holds whole pages in the 48 KiB
/// of shared memory that every GPU has.
inline bool uses_small_product(const Gemm& call) {
  if (call.route != Route::fastest || call.pages == 1) return false;
  const Index longest = std::max({call.m, call.n, call.k});
  if (call.type == Type::complex128) return longest <= (call.n == 1 ? 20 : 15);
  return longest <= 24 || (call.n == 1 && longest <= 96 && call.m * call.k * size_of(call.type) <= 40 << 10);
}

/// cuBLAS has no batched geam, and on a long, thin matrix its square tiles are mostly empty.
constexpr bool uses_cublas_geam(const Geam& call) {
  const auto [rows, cols, pages] = call.shape;
  return pages == 1 && (std::min(rows, cols) >= 32 || std::max(rows, cols) <= 16384);
}

enum class TeamKind { thread, block, grid };

constexpr TeamKind team_for(const pagewise::Pages& call, int multiprocessors) {
  const Index entries = call.rows * call.cols;
  if (entries <= 64 && (call.pages >= 1024 || entries <= 16)) return TeamKind::thread;
  return entries <= Index{128} * 128 || call.pages * 8 >= multiprocessors ? TeamKind::block : TeamKind::grid;
}

/// From these sizes on, a transfer goes through pinned pieces on several threads.
inline constexpr Index smallest_staged_upload = Index{12} << 20;
inline constexpr Index smallest_staged_download = Index{4} << 20;

/// Up to this size a kernel writes a download into pinned memory, which starts sooner than the copy engine does.
inline constexpr Index largest_download_by_kernel = Index{64} << 10;

inline int knob(const char* name, int fallback) {
  const char* v = std::getenv(name);
  return v ? std::atoi(v) : fallback;
}

}  // namespace cayley::detail::cuda
