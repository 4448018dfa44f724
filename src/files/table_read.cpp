// The rows of a table.
#include "files/slabs.hpp"
#include "files/table.hpp"
#include "files/table_doubts.hpp"
#include "files/table_values.hpp"

#include <fmt/format.h>

namespace cayley::files {
namespace {

void require_same_columns(const TextReader& reader, const TableStart& start, const Cells& cells) {
  for (std::size_t column = 0; column < std::min(start.margin, cells.size()); ++column) {
    if (!cells[column].empty()) reader.fail_at(start.first_line, describe_bad_cell("", column));
  }
  const std::size_t expected = start.margin + start.width;
  if (cells.size() == expected) return;
  if (cells.size() == 1 && !resembles_number(cells[0])) reader.fail(describe_bad_cell(cells[0], 0));
  reader.fail(fmt::format("the row ends at column {}, but the one on line {} ends at column {}", cells.size(),
                          start.first_line, expected));
}

/// Rows in slabs, since their number is not known until the end, and one growing vector would copy them again.
template <Element T>
class RowStore {
 public:
  explicit RowStore(std::size_t cols) : cols_(static_cast<Index>(cols)), rows_in_slab_(lines_in_slab(cols_)) {}

  /// The vector to append the next row to.
  [[nodiscard]] std::vector<T>& next_row() {
    if (rows_++ % rows_in_slab_ == 0) {
      slabs_.emplace_back();
      if (rows_ > 1) slabs_.back().reserve(slabs_.front().size());
    }
    return slabs_.back();
  }

  [[nodiscard]] Matrix<T> to_matrix() && {
    Matrix<T> result = uninitialized<T>({rows_, cols_});
    for (Index end = rows_; end > 0; slabs_.pop_back()) {
      const Index rows = std::ssize(slabs_.back()) / cols_;
      end -= rows;
      result.block(end, 0, rows, cols_).copy_from(slabs_.back(), Layout::row_major);
    }
    return result;
  }

 private:
  Index cols_;
  Index rows_in_slab_;
  Index rows_ = 0;
  std::vector<std::vector<T>> slabs_;
};

}  // namespace

template <Element T>
Matrix<T> read_table(const std::string& path, char usual_delimiter) {
  TextReader reader(path);
  const TableStart start = find_table_start(reader, usual_delimiter);
  const std::size_t first_column = start.margin + (start.has_index ? 1 : 0);
  TableDoubts doubts(reader, start, usual_delimiter);
  CellParser<T> parser(reader, start.delimiter);
  RowStore<T> store(start.margin + start.width - first_column);
  Cells cells;
  do {
    const std::string_view line = without_comment(reader.text());
    split(line, start.delimiter, cells);
    if (cells.empty()) continue;
    require_same_columns(reader, start, cells);
    doubts.weigh(line, std::span(cells).subspan(start.margin));
    std::vector<T>& values = store.next_row();
    for (std::size_t column = first_column; column < cells.size(); ++column) {
      values.push_back(parser.parse(cells[column], column));
    }
  } while (reader.next_line());
  parser.finish();
  doubts.finish();
  return std::move(store).to_matrix();
}

template Matrix<float> read_table(const std::string&, char);
template Matrix<double> read_table(const std::string&, char);
template Matrix<std::complex<float>> read_table(const std::string&, char);
template Matrix<std::complex<double>> read_table(const std::string&, char);

}  // namespace cayley::files
