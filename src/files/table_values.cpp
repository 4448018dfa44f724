#include "files/table_values.hpp"

#include "files/numbers.hpp"
#include "files/table_cells.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cayley::files {
namespace {

/// Where the imaginary part begins in 1e+2-3e-4: at the last sign that is not an exponent's, or else at the front.
std::size_t start_of_imaginary_part(std::string_view text) {
  for (std::size_t k = text.size(); k-- > 1;) {
    if ((text[k] == '+' || text[k] == '-') && text[k - 1] != 'e' && text[k - 1] != 'E') return k;
  }
  return 0;
}

}  // namespace

template <Element T>
T CellParser<T>::parse(std::string_view cell, std::size_t column) {
  Real<T> real = 0;
  const bool is_complex = cell.ends_with('j') || cell.ends_with('i') || cell.ends_with("j)");
  std::complex<Real<T>> value;
  const std::errc error = is_complex ? parse_complex(cell, value) : parse_part(cell, real);
  if (error == std::errc::invalid_argument) reader_.fail(describe_bad_cell(cell, column));
  if (error != std::errc()) {
    reader_.fail(
        formatted("column {} is {}, which is outside the range of {}", column + 1, in_quotes(cell), name_of<Real<T>>));
  }
  if (!is_complex) return real;
  if constexpr (ComplexElement<T>) return value;
  reader_.fail(formatted("column {} is {}, which is complex, so load the table as a std::complex type", column + 1,
                         in_quotes(cell)));
}

template <Element T>
std::errc CellParser<T>::parse_complex(std::string_view cell, std::complex<Real<T>>& value) {
  if (cell.ends_with(')')) {
    if (!cell.starts_with('(')) return std::errc::invalid_argument;
    cell = cell.substr(1, cell.size() - 2);
  }
  cell.remove_suffix(1);
  const std::size_t start = start_of_imaginary_part(cell);
  Real<T> real = 0;
  Real<T> imag = 0;
  std::errc error = parse_part(cell.substr(start), imag);
  if (error == std::errc() && start != 0) error = parse_part(cell.substr(0, start), real);
  value = {real, imag};
  return error;
}

template <Element T>
std::errc CellParser<T>::parse_part(std::string_view text, Real<T>& value) {
  if (mark_ == '.' && is_mark_decimal_) {
    const std::errc error = parse_real(text, value);
    if (error != std::errc::invalid_argument) return error;
  }
  const std::size_t comma = text.find(',');
  const bool has_comma = comma != std::string_view::npos;
  if (has_comma) respelled_.assign(text)[comma] = '.';
  const std::errc error = parse_real(has_comma ? respelled_ : text, value);
  if (error == std::errc() && (has_comma || text.contains('.'))) {
    note_mark(has_comma ? ',' : '.', text);
  }
  return error;
}

template <Element T>
void CellParser<T>::note_mark(char mark, std::string_view text) {
  if (mark_ == '\0') {
    mark_ = mark;
    first_marked_ = text;
    first_marked_line_ = reader_.line();
    // Semicolons are chosen to leave the comma free for decimals. Other delimiters go with a point.
    is_mark_decimal_ = (mark == ',') == (delimiter_ == ';');
  } else if (mark != mark_) {
    reader_.fail(
        formatted("{} and {} on line {} mix points and commas; use one decimal mark, and no thousands "
                  "separators",
                  in_quotes(text), in_quotes(first_marked_), first_marked_line_));
  }
  is_mark_decimal_ = is_mark_decimal_ || !has_thousands_separator(text);
}

template <Element T>
void CellParser<T>::finish() const {
  if (mark_ == '\0' || is_mark_decimal_) return;
  reader_.fail_at(first_marked_line_,
                  formatted("{} may have a decimal mark or a thousands separator, and no other number tells which; "
                            "write no thousands separators, or a fourth decimal",
                            in_quotes(first_marked_)));
}

template class CellParser<float>;
template class CellParser<double>;
template class CellParser<std::complex<float>>;
template class CellParser<std::complex<double>>;

std::string describe_bad_cell(std::string_view cell, std::size_t column) {
  constexpr std::string_view write_nan = "; write a number, or nan for a missing value";
  if (cell.empty()) return formatted("column {} is empty{}", column + 1, write_nan);
  std::string_view advice;
  if (is_placeholder(cell)) {
    advice = write_nan;
  } else if (has_thousands_separator(cell)) {
    advice = "; write it without thousands separators";
  } else if (std::ranges::count(cell, '"') % 2 != 0) {
    advice = "; a quote is not closed";
  } else if (!resembles_number(cell)) {
    advice = "; remove labels, and put # before a line of text";
  }
  return formatted("column {} is {}, which is not a number{}", column + 1, in_quotes(cell), advice);
}

}  // namespace cayley::files
