// The kernels of the blocked LU and of its triangular solves.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda::lu {

// Each kernel works on a group of pages, which its grid counts along z.

/// Column-major pages, or a corner of each. Only a triangular solve takes an op.
struct Columns {
  Type type;
  void* data;
  Index leading_dimension;
  Op op = Op::none;
  Index pages = 1;
  Index page_stride = 0;

  [[nodiscard]] BlasMatrix as_blas() const { return {data, leading_dimension, page_stride, op}; }
  [[nodiscard]] Columns from(Index row, Index col) const {
    const Steps steps = steps_of(as_blas());
    Columns corner = *this;
    corner.data = static_cast<char*>(data) + (row * steps.row + col * steps.col) * size_of(type);
    return corner;
  }
};

/// Integers for each page, end to end.
struct List {
  int* data;
  int length;

#ifdef __CUDACC__
  __device__ __forceinline__ int& operator[](int i) const { return (data + blockIdx.z * length)[i]; }
#endif
};

/// Where the rows went while some columns were factored, which `width` rows from `first` on are the pivots of.
/// The lists are indexed by row. They let all of those columns' swaps be applied to another column at once.
struct Moves {
  int first, width;
  List came_from;      ///< For each row from `first` on.
  List went_to;        ///< For the `width` rows from `first` on.
  List place_of = {};  ///< Only for a block: where each row of A is after it, unless it was a pivot before.
};

/// The n×n pages that are being factored.
struct Factoring {
  Columns a;
  int n;
  List pivots;
  List order;  ///< Row i of L·U is row `order[i]` of A.
  List info;
};

/// Prepares the kernels for the current GPU, and tells whether they can run there.
[[nodiscard]] bool set_up_kernels();

/// The most columns of a panel that is m rows high.
[[nodiscard]] int panel_width(Type type, int m);

/// Factors the panel's columns without moving a row, and extends the block's moves by the panel's.
void factor_panel(cudaStream_t stream, const Factoring& matrix, const Moves& panel, const Moves& block);

/// Applies a panel to the block's columns on its right, and the previous panel's moves, if it has a width, to those on
/// its left. After the block's last panel, all moves are applied.
void update_block(cudaStream_t stream, const Factoring& matrix, const Moves& panel, const Moves& previous,
                  const Moves& block);

/// Applies the moves to `count` columns.
void move_rows(cudaStream_t stream, const Moves& moves, const Columns& columns, Index count);

/// The columns at which the blocks end.
struct Blocks {
  static constexpr int most = 64;
  int count = 0;
  int end[most] = {};
  List place_of = {};  ///< That of the first block. Those of the others follow it.
};

/// Brings the rows of L below each block, but the last, from their places after that block to their final ones.
void settle_rows(cudaStream_t stream, const Factoring& matrix, const Blocks& blocks);

/// Row i of each of `count` columns becomes what row `order[i]` was.
void gather_rows(cudaStream_t stream, const List& order, int n, const Columns& columns, Index count);

/// Copies what lies below the diagonal.
void copy_below_diagonal(cudaStream_t stream, int n, const Columns& source, const Columns& destination);

/// Column `order[k]` of X becomes column k of the unit lower triangle in `lower`, or of I if that has no data.
void scatter_unit_lower(cudaStream_t stream, const List& order, int n, const Columns& lower, const Columns& x);

struct Triangle {
  bool is_upper, is_unit;
  bool is_fresh = false;  ///< Whether the previous kernel may have written it.
};
inline constexpr Triangle unit_lower{false, true};
inline constexpr Triangle upper{true, false};

inline constexpr int largest_substitution = 256;
inline constexpr int most_thin_columns = 16;

// These two read the factors early, so the kernel before them must not write those, unless the triangle `is_fresh`.

/// B = T⁻¹·B, by substitution, for a triangle of at most `largest_substitution` rows.
void substitute(const Lane& lane, Triangle triangle, const Columns& t, int size, const Columns& b, Index count);

/// C −= A·B, where C is m×n, for n up to `most_thin_columns` and k up to `largest_substitution`.
void subtract_thin_product(cudaStream_t stream, int m, int n, int k, const Columns& a, const Columns& b,
                           const Columns& c);

}  // namespace cayley::detail::cuda::lu
