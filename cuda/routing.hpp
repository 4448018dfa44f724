// Every threshold that chooses between ways of doing one job on a GPU. They were measured on an H100.
#pragma once

#include "backend/calls.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

namespace cayley::detail::cuda {

/// The blocked LU gives a page a block at least, which many tiny pages leave almost empty.
constexpr bool prefers_lu_in_warps(const LuFactors& factors) {
  return factors.route == Route::fastest && factors.n <= 32 && factors.pages > 256;
}

/// Our blocked LU goes up to the height of a panel that one cluster's registers hold.
constexpr bool prefers_blocked_lu(const LuFactors& factors) {
  return factors.route == Route::fastest && factors.n <= (factors.type == Type::complex128 ? 8192 : 16384);
}

/// The vendor's batched calls and our blocked LU count pages in a 16-bit grid dimension.
inline constexpr Index most_pages_in_a_grid = 65535;

/// Pages side by side share the time of the chain of pivots. Once products take most of it, those of one page are
/// faster.
constexpr Index pages_per_blocked_lu(Index n) { return n <= 4096 ? most_pages_in_a_grid : 1; }

/// How many of the m columns that are left the blocked LU factors before it updates the others through cuBLAS.
constexpr Index lu_block_width(Index m) { return m <= 512 ? m : m <= 8192 ? 256 : 512; }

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
constexpr PanelLayout panel_layout(Index m) {
  const int rows = m <= 128 ? 1 : m <= 8192 ? 2 : 4;
  const Index needed = divide_up(m, rows);
  if (m <= 384) return {rows, static_cast<int>(divide_up(needed, 32) * 32), 1, PanelMeeting::in_block};
  const int threads = m <= 4096 ? 128 : 256;
  return {rows, threads, static_cast<unsigned>(divide_up(needed, threads)),
          m <= 1536 ? PanelMeeting::of_warps : PanelMeeting::of_blocks};
}

/// The rows of the largest triangle that one substitution takes. With half as many, two blocks share a multiprocessor.
constexpr int substitution_rows(Index count, Index multiprocessors) {
  return count <= 16 * multiprocessors ? 256 : 128;
}

/// The columns that each block of a substitution takes. Narrow blocks finish sooner, as long as they all run at once.
constexpr int substitution_columns(Type type, Index count, Index pages, Index multiprocessors) {
  if (count <= 8 || count * pages <= 8 * multiprocessors) return 8;
  return count <= 16 || count * pages <= 32 * multiprocessors || is_complex(type) ? 16 : 32;
}

/// The blocks that share a strip's rows between two panels. All strips' blocks should run at once.
constexpr unsigned update_shares(Index row_tiles, Index strips) {
  const Index room = std::clamp<Index>(132 / strips, 1, 16);
  return static_cast<unsigned>(divide_up(row_tiles, divide_up(row_tiles, room)));
}

/// From this size on, it pays to skip the zeros of L⁻¹, and to move its columns into place afterwards.
inline constexpr Index smallest_triangular_inverse = 768;

/// While the chain of pivots leaves the GPU room, L⁻¹ is formed beside it.
constexpr bool inverts_lower_early(const LuFactors& factors) {
  return factors.n >= smallest_triangular_inverse && factors.n <= (is_complex(factors.type) ? 4096 : 8192);
}

/// cuBLAS's batched LU gives each page one block, so a few large pages are faster one by one on cuSOLVER.
constexpr bool uses_batched_lu(const LuFactors& factors) {
  return factors.pages > 1 && factors.pages * 32 >= factors.n;
}

/// The pages in one batched call of the LU family, which does so only past the size that a warp holds.
constexpr Index pages_per_batched_call(Index n, Index columns) {
  return std::max(n, columns) <= 32 ? 1 << 20 : most_pages_in_a_grid;
}

constexpr bool may_use_own_product(const Gemm& call) { return call.route == Route::fastest && call.pages == 1; }

constexpr Index longest_thin_side(Type type) { return real_type(type) == Type::float32 ? 16 : 8; }

/// cuBLAS's square tiles are mostly empty if two of the three extents are short. For a vector it has other kernels.
constexpr bool prefers_tall_product(const Gemm& call) {
  const Index width = std::min(call.m, call.n);
  return may_use_own_product(call) && std::max(call.m, call.n) >= 32768 && width > 1 &&
         std::max(width, call.k) <= longest_thin_side(call.type);
}

/// On a few short columns of floats, cuBLAS at times picks a kernel that takes 50 µs.
constexpr bool prefers_deep_product(const Gemm& call) {
  if (!may_use_own_product(call) || call.type == Type::complex128 || std::min(call.m, call.n) == 1) return false;
  if (call.type == Type::float32 && call.n <= 16 && call.m <= 256 && call.k > 128 && call.k <= 256) return true;
  return call.k >= 32768 &&
         std::max(call.m, call.n) <= (call.type == Type::float32 ? 32 : longest_thin_side(call.type));
}

/// Packing takes passes over the operands, which only a large product pays for.
constexpr bool is_worth_packing(const Gemm& call) {
  const Index entries = call.m * call.n;
  return may_use_own_product(call) && std::min(call.m, call.n) >= 768 && call.k >= 256 && entries >= 2'000'000 &&
         (entries >= 3'000'000'000 / call.k || (call.type == Type::float32 && entries >= 5'000'000)) &&
         std::max({call.m, call.n, call.k}) <= Index{1} << 23;
}

constexpr bool prefers_split_product(const Gemm& call) { return call.type == Type::float32 && is_worth_packing(call); }

/// A few rows or columns past the last whole tile are cheaper on their own.
constexpr Index without_thin_edge(Index extent) { return extent % 128 <= 8 ? extent / 128 * 128 : extent; }

/// cuBLAS loses a third of its speed on doubles unless all extents are even and all columns start at multiples of 16
/// bytes. Our kernel gains from that only if its 128×128 tiles come in nearly full rounds.
inline bool prefers_misaligned_product(const Gemm& call, Index multiprocessors) {
  if (call.type != Type::float64 || call.symmetry != Symmetry::none || !is_worth_packing(call)) return false;
  const auto is_aligned = [](const BlasMatrix& matrix) {
    return reinterpret_cast<std::uintptr_t>(matrix.data) % 16 == 0 && matrix.leading_dimension % 2 == 0;
  };
  if (is_aligned(call.a) && is_aligned(call.b) && is_aligned(call.c) && (call.m | call.n | call.k) % 2 == 0)
    return false;
  const Index tiles = divide_up(without_thin_edge(call.m), 128) * divide_up(without_thin_edge(call.n), 128);
  return std::min(call.m, call.n) >= 1024 &&
         call.m * call.n * 100 >= divide_up(tiles, multiprocessors) * multiprocessors * 128 * 128 * 88;
}

/// With one term, an entry is a product of two numbers, and cuBLAS's kernels write slower than an element kernel.
constexpr bool prefers_outer_product(const Gemm& call) {
  return call.route == Route::fastest && is_outer_product(call);
}

/// A block's registers hold all tiles of the triangle. A warp has one complex tile, or up to three real ones.
constexpr Index largest_gram_product(bool is_complex, int tiles_of_a_warp = 3) {
  if (is_complex) return 96;
  return tiles_of_a_warp < 3 ? 112 : 128;
}

/// With fewer warps, two blocks share a multiprocessor, and one multiplies while the other reads or writes.
constexpr int real_gram_tiles_of_a_warp(const Gemm& call, Index multiprocessors) {
  if (call.n > largest_gram_product(false, 2)) return 3;
  return call.n > 80 && call.pages > multiprocessors ? 2 : 1;
}

/// The tiles of one triangle beat a whole product and a pass that mirrors it.
constexpr bool prefers_gram_product(const Gemm& call) {
  return call.route == Route::fastest && call.symmetry != Symmetry::none && call.pages >= 32 &&
         call.n <= largest_gram_product(is_complex(call.type)) && call.k <= 512;
}

/// For larger pages cuBLAS has no batched syrk. Leaving out a quarter of the product pays for the pass that mirrors it.
constexpr bool skips_upper_quarter(const Gemm& call) {
  return call.route == Route::fastest && call.symmetry != Symmetry::none && call.pages >= 32 &&
         call.n > largest_gram_product(is_complex(call.type));
}

constexpr Index gram_left_columns(Index n) { return divide_up(n, 128) * 64; }

/// A small triangle has too few tiles to fill the GPU.
constexpr bool uses_syrk(const Gemm& call) {
  return call.symmetry != Symmetry::none && call.pages == 1 && call.n >= 1536;
}

/// A fused solver gives a page one block at most, in which each warp takes the right-hand sides one at a time. So
/// many of those are faster on the general path, unless the pages alone fill the GPU.
constexpr bool uses_fused_solver(const FusedSolve& call) {
  const bool has_one_warp = call.n <= (call.type == Type::float32 ? 64 : 32);
  const Index most_columns = call.pages >= 256 ? 128 : has_one_warp ? 16 : 64;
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

/// cuBLAS has no batched geam, and on a long, thin matrix its square tiles are mostly empty. It also takes a real
/// factor for a complex one, which puts NaN beside an infinite part.
constexpr bool uses_cublas_geam(const Geam& call) {
  const auto [rows, cols, pages] = call.shape;
  const auto is_real = [](const Number& factor) { return factor.re != 0 && factor.im == 0; };
  if (is_complex(call.type) && (is_real(call.alpha) || is_real(call.beta))) return false;
  // Sgeam falls short of the memory's bandwidth, which an element kernel reaches unless it must transpose.
  const bool transposes = call.a.op != Op::none || call.b.op != Op::none;
  if (call.route == Route::fastest && call.type == Type::float32 && !transposes && rows * cols >= 1 << 20) return false;
  return pages == 1 && (std::min(rows, cols) >= 32 || std::max(rows, cols) <= 16384);
}

/// Many short folds across the contiguous dimension go faster without any merge, once they alone fill the GPU.
inline bool has_short_folds(const Program& program) {
  if (!program.reduction || program.is_tiled() || program.reduces(0)) return false;
  // Short columns share their cache lines with the next fold's, which stay in the cache only if the pages are tiny.
  const Index entry_bytes = size_of(program.type_of_value(program.outputs[0].value));
  const bool is_scattered =
      program.reduces(1) && program.extent[0] < 32 && program.extent[0] * program.extent[1] * entry_bytes > 300;
  // That costs less than a general fold whose items are mostly missing.
  const Index terms = program.reduced_count();
  if (is_scattered && (terms > 8 || entry_bytes > 8)) return false;
  return terms <= 32 && program.result_count() >= 16384 * terms;
}

/// The percentage of their items that warps have, if those lie end to end along a column of that length.
constexpr Index warp_use(Index length, int items) {
  const Index span = Index{32} * items;
  return 100 * length / (divide_up(length, span) * span);
}

/// Whether a thread's items are to lie along dimension 0, even if another is longer.
inline bool keeps_items_in_columns(const Program& program, Index length, int items) {
  if (program.reduction) return length >= Index{16} * items;
  // A block that spans whole columns writes one unbroken run.
  if (length <= 256) return false;
  return length <= Index{32} * items || warp_use(length, items) >= (program.has_plain_inputs() ? 66 : 75);
}

/// Where the folds of whole columns fill the GPU by their number, a few lanes take each, in several rounds. That saves
/// merges, and the half-empty warps of some lengths.
inline std::optional<Index> lanes_for_each_column(const Program& program, int items) {
  const Index length = program.extent[0];
  if (!program.reduces(0) || program.reduced_count() != length || length <= Index{32} * items) return {};
  if (program.result_count() >= 8192 && warp_use(length, items) < 70) return 16;
  const bool is_light = items == 16 && program.inputs[0].type == Type::float32;
  if (is_light && program.result_count() >= 2048 && length <= 4096) return 32;
  return {};
}

/// The same for light folds of short rows, as long as all their threads run at once.
inline std::optional<Index> lanes_for_each_row(const Program& program, int items) {
  const Index length = program.extent[1];
  if (!program.reduces(1) || program.reduced_count() != length || program.is_tiled()) return {};
  if (items != 16 || length <= 32 || length > 160 || program.extent[0] < 48) return {};
  const Index lanes = (Index{1} << 17) / program.result_count();
  return lanes == 0 || lanes > 3 ? std::nullopt : std::optional(std::min<Index>(lanes, 2));
}

/// A sector that two blocks write in parts can cost a trip to memory, so floats in long columns go in wider tiles.
constexpr bool writes_long_columns(const Program& transposition) { return transposition.extent[0] >= 2048; }

inline constexpr unsigned softmax_cluster = 8;

/// Whether a line is too long for the registers of one block, and not for those of a cluster.
constexpr bool prefers_spread_softmax(const Softmax& call) {
  return call.writes_contiguous_lines() && call.length() > 16384 && call.length() <= Index{16384} * softmax_cluster;
}

/// Other long lines have one block each, so they must be many. A block holds 32 strided ones, in 32 lanes of 16 items.
constexpr bool uses_softmax_kernel(const Softmax& call) {
  if (std::max(call.length(), call.lines()) >= Index{1} << 30) return false;
  return call.writes_contiguous_lines() ? call.length() <= 16384 || call.lines() >= 64 : call.length() <= 512;
}

struct SoftmaxLayout {
  int items;  ///< In each thread, if the lanes can hold the line.
  unsigned lanes, lines;
};

/// Few items waste a thread's fixed work, and many leave too few lanes side by side, or too few registers for doubles.
constexpr int softmax_items(const Softmax& call) {
  const Index length = call.length();
  const bool is_single = call.type == Type::float32;
  if (!call.writes_contiguous_lines()) return length <= 4 ? 4 : length <= 256 ? 8 : 16;
  return length <= (is_single ? 8 : 64) ? 4 : length <= (is_single ? 64 : 8192) ? 8 : 16;
}

constexpr SoftmaxLayout softmax_layout(const Softmax& call) {
  const bool is_contiguous = call.writes_contiguous_lines();
  const int items = softmax_items(call);
  const auto needed = static_cast<unsigned>(std::min<Index>(divide_up(call.length(), items), 1024));
  if (!is_contiguous) return {items, needed, std::max(32U, 256 / needed / 32 * 32)};
  const unsigned lanes = needed <= 32 ? std::bit_ceil(needed) : (needed + 31) / 32 * 32;
  return {items, lanes, std::max(1U, 256 / lanes)};
}

/// Cholesky's steps in registers give each thread a triangle of up to this many rows, in a square team up to this wide.
inline constexpr int cholesky_rows_of_a_thread = 8;
inline constexpr int widest_cholesky_team = 16;

/// Whether a page is to be decomposed in shared memory, if it fits there. Blocked routines overtake before that is
/// full, and sooner where a few pages leave most multiprocessors idle.
constexpr bool prefers_tile(const pagewise::Decompose& call) {
  using pagewise::Method;
  if (call.method == Method::eig || call.rows * (call.cols + call.columns) > 1 << 16) return false;
  if (call.method == Method::cholesky) return call.rows <= cholesky_rows_of_a_thread * widest_cholesky_team;
  if (call.method == Method::eigh && !call.wants_vectors && call.pages == 1) return call.rows <= 32;
  if (call.method == Method::eigh) return call.rows <= (call.pages <= 256 ? 48 : 40);
  const Index steps = std::min(call.rows, call.cols);
  if (call.method == Method::svd) return steps <= (call.pages <= 128 ? 96 : 80);
  return steps <= 64 || (call.pages >= 32 && steps <= 96) || call.pages >= 128 ||
         (call.method == Method::least_squares && steps <= 112);
}

/// cuSOLVER's geev does its iteration on the CPU, and spends longer on small pages than LAPACK does there. Its QR and
/// SVD are chains of short steps, which products beat where double precision is fast.
constexpr pagewise::Way way_beyond_tiles(const pagewise::Decompose& call, bool is_hopper) {
  using pagewise::Method, pagewise::Way;
  if (call.method == Method::eig) return call.rows <= (is_complex(call.type) ? 96 : 128) ? Way::host : Way::lapack;
  return is_hopper && (call.method == Method::qr || call.method == Method::svd) ? Way::products : Way::lapack;
}

constexpr bool prefers_tile(const pagewise::Trsm& call) {
  return call.uses_own_kernels && call.pages > 1 && call.cols <= (call.rows <= 16 ? 64 : 8) && call.rows <= 128;
}

/// That is too little for the substitution of the blocked LU, so cuBLAS is faster.
constexpr bool is_one_complex_column(const pagewise::Pages& sides) {
  return is_complex(sides.type) && sides.cols == 1 && sides.pages == 1 && sides.rows > 128;
}

/// That substitution counts the entries of a panel in 32 bits.
constexpr bool prefers_blocked_trsm(const pagewise::Trsm& call) {
  if (is_one_complex_column(call)) return false;
  return call.uses_own_kernels && std::max({call.t.row, call.t.col, call.rows}) <= 1 << 22;
}

struct TileLayout {
  int size;   ///< The threads of a page's team.
  int lanes;  ///< Of each of its groups.
  int teams;  ///< In a block.
};

/// Small teams waste the least on syncs and sums, so a team is only as large as it takes to fill the GPU: with the
/// pages that there are, and with those that shared memory holds. `tasks` columns can be worked on at once.
constexpr TileLayout tile_layout(const pagewise::Pages& call, Index tasks, Index bytes, Index multiprocessors) {
  const auto power_of_two = [](Index count) {
    return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(count)));
  };
  const Index for_few_pages = std::min(call.rows * tasks, multiprocessors * 512 / call.pages);
  const Index size = std::min<Index>(power_of_two(std::max(divide_up(bytes, 256), for_few_pages)), 1024);
  return {static_cast<int>(size), static_cast<int>(std::clamp<Index>(size / power_of_two(tasks), 1, 32)),
          static_cast<int>(size <= 32 ? 128 / size : 1)};
}

/// The team for Cholesky's steps in registers, unless the page is too small for those. A narrow one does less work, and
/// a wide one finishes sooner.
constexpr std::optional<TileLayout> cholesky_layout(const pagewise::Pages& call, Index multiprocessors) {
  if (call.rows <= 12) return {};
  const Index resident_threads = (call.type == Type::complex128 ? 256 : 512) * multiprocessors;
  int side = widest_cholesky_team;
  while (side > 4 && call.rows <= cholesky_rows_of_a_thread * side / 2 && call.pages * side * side > resident_threads)
    side /= 2;
  return TileLayout{side * side, side, std::max(1, 64 / (side * side))};
}

/// cuSOLVER's batched Cholesky takes as long as two or three pages do one by one, and more when they are large.
constexpr bool uses_batched_cholesky(const pagewise::Pages& call) { return call.pages > 2 + call.rows / 512; }

/// cuBLAS's batched triangular solve likewise.
constexpr bool uses_batched_trsm(const pagewise::Pages& call) { return call.pages > 1 + call.rows / 64; }

/// cuSOLVER's batched eigh needs about a megabyte of workspace for each page, and counts bytes in 32 bits. Past
/// n = 128 it takes 10 ms more than a few pages do one by one, except on floats.
constexpr Index pages_per_batched_eigh(const pagewise::Pages& call) {
  const Index n = call.rows;
  if (n > 128 && n <= 256 && call.pages <= 8 && call.type != Type::float32) return 1;
  return std::clamp<Index>((Index{1} << 26) / (n * n), 1, 1024);
}

/// On one small page cuSOLVER applies the reflections one launch at a time, so that it is faster on two.
constexpr bool doubles_eigh_page(const pagewise::Lapack& call) {
  return call.pages == 1 && call.wants_vectors && call.rows <= 128;
}

enum class TeamKind { thread, block, grid };

template <class PagewiseCall>
constexpr TeamKind team_for(const PagewiseCall& call, int multiprocessors) {
  // What starts from the pivots seldom reads more than a row's worth, but the adjugate writes every entry.
  constexpr bool is_brief =
      std::is_base_of_v<pagewise::Measured, PagewiseCall> && !std::is_same_v<PagewiseCall, pagewise::Adjugate>;
  const Index side = is_brief ? 256 : 128;
  const Index entries = call.rows * call.cols;
  if (entries <= 64 && (call.pages >= 1024 || entries <= 16)) return TeamKind::thread;
  // A grid takes the pages one by one.
  return entries <= side * side * call.pages || call.pages * 8 >= multiprocessors ? TeamKind::block : TeamKind::grid;
}

/// From these sizes on, a transfer goes through pinned pieces on several threads.
inline constexpr Index smallest_staged_upload = Index{4} << 20;
inline constexpr Index smallest_staged_download = Index{2} << 20;

/// Up to this size a kernel writes a download into pinned memory, which starts sooner than the copy engine does.
inline constexpr Index largest_download_by_kernel = Index{64} << 10;

}  // namespace cayley::detail::cuda
