// The kernels of the blocked LU and of its triangular solves.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda::lu {

/// A column-major matrix, or a corner of one.
struct Columns {
  Type type;
  void* data;
  Index leading_dimension;

  [[nodiscard]] Columns from(Index row, Index col) const {
    return {type, static_cast<char*>(data) + (row + col * leading_dimension) * size_of(type), leading_dimension};
  }
};

/// Where the rows went while some columns were factored, which `width` rows from `first` on are the pivots of.
/// Both lists are indexed by row. They let all of those columns' swaps be applied to another column at once.
struct Moves {
  int first, width;
  int* came_from;  ///< For each row from `first` on.
  int* went_to;    ///< For the `width` rows from `first` on.
};

/// An n×n matrix that is being factored.
struct Factoring {
  Columns a;
  int n;
  int* pivots;
  int* order;  ///< Row i of L·U is row `order[i]` of A.
  int* info;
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

/// Row i of each of `count` columns becomes what row `order[i]` was.
void gather_rows(cudaStream_t stream, const int* order, int n, const Columns& columns, Index count);

/// Copies what lies below the diagonal.
void copy_below_diagonal(cudaStream_t stream, int n, const Columns& source, const Columns& destination);

/// Column `order[k]` of X becomes column k of the unit lower triangle in `lower`, or of I if that has no data.
void scatter_unit_lower(cudaStream_t stream, const int* order, int n, const Columns& lower, const Columns& x);

enum class Triangle { unit_lower, upper };
inline constexpr int largest_substitution = 256;

/// B = T⁻¹·B, by substitution, for a triangle of at most `largest_substitution` rows.
void substitute(const Lane& lane, Triangle triangle, const Columns& t, int size, const Columns& b, Index count);

}  // namespace cayley::detail::cuda::lu
