// Reading a text file word by word, with errors that name the path and the line.
#pragma once

#include "files/input_file.hpp"

#include <cayley/types.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace cayley::files {

[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// Text from a file as it may stand in a message: in quotes, escaped, and cut short.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// Lines end with LF, CRLF or CR. A byte-order mark is dropped, and one of UTF-16 makes the text be converted.
/// Everything here throws FileError, and nothing depends on the locale. `what` names the expected word in errors.
class TextReader {
 public:
  explicit TextReader(std::string path);
  TextReader(const TextReader&) = delete;
  TextReader& operator=(const TextReader&) = delete;
  ~TextReader() = default;

  /// Moves to the next line that is not blank, or returns false at the end of the file.
  [[nodiscard]] bool next_line();
  /// The whole line, without its end. It is valid until `next_line`.
  [[nodiscard]] std::string_view text() const { return text_; }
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

  /// Up to `most` bytes from the start of the next line on. They are valid until `next_line`, and this line is not.
  [[nodiscard]] std::string_view peek(std::size_t most);
  /// Passes over whole lines that `peek` has shown.
  void skip(std::size_t bytes, Index lines);
  /// The bytes of text before the next line.
  [[nodiscard]] std::uintmax_t position() const { return dropped_ + next_; }

  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] std::uintmax_t file_bytes() const { return file_.size(); }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(line_, cause); }
  /// Line 0 stands for the file as a whole.
  [[noreturn]] void fail_at(Index line, std::string_view cause) const;

 private:
  void convert_from_utf16();
  /// Drops the lines that have been read, and appends more of the file.
  void refill(std::size_t bytes);
  [[nodiscard]] bool read_line();
  void skip_blanks();

  InputFile file_;
  std::string buffer_;
  std::uintmax_t dropped_ = 0;  ///< The bytes of text before the buffer.
  std::size_t next_ = 0;        ///< Where the next line begins in the buffer.
  std::string_view text_;
  std::string_view rest_;
  Index line_ = 0;
};

}  // namespace cayley::files
