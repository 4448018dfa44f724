// Tables of numbers in text, with a row on each line: .csv and .tsv.
#pragma once

#include <cayley/matrix.hpp>

#include <string>

namespace cayley::files {

/// The file's content decides its delimiter. The extension's own settles only what the content leaves open.
template <Element T>
[[nodiscard]] Matrix<T> read_table(const std::string& path, char usual_delimiter);

template <Element T>
void write_table(const std::string& path, const ConstView<T>& a, char delimiter);

}  // namespace cayley::files
