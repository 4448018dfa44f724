// The entries of a Matrix Market file.
#include "files/matrix_market.hpp"
#include "files/matrix_market_header.hpp"
#include "support/text.hpp"

#include <cmath>
#include <vector>

namespace cayley::files {
namespace {

template <Element T>
bool is_finite(const T& value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// Equality under which NaN matches NaN.
template <Element T>
bool agree(const T& a, const T& b) {
  const auto same = [](Real<T> x, Real<T> y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return same(std::real(a), std::real(b)) && same(std::imag(a), std::imag(b));
}

template <Element T>
class EntryReader {
 public:
  explicit EntryReader(const std::string& path) : reader_(path), header_(read_header(reader_)) {
    if (header_.field == Field::complex && !ComplexElement<T>) {
      reader_.fail_at(header_.banner_line, "the entries are complex, so load them as a std::complex type");
    }
  }

  [[nodiscard]] Matrix<T> read() {
    const std::vector<T> values = header_.listing == Listing::array ? read_array() : to_dense(read_coordinates());
    return Matrix<T>::from_host(values, {header_.rows, header_.cols}, Layout::col_major);
  }

 private:
  struct Entry {
    Index row, col, line;
    T value;
  };

  /// The columns in turn; with a symmetry, only their part in the lower triangle.
  std::vector<T> read_array() {
    std::vector<T> values(dense_size());
    Index col = 0;
    Index row = first_listed_row(col);
    for_each_entry([&] {
      const T value = read_value(row, col);
      if (header_.symmetry != Symmetry::general) values[position(col, row)] = mirrored(value);
      values[position(row, col)] = value;
      if (++row == header_.rows) row = first_listed_row(++col);
    });
    return values;
  }

  /// A list comes first, so that a broken file is refused before the dense matrix takes its memory.
  std::vector<Entry> read_coordinates() {
    std::vector<Entry> entries;
    for_each_entry([&] {
      const Index row = reader_.integer("the row", 1, header_.rows) - 1;
      const Index col = reader_.integer("the column", 1, header_.cols) - 1;
      entries.push_back({row, col, reader_.line(), read_value(row, col)});
    });
    return entries;
  }

  [[nodiscard]] std::vector<T> to_dense(const std::vector<Entry>& entries) const {
    std::vector<T> values(dense_size());
    std::vector<bool> is_listed(dense_size());
    for (const auto& [row, col, line, value] : entries) {
      const std::size_t here = position(row, col);
      const T total = is_listed[here] ? values[here] + value : value;
      if (!is_finite(total) && is_finite(values[here]) && is_finite(value)) {
        reader_.fail_at(line, formatted("the sum of the repeats of entry ({}, {}) overflows", row + 1, col + 1));
      }
      values[here] = total;
      is_listed[here] = true;
    }
    if (header_.symmetry == Symmetry::general) return values;

    for (const Entry& entry : entries) {
      const T image = mirrored(values[position(entry.row, entry.col)]);
      const std::size_t opposite = position(entry.col, entry.row);
      if (!is_listed[opposite]) {
        values[opposite] = image;
      } else if (!agree(values[opposite], image)) {
        reader_.fail_at(entry.line, formatted("entries ({0}, {1}) and ({1}, {0}) contradict the banner's symmetry",
                                              entry.row + 1, entry.col + 1));
      }
    }
    return values;
  }

  template <class ReadLine>
  void for_each_entry(const ReadLine& read_line) {
    for (Index done = 0; done < header_.entries; ++done) {
      if (!next_data_line(reader_)) {
        reader_.fail(formatted("the file ends after {} of its {} entries", done, header_.entries));
      }
      read_line();
      reader_.end_line();
    }
    if (next_data_line(reader_)) {
      reader_.fail(formatted("the file goes on after the {} entries that its size line declares", header_.entries));
    }
  }

  T read_value(Index row, Index col) {
    T value = header_.field == Field::pattern ? 1 : reader_.real<Real<T>>("the value");
    if constexpr (ComplexElement<T>) {
      if (header_.field == Field::complex) value.imag(reader_.real<Real<T>>("the imaginary part"));
    }
    if (header_.field == Field::integer && std::fmod(std::real(value), 1) != 0) {
      reader_.fail(formatted("the value is {}, but the banner says integer", std::real(value)));
    }
    if (row == col && !agree(value, mirrored(value))) {
      reader_.fail(header_.symmetry == Symmetry::hermitian ? "the diagonal of a hermitian matrix must be real"
                                                           : "the diagonal of a skew-symmetric matrix must be zero");
    }
    return value;
  }

  /// What the symmetry puts across the diagonal from a value.
  [[nodiscard]] T mirrored(const T& value) const {
    if constexpr (ComplexElement<T>) {
      if (header_.symmetry == Symmetry::hermitian) return std::conj(value);
    }
    return header_.symmetry == Symmetry::skew_symmetric ? -value : value;
  }

  [[nodiscard]] Index first_listed_row(Index col) const {
    if (header_.symmetry == Symmetry::general) return 0;
    return header_.symmetry == Symmetry::skew_symmetric ? col + 1 : col;
  }

  [[nodiscard]] std::size_t position(Index i, Index j) const { return static_cast<std::size_t>(i + j * header_.rows); }
  [[nodiscard]] std::size_t dense_size() const { return position(0, header_.cols); }

  TextReader reader_;
  Header header_;
};

}  // namespace

template <Element T>
Matrix<T> read_matrix_market(const std::string& path) {
  return EntryReader<T>(path).read();
}

template Matrix<float> read_matrix_market(const std::string&);
template Matrix<double> read_matrix_market(const std::string&);
template Matrix<std::complex<float>> read_matrix_market(const std::string&);
template Matrix<std::complex<double>> read_matrix_market(const std::string&);

}  // namespace cayley::files
