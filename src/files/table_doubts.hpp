// Second readings of a table, which only all of its rows together can rule out.
#pragma once

#include "files/table_start.hpp"

#include <optional>

namespace cayley::files {

class TableDoubts {
 public:
  TableDoubts(const TextReader& reader, const TableStart& start, char usual_delimiter);

  /// Takes each row in turn: its line, and its cells after the margin. Refuses an index that does not count.
  void weigh(std::string_view line, std::span<const std::string_view> cells);
  /// Whether further rows can tell nothing new.
  [[nodiscard]] bool are_settled() const;
  /// Counts rows without weighing them. Returns false, and counts none, if their index does not follow on.
  [[nodiscard]] bool pass_over(Index rows, std::optional<Index> first_index);
  /// Refuses the table if a second reading still stands.
  void finish() const;

 private:
  void weigh_index(std::string_view cell);
  void weigh_single_column(std::string_view line, std::span<const std::string_view> cells);

  const TextReader& reader_;
  TableStart start_;
  Index rows_ = 0;
  Index first_index_ = 0;

  bool may_have_index_;            ///< The header is one name short, and the first column counts.
  bool may_have_numbered_header_;  ///< The first row is 0, 1, 2, and no other holds an integer.
  bool may_have_quoted_header_;    ///< The first row is in quotes that it does not need, and no other is.
  bool may_be_single_column_;      ///< Every line is also one number, such as 1,5 or 1 234.
  bool hints_at_single_column_;    ///< Without a hint, 1,5 is two cells, as in any CSV file.
};

}  // namespace cayley::files
