// The arrays of pointers that cuBLAS's batched solvers take, written on the device.
#pragma once

#include "backend/vendor.hpp"
#include "runtime/lane.hpp"

namespace cayley::detail::cuda {

struct PageList {
  void* pages;  ///< Null for no list.
  Index page_bytes;
  void** pointers = nullptr;
};

/// Points each list at `count` of its pages, from `first` on.
void list_pages(const Lane& lane, Index first, Index count, const PageList& a, const PageList& b);

/// Calls `body(first page, pages, pointers to those of A, pointers to those of B)` for each group of at most `most`.
template <class Body>
void for_page_groups(Lane& lane, Index pages, Index most, PageList a, PageList b, const Body& body) {
  const Index group = std::min(pages, most);
  a.pointers = static_cast<void**>(lane.allocate(2 * group * sizeof(void*)));
  b.pointers = a.pointers + group;
  for (Index first = 0; first < pages; first += group) {
    const Index count = std::min(group, pages - first);
    list_pages(lane, first, count, a, b);
    body(first, narrow(count), AnyPointer(static_cast<void*>(a.pointers)), AnyPointer(static_cast<void*>(b.pointers)));
  }
}

}  // namespace cayley::detail::cuda
