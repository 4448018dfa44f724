// Matrices in files. The extension names the format: .npy, .csv, .tsv, or .mtx for Matrix Market.
#pragma once

#include <cayley/matrix.hpp>

#include <string>

namespace cayley {

namespace detail {
// Unconstrained, because compilers differ in whether a constraint is part of a symbol's name.
template <class T>
[[nodiscard]] Matrix<T> load(const std::string& path);
template <class T>
void save(const std::string& path, const ConstView<T>& a);
}  // namespace detail

/// The file's matrix, on the current device. Throws FileError, which names the place, if it cannot be read as T.
template <Element T>
[[nodiscard]] Matrix<T> load(const std::string& path) {
  return detail::load<T>(path);
}

/// Writes a so that `load` gives the same values back. Waits. Throws FileError, and then leaves an old file whole.
template <MatrixOperand A>
void save(const std::string& path, const A& a) {
  detail::save<typename A::value_type>(path, a);
}

}  // namespace cayley
