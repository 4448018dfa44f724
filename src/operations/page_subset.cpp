#include "operations/page_subset.hpp"

#include "core/window.hpp"

namespace cayley::detail {

PageSubset::PageSubset(Backend& backend, const std::vector<Index>& positions)
    : positions_(from_host("pages", Type::int64, {1, 1, positions.size()}, positions.data(),
                           {positions.size(), Layout::col_major, {}}, backend.device())) {}

Window PageSubset::take(const Window& all) const {
  if (all.shape.pages == 1) return all;
  Window few = allocate(all.storage->backend(), all.type, {all.shape.rows, all.shape.cols, positions_.shape.pages});
  move(few, all, false);
  return few;
}

void PageSubset::put(const Window& packed, const Window& all) const { move(packed, all, true); }

void PageSubset::move(const Window& few, const Window& all, bool scatters) const {
  const auto [rows, cols, pages] = few.shape;
  Submission call;
  call.submit(pagewise::MovePages{{few.type, rows, cols, pages},
                                  scatters ? call.read(few) : call.write(few),
                                  strided(scatters ? call.write(all) : call.read(all), all),
                                  static_cast<Index*>(call.read(positions_)),
                                  scatters});
}

std::vector<Index> pages_not_below(const std::vector<double>& numbers, double limit) {
  std::vector<Index> pages;
  for (Index page = 0; page < std::ssize(numbers); ++page) {
    if (!(numbers[page] < limit)) pages.push_back(page);
  }
  return pages;
}

}  // namespace cayley::detail
