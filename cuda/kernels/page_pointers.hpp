// The arrays of pointers that cuBLAS's batched solvers take, written on the device.
#pragma once

#include "runtime/lane.hpp"

namespace cayley::detail::cuda {

struct PageList {
  void* pages;  ///< Null for no list.
  Index page_bytes;
  void** pointers;
};

/// Points each list at `count` of its pages, from `first` on.
void list_pages(const Lane& lane, Index first, Index count, const PageList& a, const PageList& b);

}  // namespace cayley::detail::cuda
