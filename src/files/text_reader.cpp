#include "files/text_reader.hpp"

#include "files/numbers.hpp"
#include "support/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace cayley::files {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t bytes_per_read = std::size_t{1} << 16;

}  // namespace

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown;
  for (const char c : text.substr(0, longest)) {
    shown += c >= ' ' && c <= '~' ? std::string(1, c) : formatted("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return formatted("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

TextReader::TextReader(std::string path) : file_(std::move(path)) {
  file_.append_to(buffer_, bytes_per_read);
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF")) convert_from_utf16();
  if (buffer_.starts_with(byte_order_mark)) next_ = byte_order_mark.size();
}

void TextReader::convert_from_utf16() {
  file_.append_to(buffer_, file_.bytes_left());
  std::string converted(buffer_.size() / 2 * 3, '\0');
  char* in = buffer_.data();
  char* out = converted.data();
  std::size_t in_left = buffer_.size();
  std::size_t out_left = converted.size();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("the text is UTF-16, which this system cannot convert");
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  if (in_left != 0) file_.fail_at_offset(buffer_.size() - in_left, "the UTF-16 text is broken or truncated");
  converted.resize(converted.size() - out_left);
  buffer_ = std::move(converted);
}

void TextReader::refill(std::size_t bytes) {
  buffer_.erase(0, next_);
  dropped_ += std::exchange(next_, 0);
  file_.append_to(buffer_, bytes);
}

std::string_view TextReader::peek(std::size_t most) {
  const std::size_t unread = buffer_.size() - next_;
  if (unread < most) refill(most - unread);
  return std::string_view(buffer_).substr(next_, most);
}

void TextReader::skip(std::size_t bytes, Index lines) {
  next_ += bytes;
  line_ += lines;
}

bool TextReader::read_line() {
  std::size_t end = next_;
  while (true) {
    end += std::strcspn(&buffer_[end], "\r\n");
    // The byte after a line's end tells CR from CRLF.
    if (end + 1 >= buffer_.size() && file_.bytes_left() != 0) {
      end -= next_;
      refill(bytes_per_read);
    } else if (end < buffer_.size() && buffer_[end] == '\0') {
      ++end;
    } else {
      break;
    }
  }
  if (next_ == buffer_.size()) return false;
  const std::string_view all = buffer_;
  text_ = all.substr(next_, end - next_);
  next_ = std::min(end + (all.substr(end).starts_with("\r\n") ? 2 : 1), all.size());
  ++line_;
  return true;
}

bool TextReader::next_line() {
  while (read_line()) {
    rest_ = text_;
    skip_blanks();
    if (!rest_.empty()) return true;
  }
  text_ = rest_ = {};
  return false;
}

std::string_view TextReader::word(std::string_view what) {
  if (rest_.empty()) fail(formatted("the line ends before {}", what));
  const std::string_view result(rest_.begin(), std::ranges::find_if(rest_, is_blank));
  rest_.remove_prefix(result.size());
  skip_blanks();
  return result;
}

Index TextReader::integer(std::string_view what, Index lowest, Index highest) {
  const std::string_view text = word(what);
  Index value = 0;
  const std::errc error = parse_integer(text, value);
  if (error == std::errc::invalid_argument) {
    fail(formatted("{} is {}, which is not a whole number", what, in_quotes(text)));
  }
  if (error != std::errc() || value < lowest || value > highest) {
    fail(formatted("{} is {}, but it must be from {} to {}", what, in_quotes(text), lowest, highest));
  }
  return value;
}

template <RealElement R>
R TextReader::real(std::string_view what) {
  const std::string_view text = word(what);
  R value = 0;
  const std::errc error = parse_real(text, value);
  if (error == std::errc()) return value;
  if (error == std::errc::invalid_argument) {
    const bool has_comma = text.contains(',');
    fail(formatted("{} is {}, which is not a number{}", what, in_quotes(text),
                   has_comma ? "; write a decimal point, and blanks between numbers" : ""));
  }
  fail(formatted("{} is {}, which is outside the range of {}", what, in_quotes(text), name_of<R>));
}

template float TextReader::real<float>(std::string_view);
template double TextReader::real<double>(std::string_view);

void TextReader::end_line() const {
  if (!rest_.empty()) fail(formatted("the line should end before {}", in_quotes(rest_)));
}

void TextReader::fail_at(Index line, std::string_view cause) const {
  file_.fail(cause, line == 0 ? "" : formatted(":{}", line));
}

void TextReader::skip_blanks() { rest_ = {std::ranges::find_if_not(rest_, is_blank), rest_.end()}; }

}  // namespace cayley::files
