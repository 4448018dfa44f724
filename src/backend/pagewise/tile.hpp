// A small page in a team's scratch memory, which on a GPU is on the chip.
//
// The teams that work on tiles are made of groups, and each group takes a column at a time. They also have `group()`
// and `groups()`, a member's `lane()` among its group's `lanes()`, `sync_group()`, and `group_sums(values...)`, which
// replaces each by its sum over the group.
#pragma once

#include "backend/pagewise/staging.hpp"

namespace cayley::pagewise {

template <class T>
struct Tile {
  T* data;
  int rows, cols, pitch;

  [[nodiscard]] CAYLEY_PORTABLE T* column(int j) const { return data + j * pitch; }
  CAYLEY_PORTABLE T& operator()(int i, int j) const { return data[i + j * pitch]; }
  [[nodiscard]] CAYLEY_PORTABLE Tile columns(int first, int count) const { return {column(first), rows, count, pitch}; }
};

/// Hands out scratch memory. Without any, it only counts.
template <class T>
class Room {
 public:
  CAYLEY_PORTABLE explicit Room(void* scratch) : first_(static_cast<T*>(scratch)) {}

  template <class Item = T>
  CAYLEY_PORTABLE Item* list(int count) {
    T* taken = first_ == nullptr ? nullptr : first_ + used_;
    used_ += static_cast<int>((count * sizeof(Item) + sizeof(T) - 1) / sizeof(T));
    return reinterpret_cast<Item*>(taken);
  }
  /// An odd pitch spreads a row over the banks of shared memory.
  CAYLEY_PORTABLE Tile<T> tile(int rows, int cols) { return {list((rows | 1) * cols), rows, cols, rows | 1}; }

  /// Odd for the same reason, when neighbouring threads have rooms of their own.
  [[nodiscard]] std::size_t bytes() const { return (used_ | 1) * sizeof(T); }

 private:
  T* first_;
  int used_ = 0;
};

template <class Team, class Body>
CAYLEY_PORTABLE void for_groups(const Team& team, int begin, int end, Body body) {
  for (int j = begin + team.group(); j < end; j += team.groups()) body(j);
}

template <class Team, class Body>
CAYLEY_PORTABLE void for_lanes(const Team& team, int begin, int end, Body body) {
  for (int i = begin + team.lane(); i < end; i += team.lanes()) body(i);
}

/// Sets each entry to `entry(i, j)`, and syncs.
template <class T, class Team, class Entry>
CAYLEY_PORTABLE void fill(const Team& team, const Tile<T>& tile, const Entry& entry) {
  share_loads<8>(team, tile.rows, tile.cols, entry, [&](int i, int j, T value) { tile(i, j) = value; });
  team.sync();
}

/// Loads and stages a page, with its largest entry far from underflow.
template <class T, class Team>
CAYLEY_PORTABLE Staged load(const Team& team, Method method, const StridedPages& pages, Index page,
                            const Tile<T>& tile) {
  fill(team, tile, page_of<const T>(pages, page));
  return stage<T>(team, method, tile, tile, tile.rows, tile.cols, safe_exponent<T>);
}

/// The length of a staged column's entries from `begin` to `end`, for a whole group. It does not underflow.
template <class T, class Team>
CAYLEY_PORTABLE Real<T> length(const Team& team, const T* x, int begin, int end) {
  using R = Real<T>;
  constexpr bool is_single = element::is_same<R, float>;
  constexpr R smallest_safe_sum = is_single ? 0x1p-103 : 0x1p-970;
  constexpr R boost = is_single ? 0x1p96 : 0x1p800;
  const auto sum_of_squares = [&](R factor) {
    R sum = 0;
    for_lanes(team, begin, end, [&](int i) { sum += squared(x[i] * factor); });
    team.group_sums(sum);
    return sum;
  };
  const R sum = sum_of_squares(1);
  return sum >= smallest_safe_sum ? element::sqrt(sum) : element::sqrt(sum_of_squares(boost)) * (1 / boost);
}

/// One of the packed pages of a result.
template <class T>
CAYLEY_PORTABLE Page<T> output_page(void* pages, int rows, int cols, Index page) {
  return packed_page<T>(pages, Pages{{}, rows, cols, 0}, page);
}

}  // namespace cayley::pagewise
