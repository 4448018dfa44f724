// Numbers to and from text. Nothing here depends on the locale.
#pragma once

#include <cayley/types.hpp>

#include <string>
#include <string_view>
#include <system_error>

namespace cayley::files {

template <RealElement R>
inline constexpr std::string_view name_of = std::same_as<R, float> ? "float" : "double";

[[nodiscard]] std::string lower_case(std::string_view text);

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// These are std::from_chars for a whole word, which may begin with a plus sign.
[[nodiscard]] std::errc parse_integer(std::string_view word, Index& value);
/// The nearest R. A number too large for R is out of range, and one too small becomes zero.
template <RealElement R>
[[nodiscard]] std::errc parse_real(std::string_view word, R& value);

/// Appends the fewest digits that give the value back, also to a reader that rounds to a double first.
template <RealElement R>
void append_real(std::string& text, R value);

}  // namespace cayley::files
