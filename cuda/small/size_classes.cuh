// The sizes to which pages are padded. Each has three kernels, so they are few.
#pragma once

#include "small/layout.cuh"

namespace cayley::detail::cuda::small {

template <class... S, class Use>
void with_first_that_fits(Index n, const Use& use) {
  (void)((S::takes(n) && (use.template operator()<S>(), true)) || ...);
}

/// Calls `use.operator()<S>()` with the class for n×n pages, if there is one. Fewer lanes for a page mean fewer
/// shuffles for each product, as far as the registers go.
template <class T, class Use>
void with_size_class(Index n, const Use& use) {
  if constexpr (sizeof(T) == 4) {
    with_first_that_fits<SizeClass<T, 1, 1, 64>, SizeClass<T, 2, 1, 64>, SizeClass<T, 3, 1, 64>, SizeClass<T, 4, 1, 64>,
                         SizeClass<T, 6, 2, 64>, SizeClass<T, 8, 2, 96>, SizeClass<T, 12, 4, 80>,
                         SizeClass<T, 16, 4, 128>, SizeClass<T, 20, 8, 128>, SizeClass<T, 24, 8, 128>,
                         SizeClass<T, 28, 16, 128>, SizeClass<T, 32, 16, 128>, SizeClass<T, 64, 32, 168>,
                         SizeClass<T, 96, 32, 80, 12>, SizeClass<T, 128, 32, 128, 16>>(n, use);
  } else if constexpr (element::is_same<T, double>) {
    with_first_that_fits<SizeClass<T, 1, 1, 64>, SizeClass<T, 2, 1, 40>, SizeClass<T, 3, 1, 72>, SizeClass<T, 4, 1, 96>,
                         SizeClass<T, 6, 2, 96>, SizeClass<T, 8, 4, 80>, SizeClass<T, 12, 4, 128>,
                         SizeClass<T, 16, 8, 128>, SizeClass<T, 20, 8, 168>, SizeClass<T, 24, 8, 224>,
                         SizeClass<T, 28, 16, 168>, SizeClass<T, 32, 16, 168>, SizeClass<T, 48, 32, 96, 12>,
                         SizeClass<T, 64, 32, 80, 8>, SizeClass<T, 96, 32, 128, 12>, SizeClass<T, 128, 32, 128, 8>>(
        n, use);
  } else if constexpr (sizeof(T) == 8) {
    with_first_that_fits<SizeClass<T, 2, 1, 64>, SizeClass<T, 4, 2, 64>, SizeClass<T, 8, 4, 80>,
                         SizeClass<T, 16, 8, 128>, SizeClass<T, 24, 16, 168>, SizeClass<T, 32, 32, 128>,
                         SizeClass<T, 64, 32, 80, 8>, SizeClass<T, 96, 32, 128, 12>, SizeClass<T, 128, 32, 128, 8>>(
        n, use);
  } else {
    // A page of 128×128 would fill all of a multiprocessor's registers.
    with_first_that_fits<SizeClass<T, 2, 1, 96>, SizeClass<T, 4, 2, 96>, SizeClass<T, 8, 8, 96>,
                         SizeClass<T, 16, 16, 128>, SizeClass<T, 24, 32, 168>, SizeClass<T, 32, 32, 200>,
                         SizeClass<T, 64, 32, 128, 8>, SizeClass<T, 96, 32, 168, 8>>(n, use);
  }
}

}  // namespace cayley::detail::cuda::small
