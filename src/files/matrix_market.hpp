// NIST's Matrix Market exchange format.
#pragma once

#include <cayley/matrix.hpp>

#include <string>

namespace cayley::files {

template <Element T>
[[nodiscard]] Matrix<T> read_matrix_market(const std::string& path);

/// Writes a general array, with the fewest digits that give each value back.
template <Element T>
void write_matrix_market(const std::string& path, const ConstView<T>& a);

}  // namespace cayley::files
