#include "case.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <stdexcept>

namespace bench {

Size::Size(std::string text) : text_(std::move(text)) {
  constexpr std::string_view block_suffix = ":block";
  // Low enough that no count of bytes or operations overflows, and beyond any memory.
  constexpr double largest_product = 0x1p50;

  std::string_view rest = text_;
  is_block_ = rest.ends_with(block_suffix);
  if (is_block_) rest.remove_suffix(block_suffix.size());

  double product = 1;
  for (std::size_t start = 0; start <= rest.size();) {
    const std::size_t end = std::min(rest.find('x', start), rest.size());
    Index extent = 0;
    const auto [stop, error] = std::from_chars(rest.data() + start, rest.data() + end, extent);
    if (error != std::errc() || stop != rest.data() + end || extent < 1 || extents_.size() == 4) {
      throw std::invalid_argument(std::format(
          "'{}' is not a size: write one to four positive extents, as in 1000, 4x4x1000 or 30x40:block", text_));
    }
    extents_.push_back(extent);
    product *= static_cast<double>(extent);
    start = end + 1;
  }
  if (extents_.size() == 1) product *= product;
  if (product > largest_product) throw std::invalid_argument(std::format("the size {} is too large", text_));
}

Index Size::extent(std::size_t position) const { return extents_[std::min(position, extents_.size() - 1)]; }

Index Size::pages(std::size_t position) const { return position < extents_.size() ? extents_[position] : 1; }

Shape Size::shape() const {
  if (extents_.size() > 3) throw std::invalid_argument("this operation takes at most three extents, RxCxP");
  return {extent(0), extent(1), pages(2)};
}

}  // namespace bench
