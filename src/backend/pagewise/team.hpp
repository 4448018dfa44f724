// A team is the threads that work on one page together: one thread, a GPU block or a whole GPU grid. It has `rank()`,
// `size()`, `sync()`, and `reduce(value, merge)`, which syncs and gives every member the same result.
// All members take the same branches around those two.
#pragma once

#include "backend/pagewise/calls.hpp"

#include <cstddef>
#include <type_traits>
#include <utility>

// Before a counted loop, so that a GPU thread has several of its loads under way at once.
#ifdef __CUDA_ARCH__
#define CAYLEY_PRAGMA(text) _Pragma(#text)
#define CAYLEY_UNROLL(times) CAYLEY_PRAGMA(unroll times)
#else
#define CAYLEY_UNROLL(times)
#endif

namespace cayley::pagewise {

using element::divided, element::Real, element::squared;

/// The most that `reduce` carries.
inline constexpr std::size_t largest_reduced_value = 32;

struct SoloTeam {
  [[nodiscard]] static CAYLEY_PORTABLE Index rank() { return 0; }
  [[nodiscard]] static CAYLEY_PORTABLE Index size() { return 1; }
  static CAYLEY_PORTABLE void sync() {}
  template <class V, class Merge>
  static CAYLEY_PORTABLE V reduce(V value, Merge /*merge*/) {
    return value;
  }

  // It is one group of one lane, for the work on tiles.
  [[nodiscard]] static CAYLEY_PORTABLE int group() { return 0; }
  [[nodiscard]] static CAYLEY_PORTABLE int groups() { return 1; }
  [[nodiscard]] static CAYLEY_PORTABLE int lane() { return 0; }
  [[nodiscard]] static CAYLEY_PORTABLE int lanes() { return 1; }
  static CAYLEY_PORTABLE void sync_group() {}
  template <class... V>
  static CAYLEY_PORTABLE void group_sums(V&... /*values*/) {}
};

/// The scratch memory that a call needs for each team, unless it has a function of its own.
template <class T>
std::size_t scratch_bytes(const Pages& /*call*/, Index /*team_size*/) {
  return 0;
}

template <class T>
struct Page {
  T* data;
  Index row_stride, col_stride;

  CAYLEY_PORTABLE T& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }
  [[nodiscard]] CAYLEY_PORTABLE Page<const T> read_only() const { return {data, row_stride, col_stride}; }
};

template <class T>
CAYLEY_PORTABLE Page<T> transposed(Page<T> page) {
  return {page.data, page.col_stride, page.row_stride};
}

template <class T, class Void>
CAYLEY_PORTABLE Page<T> packed_page(Void* pages, const Pages& call, Index page) {
  return {static_cast<T*>(pages) + page * call.rows * call.cols, 1, call.rows};
}

template <class T>
CAYLEY_PORTABLE Page<T> page_of(const detail::StridedPages& pages, Index page) {
  return {static_cast<T*>(pages.data) + page * pages.page, pages.row, pages.col};
}

template <class T>
CAYLEY_PORTABLE Page<const T> original_page(const Factored& call, Index page) {
  const Index* stride = call.a_position.stride;
  return {static_cast<const T*>(call.a) + page * stride[2], stride[0], stride[1]};
}

template <class Team, class Body>
CAYLEY_PORTABLE void share_range(const Team& team, Index begin, Index end, Body body) {
  using Count = decltype(team.rank());
  for (auto i = static_cast<Count>(begin) + team.rank(); i < static_cast<Count>(end); i += team.size()) body(i);
}

/// A member's entries of a page, in column-major order, so that neighbouring members touch neighbouring memory.
template <class Team>
class Cursor {
 public:
  using Count = decltype(std::declval<Team>().rank());

