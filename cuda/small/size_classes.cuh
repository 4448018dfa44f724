// The sizes to which pages are padded. Each is one kernel, so they are few.
#pragma once

#include "small/layout.cuh"

namespace cayley::detail::cuda::small {

template <class... S, class Use>
void with_first_that_fits(Index n, const Use& use) {
  (void)((n <= S::size && (use.template operator()<S>(), true)) || ...);
}

/// Calls `use.operator()<S>()` with the class for n×n pages, if there is one. More rows for a lane mean fewer reads of
/// the pivot row for each product, as far as the registers go.
template <class T, class Use>
void with_size_class(Index n, const Use& use) {
  if constexpr (sizeof(T) == 4) {
    with_first_that_fits<SizeClass<T, 1, 1, 1, 64>, SizeClass<T, 1, 2, 2, 64>, SizeClass<T, 1, 3, 3, 64>,
                         SizeClass<T, 1, 4, 4, 64>, SizeClass<T, 2, 3, 6, 64>, SizeClass<T, 4, 2, 8, 64>,
                         SizeClass<T, 4, 3, 12, 80>, SizeClass<T, 8, 2, 16, 72>, SizeClass<T, 8, 3, 24, 128>,
                         SizeClass<T, 16, 2, 32, 128>, SizeClass<T, 32, 2, 16, 80>, SizeClass<T, 32, 3, 12, 80>,
                         SizeClass<T, 32, 4, 16, 128>>(n, use);
  } else if constexpr (element::is_same<T, double>) {
    with_first_that_fits<SizeClass<T, 1, 1, 1, 64>, SizeClass<T, 1, 2, 2, 64>, SizeClass<T, 1, 3, 3, 64>,
                         SizeClass<T, 1, 4, 4, 96>, SizeClass<T, 2, 3, 6, 96>, SizeClass<T, 4, 2, 8, 80>,
                         SizeClass<T, 4, 3, 12, 128>, SizeClass<T, 8, 2, 16, 128>, SizeClass<T, 8, 3, 20, 168, 2, 20>,
                         SizeClass<T, 16, 2, 24, 168, 2, 24>, SizeClass<T, 16, 2, 28, 168, 2, 28>,
                         SizeClass<T, 16, 2, 32, 168>, SizeClass<T, 32, 2, 12, 96, 2, 48>, SizeClass<T, 32, 2, 8, 80>,
                         SizeClass<T, 32, 3, 12, 128>, SizeClass<T, 32, 4, 8, 128>>(n, use);
  } else if constexpr (sizeof(T) == 8) {
    with_first_that_fits<SizeClass<T, 2, 1, 2, 64>, SizeClass<T, 2, 2, 4, 64>, SizeClass<T, 4, 2, 8, 80>,
                         SizeClass<T, 8, 2, 16, 128>, SizeClass<T, 32, 1, 32, 128>, SizeClass<T, 32, 2, 8, 80>,
                         SizeClass<T, 32, 4, 8, 128>>(n, use);
  } else {
    // A page of 128×128 would fill all of a multiprocessor's registers.
    with_first_that_fits<SizeClass<T, 2, 1, 2, 80>, SizeClass<T, 2, 2, 4, 96>, SizeClass<T, 8, 1, 8, 96>,
                         SizeClass<T, 16, 1, 16, 128>, SizeClass<T, 32, 1, 32, 200>, SizeClass<T, 32, 2, 8, 128>,
                         SizeClass<T, 32, 3, 8, 168>>(n, use);
  }
}

}  // namespace cayley::detail::cuda::small
