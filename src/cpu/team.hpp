// The team of one host thread. The page algorithms find these overloads, whose plain loops vectorise.
#pragma once

#include "backend/pagewise/team.hpp"
#include "cpu/vectorised.hpp"

namespace cayley::detail::cpu {

struct HostTeam : pagewise::SoloTeam {};

template <class Body>
void share_entries(const HostTeam& /*team*/, Index rows, Index cols, Body body) {
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) body(i, j);
  }
}

template <int Ahead = 1, class Load, class Use>
void share_loads(const HostTeam& team, Index rows, Index cols, const Load& load, Use use) {
  share_entries(team, rows, cols, [&](Index i, Index j) { use(i, j, load(i, j)); });
}

template <class T>
bool all_finite(const HostTeam& team, pagewise::Page<T> page, Index rows, Index cols) {
  if (page.row_stride != 1) return pagewise::all_finite(team, page, rows, cols);
  using Real = element::Real<std::remove_const_t<T>>;
  const bool is_packed = page.col_stride == rows;
  const Index numbers = (is_packed ? rows * cols : rows) * (element::is_complex<std::remove_const_t<T>> ? 2 : 1);
  int faults = 0;
  vectorised([&] {
    for (Index j = 0; j < (is_packed ? 1 : cols); ++j) {
      const Real* line = reinterpret_cast<const Real*>(page.data + j * page.col_stride);
      for (Index i = 0; i < numbers; ++i) faults |= element::is_finite(line[i]) ? 0 : 1;
    }
  });
  return faults == 0;
}

}  // namespace cayley::detail::cpu