  /// There is at least one row.
  CAYLEY_PORTABLE Cursor(const Team& team, Index rows)
      : rows_(static_cast<Count>(rows)),
        row_step_(team.size() % rows_),
        col_step_(team.size() / rows_),
        row_(team.rank() % rows_),
        col_(team.rank() / rows_) {}

  [[nodiscard]] CAYLEY_PORTABLE Count row() const { return row_; }
  [[nodiscard]] CAYLEY_PORTABLE Count col() const { return col_; }
  [[nodiscard]] CAYLEY_PORTABLE bool is_before(Index cols) const { return col_ < static_cast<Count>(cols); }

  CAYLEY_PORTABLE void advance() {
    row_ += row_step_;
    col_ += col_step_;
    if (row_ >= rows_) {
      row_ -= rows_;
      ++col_;
    }
  }

 private:
  Count rows_, row_step_, col_step_, row_, col_;
};

template <class Team, class Body>
CAYLEY_PORTABLE void share_entries(const Team& team, Index rows, Index cols, Body body) {
  if (rows == 0) return;
  for (Cursor<Team> at(team, rows); at.is_before(cols); at.advance()) body(at.row(), at.col());
}

/// Calls `use(i, j, load(i, j))` for each entry, with several loads under way at once.
template <int Ahead = 4, class Team, class Load, class Use>
CAYLEY_PORTABLE void share_loads(const Team& team, Index rows, Index cols, const Load& load, Use use) {
  if (rows == 0) return;
  for (Cursor<Team> at(team, rows); at.is_before(cols);) {
    using Value = std::remove_cvref_t<decltype(load(at.row(), at.col()))>;
    Value values[Ahead];
    Cursor<Team> ahead = at;
    CAYLEY_UNROLL(Ahead)
    for (int k = 0; k < Ahead; ++k, ahead.advance())
      values[k] = ahead.is_before(cols) ? Value(load(ahead.row(), ahead.col())) : Value{};
    CAYLEY_UNROLL(Ahead)
    for (int k = 0; k < Ahead; ++k, at.advance()) {
      if (at.is_before(cols)) use(at.row(), at.col(), values[k]);
    }
  }
}

template <class Team>
CAYLEY_PORTABLE bool all_agree(const Team& team, bool mine) {
  return team.reduce(mine, [](bool a, bool b) { return a && b; });
}

/// The largest of the members' values, or NaN if one is.
template <class Team>
CAYLEY_PORTABLE double largest(const Team& team, double mine) {
  return team.reduce(mine, [](double a, double b) { return element::larger(a, b); });
}

template <class Team, class T>
CAYLEY_PORTABLE bool all_finite(const Team& team, Page<T> page, Index rows, Index cols) {
  bool finite = true;
  const Index slices = rows == 0 || team.size() < rows ? 1 : team.size() / rows;
  share_entries(team, rows, slices, [&](Index i, Index slice) {
    CAYLEY_UNROLL(4)
    for (Index j = slice; j < cols; j += slices) finite &= element::is_finite(page(i, j));
  });
  return all_agree(team, finite);
}

/// Whether elimination can have divided by this pivot. The reciprocal of a complex one comes out as 0 once the sum
/// of its parts overflows.
template <class T>
CAYLEY_PORTABLE bool is_in_range(T pivot) {
  if constexpr (element::is_complex<T>) {
    return element::is_finite(element::fabs(pivot.re) + element::fabs(pivot.im));
  } else {
    return element::is_finite(pivot);
  }
}

template <class T>
CAYLEY_PORTABLE T nan_entry() {
  const auto nan = element::not_a_number<Real<T>>();
  if constexpr (element::is_complex<T>) {
    return {nan, nan};
  } else {
    return nan;
  }
}

template <class Team, class T>
CAYLEY_PORTABLE void fill_with_nan(const Team& team, Page<T> page, Index rows, Index cols) {
  share_entries(team, rows, cols, [&](Index i, Index j) { page(i, j) = nan_entry<T>(); });
}

}  // namespace cayley::pagewise
