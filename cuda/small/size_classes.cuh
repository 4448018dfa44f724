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
    with_first_that_fits<SizeClass<T, 1, 2, 2, 32>, SizeClass<T, 1, 3, 3, 32>, SizeClass<T, 1, 4, 4, 32>,
                         SizeClass<T, 2, 3, 6, 32>, SizeClass<T, 2, 4, 8, 24>, SizeClass<T, 4, 3, 12, 24>,
                         SizeClass<T, 8, 2, 16, 24>, SizeClass<T, 8, 3, 24, 16>, SizeClass<T, 16, 2, 32, 16>,
                         SizeClass<T, 32, 2, 16, 6>, SizeClass<T, 32, 3, 12, 3>, SizeClass<T, 32, 4, 16, 2>>(n, use);
  } else if constexpr (element::is_same<T, double>) {
    with_first_that_fits<SizeClass<T, 1, 2, 2, 32>, SizeClass<T, 1, 3, 3, 32>, SizeClass<T, 1, 4, 4, 24>,
                         SizeClass<T, 2, 3, 6, 24>, SizeClass<T, 4, 2, 8, 24>, SizeClass<T, 4, 3, 12, 16>,
                         SizeClass<T, 8, 2, 16, 16>, SizeClass<T, 8, 3, 24, 8>, SizeClass<T, 16, 2, 32, 12>,
                         SizeClass<T, 32, 2, 8, 3>, SizeClass<T, 32, 3, 12, 2>, SizeClass<T, 32, 4, 8, 1>>(n, use);
  } else if constexpr (sizeof(T) == 8) {
    with_first_that_fits<SizeClass<T, 1, 2, 2, 24>, SizeClass<T, 1, 4, 4, 20>, SizeClass<T, 4, 2, 8, 20>,
                         SizeClass<T, 8, 2, 16, 16>, SizeClass<T, 32, 1, 32, 16>, SizeClass<T, 32, 2, 8, 3>,
                         SizeClass<T, 32, 4, 8, 1>>(n, use);
  } else {
    // A page of 128×128 would fill all of a multiprocessor's registers.
    with_first_that_fits<SizeClass<T, 1, 2, 2, 20>, SizeClass<T, 2, 2, 4, 20>, SizeClass<T, 8, 1, 8, 20>,
                         SizeClass<T, 16, 1, 16, 16>, SizeClass<T, 32, 1, 32, 8>, SizeClass<T, 32, 2, 8, 2>,
                         SizeClass<T, 32, 3, 8, 1>>(n, use);
  }
}

}  // namespace cayley::detail::cuda::small
