// NumPy's .npy format. The first of three dimensions counts the pages, as in numpy.matmul and numpy.linalg.
#pragma once

#include <cayley/matrix.hpp>

#include <string>

namespace cayley::files {

template <Element T>
[[nodiscard]] Matrix<T> read_npy(const std::string& path);

template <Element T>
void write_npy(const std::string& path, const ConstView<T>& a);

}  // namespace cayley::files
