// The banner and the size line of a Matrix Market file.
#pragma once

#include "files/text_reader.hpp"

namespace cayley::files {

enum class Listing : unsigned char { array, coordinate };
enum class Field : unsigned char { real, integer, complex, pattern };
enum class Symmetry : unsigned char { general, symmetric, skew_symmetric, hermitian };

struct Header {
  Listing listing = Listing::array;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index cols = 0;
  Index entries = 0;  ///< The lines of data that follow.
  Index banner_line = 0;
};

/// Refuses sizes that the file cannot back or that pass the limit, so a Header is safe to allocate for.
[[nodiscard]] Header read_header(TextReader& reader);

/// Moves to the next line that is neither blank nor a comment, or returns false at the end of the file.
[[nodiscard]] bool next_data_line(TextReader& reader);

}  // namespace cayley::files
