#include "files/numbers.hpp"
#include "files/table.hpp"
#include "files/text_writer.hpp"
#include "support/fail.hpp"

#include <cmath>

namespace cayley::files {

template <Element T>
void write_table(const std::string& path, const ConstView<T>& a, char delimiter) {
  if (a.rows() == 0 || a.cols() == 0) {
    detail::fail<FileError>("save", "{}: a table cannot record the shape of an empty {}x{} matrix; use .npy", path,
                            a.rows(), a.cols());
  }
  write_text(path, "", a, Layout::row_major, [&, col = Index{0}](std::string& text, const T& value) mutable {
    const auto start = std::ssize(text);
    append_real(text, std::real(value));
    if constexpr (ComplexElement<T>) {
      if (!std::signbit(value.imag())) text += '+';
      append_real(text, value.imag());
      text += 'j';
    } else if (std::all_of(text.begin() + start + 1, text.end(), is_digit)) {
      // As an integer, -0 would lose its sign in pandas, and a first row of 0, 1, 2 could be taken for a header.
      text += ".0";
    }
    if (++col == a.cols()) col = 0;
    text += col == 0 ? '\n' : delimiter;
  });
}

template void write_table(const std::string&, const ConstView<float>&, char);
template void write_table(const std::string&, const ConstView<double>&, char);
template void write_table(const std::string&, const ConstView<std::complex<float>>&, char);
template void write_table(const std::string&, const ConstView<std::complex<double>>&, char);

}  // namespace cayley::files
