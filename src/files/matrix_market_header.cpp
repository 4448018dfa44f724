#include "files/matrix_market_header.hpp"

#include "files/numbers.hpp"
#include "support/text.hpp"

#include <initializer_list>
#include <limits>
#include <utility>

namespace cayley::files {
namespace {

constexpr Index largest_index = std::numeric_limits<Index>::max();

/// A coordinate file of a few bytes can name any size, and every zero of a dense matrix takes memory.
constexpr Index largest_coordinate_matrix = Index{1} << 30;

template <class Choice>
Choice read_choice(TextReader& reader, std::string_view what,
                   std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  const std::string word = lower_case(reader.word(what));
  std::string names;
  for (const auto& [name, choice] : choices) {
    if (word == name) return choice;
    names += formatted("{}{}", names.empty() ? "" : ", ", name);
  }
  reader.fail(formatted("{} is {}, but it must be one of: {}", what, in_quotes(word), names));
}

void read_banner(TextReader& reader, Header& header) {
  if (!reader.next_line()) reader.fail("the file is empty");
  header.banner_line = reader.line();
  const std::string_view first = reader.word("the banner");
  if (lower_case(first) != "%%matrixmarket") {
    reader.fail(
        formatted("the file begins with {}, not %%MatrixMarket; it must be plain text, not gzip", in_quotes(first)));
  }
  const std::string_view object = reader.word("the object");
  if (lower_case(object) != "matrix") reader.fail(formatted("the object is {}, not a matrix", in_quotes(object)));

  header.listing =
      read_choice<Listing>(reader, "the format", {{"array", Listing::array}, {"coordinate", Listing::coordinate}});
  header.field = read_choice<Field>(reader, "the field",
                                    {{"real", Field::real},
                                     {"double", Field::real},
                                     {"integer", Field::integer},
                                     {"unsigned-integer", Field::integer},  // SciPy writes it.
                                     {"complex", Field::complex},
                                     {"pattern", Field::pattern}});
  header.symmetry = read_choice<Symmetry>(reader, "the symmetry",
                                          {{"general", Symmetry::general},
                                           {"symmetric", Symmetry::symmetric},
                                           {"skew-symmetric", Symmetry::skew_symmetric},
                                           {"hermitian", Symmetry::hermitian}});
  reader.end_line();
  if (header.field == Field::pattern &&
      (header.listing == Listing::array || header.symmetry == Symmetry::skew_symmetric)) {
    reader.fail("a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
}

bool has_more_entries_than(const Header& header, Index limit) {
  return header.rows != 0 && header.cols > limit / header.rows;
}

Index entries_of_array(const Header& header) {
  const Index all = header.rows * header.cols;
  if (header.symmetry == Symmetry::general) return all;
  const Index below_diagonal = (all - header.rows) / 2;
  return header.symmetry == Symmetry::skew_symmetric ? below_diagonal : below_diagonal + header.rows;
}

void read_sizes(TextReader& reader, Header& header) {
  if (!next_data_line(reader)) reader.fail("the file ends before its size line");
  header.rows = reader.integer("the number of rows", 0, largest_index);
  header.cols = reader.integer("the number of columns", 0, largest_index);
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    reader.fail(formatted("the matrix is {}x{}, but its symmetry needs a square", header.rows, header.cols));
  }

  const bool is_array = header.listing == Listing::array;
  const Index limit = is_array ? largest_index : largest_coordinate_matrix;
  if (has_more_entries_than(header, limit)) {
    reader.fail(formatted("a dense {}x{} matrix is past the limit of {} entries", header.rows, header.cols, limit));
  }
  header.entries = is_array ? entries_of_array(header) : reader.integer("the number of entries", 0, largest_index);
  reader.end_line();

  // An entry takes at least a digit and a line break.
  if (std::cmp_greater(header.entries, reader.file_bytes() / 2)) {
    reader.fail(formatted("{} entries cannot fit in a file of {} bytes; it may be truncated", header.entries,
                          reader.file_bytes()));
  }
}

}  // namespace

Header read_header(TextReader& reader) {
  Header header;
  read_banner(reader, header);
  read_sizes(reader, header);
  return header;
}

bool next_data_line(TextReader& reader) {
  while (reader.next_line()) {
    if (!reader.rest().starts_with('%')) return true;
  }
  return false;
}

}  // namespace cayley::files
