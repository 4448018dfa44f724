#include "core/checks.hpp"

#include <cayley/matrix.hpp>

#include <algorithm>

std::format_context::iterator std::formatter<cayley::Shape>::format(const cayley::Shape& shape,
                                                                    std::format_context& context) const {
  return std::formatter<std::string>::format(cayley::detail::describe(shape), context);
}

namespace cayley::detail {

void require_valid(const char* operation, const Shape& shape) {
  Index entries = 1;
  for (const Index extent : {shape.rows, shape.cols, shape.pages}) {
    if (extent < 0) fail(operation, "the shape {} has a negative extent", shape);
    if (__builtin_mul_overflow(entries, std::max<Index>(extent, 1), &entries) || entries > most_entries) {
      fail(operation, "the shape {} is too large: its size overflows", shape);
    }
  }
}

void require_square(const char* operation, const char* name, const Shape& shape) {
  if (shape.rows != shape.cols) fail(operation, "{} is {}, but it must be square", name, shape);
}

void require_block(const char* operation, const Shape& whole, Index row, Index col, Index rows, Index cols) {
  if (std::min({row, col, rows, cols}) < 0 || rows > whole.rows - row || cols > whole.cols - col) {
    fail(operation, "the {}x{} block at ({}, {}) is out of range for a {} matrix", rows, cols, row, col, whole);
  }
}

void require_pages(const char* operation, const Shape& whole, Index first, Index count) {
  if (first < 0 || count < 0 || count > whole.pages - first) {
    fail(operation, "{} page(s) from page {} on are out of range for a {} matrix", count, first, whole);
  }
}

void require_entry(const char* operation, const Shape& whole, Index row, Index col, Index page) {
  if (std::min({row, col, page}) < 0 || row >= whole.rows || col >= whole.cols || page >= whole.pages) {
    fail(operation, "entry ({}, {}) of page {} is out of range for a {} matrix", row, col, page, whole);
  }
}

void require_one_page(const char* operation, const Shape& shape) {
  if (shape.pages != 1) fail(operation, "this needs one page, but the shape is {}", shape);
}

Index checked_pitch(const char* operation, const Shape& shape, Layout layout, std::optional<Index> leading_dimension) {
  require_valid(operation, shape);
  const auto [length, lines, pages] = layout == Layout::row_major ? transposed(shape) : shape;
  const Index pitch = leading_dimension.value_or(length);
  if (pitch < length) {
    fail(operation, "the leading dimension is {}, but a {} matrix in this layout needs at least {}", pitch, shape,
         length);
  }
  require_valid(operation, {pitch, lines, pages});
  return pitch;
}

Index pair_pages(const char* operation, const Shape& a, const Shape& b) {
  if (a.pages != b.pages && a.pages != 1 && b.pages != 1) {
    fail(operation, "the operands are {} and {}, but their pages must be as many, or one", a, b);
  }
  return a.pages == 1 ? b.pages : a.pages;
}

void throw_ragged(const char* operation, Index row, std::size_t length, std::size_t first_length) {
  fail(operation, "row {} has {} entries, but row 0 has {}", row, length, first_length);
}

}  // namespace cayley::detail
