#include "files/table_doubts.hpp"

#include "files/numbers.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cayley::files {
namespace {

bool is_integer(std::string_view cell) {
  Index ignored = 0;
  return parse_integer(cell, ignored) == std::errc();
}

bool is_one_number(std::string_view line) {
  std::string respelled(line);
  std::ranges::replace(respelled, ',', '.');
  double ignored = 0;
  return parse_real(respelled, ignored) == std::errc() || has_thousands_separator(line);
}

bool is_needlessly_quoted(std::string_view line, std::span<const std::string_view> cells) {
  const auto has_comma = [](std::string_view cell) { return std::ranges::contains(cell, ','); };
  return std::ranges::count(line, '"') >= 2 * std::ssize(cells) && std::ranges::none_of(cells, has_comma);
}

}  // namespace

TableDoubts::TableDoubts(const TextReader& reader, const TableStart& start, char usual_delimiter)
    : reader_(reader),
      start_(start),
      may_have_index_(start.may_have_index),
      may_have_numbered_header_(start.names != start.width && !start.has_index),
      may_have_quoted_header_(may_have_numbered_header_),
      may_be_single_column_(start.width > 1 && start.margin == 0 && !start.has_index && !start.is_delimiter_stated &&
                            start.names != start.width),
      hints_at_single_column_(start.names == 1 || (start.delimiter == ',' && usual_delimiter != ',')) {}

void TableDoubts::weigh(std::string_view line, std::span<const std::string_view> cells) {
  if (start_.has_index || may_have_index_) weigh_index(cells[0]);
  if (may_be_single_column_) weigh_single_column(line, cells);
  if (may_have_numbered_header_) {
    may_have_numbered_header_ = rows_ == 0 ? are_column_numbers(cells) : std::ranges::none_of(cells, is_integer);
  }
  if (may_have_quoted_header_) {
    may_have_quoted_header_ = rows_ == 0 ? is_needlessly_quoted(line, cells) : !std::ranges::contains(line, '"');
  }
  ++rows_;
}

void TableDoubts::weigh_index(std::string_view cell) {
  if (rows_ == 0 && cell == "1") first_index_ = 1;
  Index index = 0;
  if (parse_integer(cell, index) == std::errc() && index == first_index_ + rows_) return;
  may_have_index_ = false;
  if (!start_.has_index) return;
  reader_.fail(
      formatted("the first column has no name, but {} does not count the rows as an index would; name the "
                "column to keep it, or save the table without it",
                in_quotes(cell)));
}

void TableDoubts::weigh_single_column(std::string_view line, std::span<const std::string_view> cells) {
  may_be_single_column_ = is_one_number(trimmed(line));
  // As cells, the halves of -0,5 and 3,07 and 3,14159265359 would be odd.
  const bool is_like_decimals = cells[1].size() > 10 || (cells[1].size() > 1 && cells[1].starts_with('0'));
  if (cells[0] == "-0" || is_like_decimals) hints_at_single_column_ = true;
}

bool TableDoubts::are_settled() const {
  return !may_have_index_ && !may_have_numbered_header_ && !may_have_quoted_header_ && !may_be_single_column_;
}

bool TableDoubts::pass_over(Index rows, std::optional<Index> first_index) {
  if (first_index && first_index != first_index_ + rows_) return false;
  rows_ += rows;
  return true;
}

void TableDoubts::finish() const {
  if (may_have_index_ && rows_ > 1) {
    reader_.fail_at(start_.header_line,
                    "the line has one name fewer than the table has columns, and the first column may be an index; "
                    "put # before the line to keep that column, or save the table without it");
  }
  if (may_have_numbered_header_ && rows_ > 1) {
    reader_.fail_at(start_.first_line,
                    "the line may be a row, or the column numbers that pandas writes as a header; put # before a "
                    "header, or begin a row with 0.0");
  }
  if (may_have_quoted_header_ && rows_ > 1) {
    reader_.fail_at(start_.first_line,
                    "the line may be a row, or a header, since no other has quotes; put # before a header, or remove a "
                    "row's quotes");
  }
  if (may_be_single_column_ && hints_at_single_column_) {
    reader_.fail_at(start_.first_line,
                    formatted("each line may be {} cells, or one number with a decimal comma or thousands separator; "
                              "begin the file with \"sep={}\" for cells, or \"sep=;\" for one number",
                              start_.width, start_.delimiter));
  }
}

}  // namespace cayley::files
