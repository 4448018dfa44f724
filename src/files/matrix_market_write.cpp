#include "files/matrix_market.hpp"
#include "files/numbers.hpp"
#include "files/text_writer.hpp"
#include "support/text.hpp"

namespace cayley::files {

template <Element T>
void write_matrix_market(const std::string& path, const ConstView<T>& a) {
  const std::string header = formatted("%%MatrixMarket matrix array {} general\n{} {}\n",
                                       ComplexElement<T> ? "complex" : "real", a.rows(), a.cols());
  write_text(path, header, a, Layout::col_major, [](std::string& text, const T& value) {
    append_real(text, std::real(value));
    if constexpr (ComplexElement<T>) append_real(text += ' ', value.imag());
    text += '\n';
  });
}

template void write_matrix_market(const std::string&, const ConstView<float>&);
template void write_matrix_market(const std::string&, const ConstView<double>&);
template void write_matrix_market(const std::string&, const ConstView<std::complex<float>>&);
template void write_matrix_market(const std::string&, const ConstView<std::complex<double>>&);

}  // namespace cayley::files
