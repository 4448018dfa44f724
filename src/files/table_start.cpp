#include "files/table_start.hpp"

#include "files/numbers.hpp"
#include "files/table_values.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cayley::files {
namespace {

/// A file with more text than this above its first row of numbers is not a table.
constexpr std::size_t most_text_lines = 1000;

bool is_word(std::string_view cell) { return !cell.empty() && !resembles_number(cell); }

std::size_t margin_of(const Cells& cells) {
  return static_cast<std::size_t>(std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin());
}

std::size_t count_numbers(const Cells& cells) {
  return static_cast<std::size_t>(std::ranges::count_if(cells, resembles_number));
}

/// pandas begins with ,0,1,2 when neither the index nor the columns have names.
bool is_numbered_header(const Cells& cells) {
  return cells.size() > 1 && cells[0].empty() && are_column_numbers(std::span(cells).subspan(1));
}

class StartFinder {
 public:
  StartFinder(TextReader& reader, char usual_delimiter) : reader_(reader), usual_delimiter_(usual_delimiter) {}

  [[nodiscard]] TableStart find() {
    if (!find_row()) fail_without_row();
    start_.first_line = reader_.line();
    start_.margin = margin_of(row_);
    start_.width = row_.size() - start_.margin;
    if (start_.width == 0) reader_.fail(describe_bad_cell("", 0));
    start_.ends_empty = ends_with_empty_cell(reader_.text(), start_.delimiter);
    weigh_indented_comment();
    if (above_.empty()) return start_;

    const bool has_header = read_header(above_.back());
    for (const Text& text : above_) {
      const bool is_last = &text == &above_.back();
      if (!is_last || !start_.has_index) require_no_row(text, has_header && !is_last);
    }
    return start_;
  }

 private:
  struct Text {
    Index line = 0, last_line = 0;
    std::string content;
  };

  bool find_row() {
    while (above_.size() < most_text_lines && reader_.next_line()) {
      if (reader_.text().contains('\0')) {
        reader_.fail("the file is not plain text; it may be compressed, a workbook, or UTF-16 with no byte-order mark");
      }
      if (read_stated_delimiter()) continue;
      const std::string_view line = without_comment(reader_.text());
      start_.delimiter = delimiter_in(line);
      const bool is_closed = split(line, start_.delimiter, row_);
      if (row_.empty()) {
        if (reader_.text().starts_with('\t')) indented_ = {reader_.line(), reader_.line(), std::string(reader_.text())};
        continue;
      }
      if (std::ranges::none_of(row_, is_word) && !is_numbered_header(row_)) return true;
      above_.push_back({reader_.line(), reader_.line(), std::string(reader_.text())});
      if (!is_closed) read_to_closing_quote(above_.back());
    }
    return false;
  }

  /// Excel takes its delimiter from a line such as sep=; which may be in quotes.
  bool read_stated_delimiter() {
    std::string_view line = reader_.rest();
    if (line.starts_with('"')) line.remove_prefix(1);
    if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return false;
    if (!std::string_view(",;|:\t ").contains(line[4])) {
      reader_.fail(formatted("the delimiter is {}, but it must be a tab, a space or one of , ; | :",
                             in_quotes(line.substr(4, 1))));
    }
    start_.delimiter = line[4];
    start_.is_delimiter_stated = true;
    return true;
  }

  [[nodiscard]] char delimiter_in(std::string_view line) const {
    return start_.is_delimiter_stated ? start_.delimiter : delimiter_of(line, usual_delimiter_);
  }

  /// A column's name may have line breaks in it.
  void read_to_closing_quote(Text& text) {
    do {
      if (!reader_.next_line()) reader_.fail_at(text.line, "a quote is not closed");
      text.content += reader_.text();
    } while (std::ranges::count(reader_.text(), '"') % 2 == 0);
    text.last_line = reader_.line();
  }

  /// Between tabs, a header that skips the index and goes on with a name like "% change" is also a comment.
  void weigh_indented_comment() {
    if (start_.delimiter != '\t' || indented_.line + 1 != start_.first_line || !above_.empty()) return;
    Cells cells;
    split(indented_.content, start_.delimiter, cells);
    start_.may_have_index = cells.size() == row_.size() && margin_of(cells) == start_.margin + 1;
    start_.header_line = indented_.line;
  }

