// What precedes the entries of a .npy file: a signature, a version, a length and a Python dictionary.
#pragma once

#include "files/input_file.hpp"

#include <cayley/types.hpp>

#include <bit>

namespace cayley::files {

struct NpyHeader {
  char kind = 'f';              ///< NumPy's letter: b, i, u, f or c.
  std::size_t entry_bytes = 0;  ///< Of both parts, if the entry is complex.
  std::endian byte_order = std::endian::native;
  Layout layout = Layout::row_major;
  Shape shape;
};

/// Refuses a header unless exactly its entries follow, so the result is safe to allocate for.
[[nodiscard]] NpyHeader read_npy_header(InputFile& file);

/// The bytes that numpy.save writes.
[[nodiscard]] std::string to_bytes(const NpyHeader& header);

}  // namespace cayley::files
