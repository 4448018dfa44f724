// The rows of a table.
#include "files/slabs.hpp"
#include "files/table.hpp"
#include "files/table_doubts.hpp"
#include "files/table_plain.hpp"
#include "files/table_values.hpp"
#include "support/text.hpp"

namespace cayley::files {
namespace {

/// Read cell by cell before each try of the fast way, which needs the decimal mark and no doubts.
constexpr std::size_t bytes_to_settle = 4096;

void require_same_columns(const TextReader& reader, const TableStart& start, const Cells& cells) {
  for (std::size_t column = 0; column < std::min(start.margin, cells.size()); ++column) {
    if (!cells[column].empty()) reader.fail_at(start.first_line, describe_bad_cell("", column));
  }
  const std::size_t expected = start.margin + start.width;
  if (cells.size() == expected) return;
  if (cells.size() == 1 && !resembles_number(cells[0])) reader.fail(describe_bad_cell(cells[0], 0));
  if (cells.size() < expected && ends_with_empty_cell(reader.text(), start.delimiter)) {
    reader.fail(describe_bad_cell("", cells.size()));
  }
  if (cells.size() > expected && start.ends_empty) reader.fail_at(start.first_line, describe_bad_cell("", expected));
  const bool may_be_one_column = start.delimiter == ',' && cells.size() + expected == 3;
  reader.fail(formatted(
      "the row ends at column {}, but the one on line {} ends at column {}{}", cells.size(), start.first_line, expected,
      may_be_one_column ? "; for one column with decimal commas, begin the file with \"sep=;\"" : ""));
}

template <Element T>
class TableReader {
 public:
  TableReader(const std::string& path, char usual_delimiter)
      : reader_(path),
        start_(find_table_start(reader_, usual_delimiter)),
        cols_(start_.width - (start_.has_index ? 1 : 0)),
        doubts_(reader_, start_, usual_delimiter),
        parser_(reader_, start_.delimiter) {}

  [[nodiscard]] Matrix<T> read() {
    read_line();
    while (read_lines_until(reader_.position() + bytes_to_settle)) {
      if (start_.margin == 0 && doubts_.are_settled()) read_ahead();
    }
    parser_.finish();
    doubts_.finish();
    return to_matrix();
  }

 private:
  void read_line() {
    const std::string_view line = without_comment(reader_.text());
    split(line, start_.delimiter, cells_);
    if (cells_.empty()) return;
    require_same_columns(reader_, start_, cells_);
    doubts_.weigh(line, std::span(cells_).subspan(start_.margin));
    for (std::size_t column = cells_.size() - cols_; column < cells_.size(); ++column) {
      slabs_.back().push_back(parser_.parse(cells_[column], column));
    }
    if (std::ssize(slabs_.back()) >= slab_entries) slabs_.emplace_back();
  }

  /// Returns false at the end of the file.
  bool read_lines_until(std::uintmax_t position) {
    while (reader_.position() < position) {
      if (!reader_.next_line()) return false;
      read_line();
    }
    return true;
  }

  /// Whatever is not plain goes through `read_line`, which alone decides what is refused.
  void read_ahead() {
    const PlainForm form{start_.delimiter, parser_.decimal_mark(), start_.has_index, cols_};
    std::uintmax_t position = reader_.position();
    for (Stretch<T>& stretch : read_stretches<T>(reader_.peek(bytes_for_stretches()), form)) {
      if (stretch.is_plain && reader_.position() == position &&
          doubts_.pass_over(rows_in(stretch.values), stretch.first_index)) {
        reader_.skip(stretch.bytes, stretch.lines);
        slabs_.push_back(std::move(stretch.values));
      }
      position += stretch.bytes;
      read_lines_until(position);
    }
  }

  [[nodiscard]] Index rows_in(const std::vector<T>& slab) const { return static_cast<Index>(slab.size() / cols_); }

  Matrix<T> to_matrix() {
    Index rows = 0;
    for (const std::vector<T>& slab : slabs_) rows += rows_in(slab);
    Matrix<T> result = uninitialized<T>({rows, cols_});
    for (; rows > 0; slabs_.pop_back()) {
      const Index count = rows_in(slabs_.back());
      rows -= count;
      result.block(rows, 0, count, result.cols()).copy_from(slabs_.back(), Layout::row_major);
    }
    return result;
  }

  TextReader reader_;
  TableStart start_;
  std::size_t cols_;
  TableDoubts doubts_;
  CellParser<T> parser_;
  Cells cells_;
  /// The number of rows is not known until the end, and one growing vector would copy them again.
  std::vector<std::vector<T>> slabs_{1};
};

}  // namespace

template <Element T>
Matrix<T> read_table(const std::string& path, char usual_delimiter) {
  return TableReader<T>(path, usual_delimiter).read();
}

template Matrix<float> read_table(const std::string&, char);
template Matrix<double> read_table(const std::string&, char);
template Matrix<std::complex<float>> read_table(const std::string&, char);
template Matrix<std::complex<double>> read_table(const std::string&, char);

}  // namespace cayley::files
