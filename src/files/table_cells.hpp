// The cells of one line of a table.
//
// Debian's CSV parsers do not fit. libfccp fixes the delimiter and the number of columns at compile time. libcsv must
// be told the delimiter, knows no runs of spaces or comments, and copies each cell a byte at a time.
#pragma once

#include <string_view>
#include <vector>

namespace cayley::files {

using Cells = std::vector<std::string_view>;

/// As a delimiter, this stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

[[nodiscard]] std::string_view trimmed(std::string_view text);

/// The line's cells without their quotes and padding, up to the last that is not empty. Returns false if a quote
/// stays open.
bool split(std::string_view line, char delimiter, Cells& cells);

/// Whether `split` leaves out an empty cell at the end.
[[nodiscard]] bool ends_with_empty_cell(std::string_view line, char delimiter);

/// The delimiter that a row of numbers shows, or `usual` if it shows none.
[[nodiscard]] char delimiter_of(std::string_view line, char usual);

/// The line up to a comment, which begins with #, or fills the line and begins with % or //.
[[nodiscard]] std::string_view without_comment(std::string_view line);

/// NA, #DIV/0! and other words that programs write in place of a number.
[[nodiscard]] bool is_placeholder(std::string_view cell);

/// True for what may be data, such as 5%, $3 and NA, and so must never be passed over as a column's name.
[[nodiscard]] bool resembles_number(std::string_view cell);

/// True for the likes of 1,234 and -12.345.678,9.
[[nodiscard]] bool has_thousands_separator(std::string_view cell);

}  // namespace cayley::files