  /// Whether the last line of text names every column.
  bool read_header(const Text& text) {
    Cells cells;
    split(text.content, start_.delimiter, cells);
    const std::size_t margin = margin_of(cells);
    const std::size_t names = cells.size() - margin;
    const bool is_as_wide = cells.size() == row_.size();
    if (is_as_wide && margin < start_.margin) reader_.fail(describe_bad_cell("", margin));

    const bool has_only_names = count_numbers(cells) == 0 || is_numbered_header(cells);
    // R's write.table gives the index no cell in the header, and quotes it along with the names.
    const bool is_from_r = text.content.starts_with('"') && reader_.rest().starts_with('"') &&
                           std::ranges::count(reader_.rest(), '"') == 2;
    start_.has_index = names > 0 && names + 1 == start_.width && has_only_names && (is_as_wide || is_from_r);

    const bool is_padded_title = names == 1 && trimmed(text.content).ends_with(start_.delimiter);
    if (!is_as_wide && !start_.has_index && (is_padded_title || text.last_line + 1 != reader_.line())) return false;
    start_.names = names;
    start_.header_line = text.line;
    start_.may_have_index = !start_.has_index && start_.delimiter == blanks && names > 0 && names + 1 == start_.width;
    if (!is_as_wide && !start_.has_index && names > 1 && start_.delimiter != blanks) {
      if (start_.ends_empty && cells.size() > row_.size()) reader_.fail(describe_bad_cell("", row_.size()));
      reader_.fail(
          formatted("the row has {} cells, but the header on line {} has {}; if that line is a title, put # "
                    "before it",
                    row_.size(), text.line, cells.size()));
    }
    return is_as_wide && has_only_names;
  }

  /// A title may hold a number, as in "Sales in 2024", so long as it does not look like a row with a fault.
  void require_no_row(const Text& text, bool is_above_header) const {
    Cells cells;
    split(text.content, start_.delimiter, cells);
    const std::size_t numbers = count_numbers(cells);
    if (numbers == 0) return;
    const bool is_prose = cells.size() == 1 || (std::cmp_less_equal(numbers, std::ranges::count_if(cells, is_word)) &&
                                                (start_.delimiter == blanks || is_word(cells[0])));
    if (is_prose && (is_above_header || (cells.size() != row_.size() && numbers < start_.width))) return;
    fail_as_row(text, cells);
  }

  [[noreturn]] void fail_as_row(const Text& text, const Cells& cells) const {
    auto bad = std::ranges::find_if(cells, is_word);
    if (bad == cells.end()) bad = cells.begin();
    reader_.fail_at(text.line, formatted("the line is neither a row nor a header: {}",
                                         describe_bad_cell(*bad, static_cast<std::size_t>(bad - cells.begin()))));
  }

  /// Blames the line with the most numbers, which is likely a row with a label.
  [[noreturn]] void fail_without_row() const {
    Cells cells;
    const auto numbers_in = [&](const Text& text) {
      split(text.content, delimiter_in(text.content), cells);
      return count_numbers(cells);
    };
    const auto best = std::ranges::max_element(above_, {}, numbers_in);
    if (best != above_.end() && numbers_in(*best) > 0) fail_as_row(*best, cells);
    if (above_.size() == most_text_lines) reader_.fail("the file has had no row of numbers so far");
    reader_.fail_at(0, reader_.line() == 0 ? "the file is empty" : "the file has no row of numbers");
  }

  TextReader& reader_;
  char usual_delimiter_;
  TableStart start_;
  Cells row_;
  std::vector<Text> above_;
  Text indented_;  ///< The last comment that began with a tab.
};

}  // namespace

TableStart find_table_start(TextReader& reader, char usual_delimiter) {
  return StartFinder(reader, usual_delimiter).find();
}

bool are_column_numbers(std::span<const std::string_view> cells) {
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (cells[k] != std::to_string(k)) return false;
  }
  return true;
}

}  // namespace cayley::files
