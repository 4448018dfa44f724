#include "files/atomic_file.hpp"
#include "files/matrix_market.hpp"

#include <cayley/errors.hpp>

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <vector>

namespace cayley::files {
namespace {

template <RealElement R>
void write_number(AtomicFile& file, R value, char separator) {
  std::array<char, 32> text{};  // The longest double has 24 characters.
  char* const end = std::to_chars(text.data(), &text.back(), value).ptr;
  *end = separator;
  file.write({text.data(), end + 1});
}

}  // namespace

template <Element T>
void write_matrix_market(const std::string& path, const ConstView<T>& a) {
  if (a.pages() != 1) {
    throw FileError(fmt::format("save: {}: Matrix Market holds one page, but the matrix has {}; see page or from_pages",
                                path, a.pages()));
  }
  const std::vector<T> values = a.to_host(Layout::col_major);

  AtomicFile file(path);
  file.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", ComplexElement<T> ? "complex" : "real",
                         a.rows(), a.cols()));
  for (const T& value : values) {
    if constexpr (ComplexElement<T>) {
      write_number(file, value.real(), ' ');
      write_number(file, value.imag(), '\n');
    } else {
      write_number(file, value, '\n');
    }
  }
  file.commit();
}

template void write_matrix_market(const std::string&, const ConstView<float>&);
template void write_matrix_market(const std::string&, const ConstView<double>&);
template void write_matrix_market(const std::string&, const ConstView<std::complex<float>>&);
template void write_matrix_market(const std::string&, const ConstView<std::complex<double>>&);

}  // namespace cayley::files
