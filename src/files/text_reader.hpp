// Reading a text file word by word, with errors that name the path and the line.
#pragma once

#include <cayley/types.hpp>

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

namespace cayley::files {

[[nodiscard]] std::string lower_case(std::string_view text);

/// Text from a file as it may stand in a message: in quotes, escaped, and cut short.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// Everything here throws FileError, and nothing depends on the locale. `what` names the expected word in errors.
class TextReader {
 public:
  explicit TextReader(std::string path);
  TextReader(const TextReader&) = delete;
  TextReader& operator=(const TextReader&) = delete;
  ~TextReader() = default;

  /// Moves to the next line that is not blank, or returns false at the end of the file.
  [[nodiscard]] bool next_line();
  /// The unread part of the line, from its next word on.
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// The next word of the line. It is valid until `next_line`.
  [[nodiscard]] std::string_view word(std::string_view what);
  [[nodiscard]] Index integer(std::string_view what, Index lowest, Index highest);
  /// The nearest R. A number too large for R is refused, and one too small becomes zero.
  template <RealElement R>
  [[nodiscard]] R real(std::string_view what);
  /// Refuses a line that has words left.
  void end_line() const;

  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] std::uintmax_t file_bytes() const { return file_bytes_; }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(line_, cause); }
  /// Line 0 stands for the file as a whole.
  [[noreturn]] void fail_at(Index line, std::string_view cause) const;

 private:
  void skip_blanks();

  std::string path_;
  std::uintmax_t file_bytes_ = 0;
  std::ifstream stream_;
  std::string text_;
  std::string_view rest_;
  Index line_ = 0;
};

}  // namespace cayley::files
