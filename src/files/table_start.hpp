// Where a table's numbers begin, and what the lines above them say about it.
#pragma once

#include "files/table_cells.hpp"
#include "files/text_reader.hpp"

namespace cayley::files {

struct TableStart {
  char delimiter = ',';
  bool is_delimiter_stated = false;  ///< By a line such as sep=;
  Index first_line = 0;              ///< Of the first row of numbers.
  std::size_t margin = 0;            ///< The empty cells with which each row begins.
  std::size_t width = 0;             ///< The cells after the margin, with an index.
  bool ends_empty = false;           ///< That first row has an empty cell after those.
  bool has_index = false;            ///< The first column numbers the rows, and the header gives it no name.
  bool may_have_index = false;       ///< The line above leaves that column without a name, but may be no header.
  std::size_t names = 0;             ///< The cells of the header, or of a title directly above the numbers.
  Index header_line = 0;
};

/// Leaves the reader on the first row of numbers. Refuses to pass over a line that may be a row.
[[nodiscard]] TableStart find_table_start(TextReader& reader, char usual_delimiter);

/// True for 0, 1, 2 and so on, the names that pandas gives to columns that have none.
[[nodiscard]] bool are_column_numbers(std::span<const std::string_view> cells);

}  // namespace cayley::files
