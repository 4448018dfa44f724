// The fast way through a table: stretches that hold nothing but real numbers, read on several threads.
#pragma once

#include <cayley/types.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace cayley::files {

/// What the rows so far have settled.
struct PlainForm {
  char delimiter = ',';
  char decimal_mark = '\0';  ///< With none, a number that has one is not plain.
  bool has_index = false;
  std::size_t cols = 0;  ///< Without the index.
};

template <Element T>
struct Stretch {
  std::size_t bytes = 0;
  /// Otherwise the members below mean nothing, and the stretch must be read cell by cell.
  bool is_plain = false;
  Index lines = 0;
  std::optional<Index> first_index;  ///< The others count up from it.
  std::vector<T> values;
};

/// As much text as keeps the threads busy.
[[nodiscard]] std::size_t bytes_for_stretches();

/// Divides all of `text`, which begins at the start of a line, and reads each stretch that is plain.
template <Element T>
[[nodiscard]] std::vector<Stretch<T>> read_stretches(std::string_view text, const PlainForm& form);

}  // namespace cayley::files
