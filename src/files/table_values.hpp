// The number in a cell of a table.
#pragma once

#include "files/text_reader.hpp"

#include <string>

namespace cayley::files {

/// Reads cells of the reader's current line, and sees to it that the whole table has one clear decimal mark.
template <Element T>
class CellParser {
 public:
  CellParser(const TextReader& reader, char delimiter) : reader_(reader), delimiter_(delimiter) {}

  /// `column` counts from 0.
  [[nodiscard]] T parse(std::string_view cell, std::size_t column);
  /// A point or a comma, or 0 while there is none or it may be a thousands separator.
  [[nodiscard]] char decimal_mark() const { return is_mark_decimal_ ? mark_ : '\0'; }
  /// Refuses a table in which every mark could be a thousands separator.
  void finish() const;

 private:
  [[nodiscard]] std::errc parse_part(std::string_view text, Real<T>& value);
  [[nodiscard]] std::errc parse_complex(std::string_view cell, std::complex<Real<T>>& value);
  void note_mark(char mark, std::string_view text);

  const TextReader& reader_;
  char delimiter_;
  char mark_ = '\0';  ///< A point or a comma, once a number has had one.
  bool is_mark_decimal_ = false;
  std::string first_marked_;
  Index first_marked_line_ = 0;
  std::string respelled_;
};

/// Why a cell is not a number, and what to do about it. `column` counts from 0.
[[nodiscard]] std::string describe_bad_cell(std::string_view cell, std::size_t column);

}  // namespace cayley::files
