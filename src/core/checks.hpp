// Checks that many operations share. Each message starts with the operation's name.
#pragma once

#include <cayley/detail/readable.hpp>
#include <cayley/errors.hpp>

#include "backend/calls.hpp"
#include "support/fail.hpp"

#include <format>

template <>
struct std::formatter<cayley::Shape> : std::formatter<std::string> {
  /// As a template, this would add seconds to the compilation of each file that uses it.
  std::format_context::iterator format(const cayley::Shape& shape, std::format_context& context) const;
};

namespace cayley::detail {

constexpr Index count(const Shape& shape) { return shape.rows * shape.cols * shape.pages; }
constexpr Shape transposed(const Shape& shape) { return {shape.cols, shape.rows, shape.pages}; }

inline constexpr Index most_entries = Index{1} << 58;

/// No extent is negative, and no size or offset in bytes can overflow.
void require_valid(const char* operation, const Shape& shape);
void require_square(const char* operation, const char* name, const Shape& shape);
void require_block(const char* operation, const Shape& whole, Index row, Index col, Index rows, Index cols);
void require_pages(const char* operation, const Shape& whole, Index first, Index count);
void require_entry(const char* operation, const Shape& whole, Index row, Index col, Index page);

/// The leading dimension of a valid shape in that layout: the one given, if that is enough, or else the smallest.
[[nodiscard]] Index checked_pitch(const char* operation, const Shape& shape, Layout layout,
                                  std::optional<Index> leading_dimension);

/// The pages of a result, where one page pairs with many.
[[nodiscard]] Index pair_pages(const char* operation, const Shape& a, const Shape& b);

}  // namespace cayley::detail
