#include "files/text_reader.hpp"

#include <cayley/errors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <system_error>
#include <utility>

namespace cayley::files {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

/// std::from_chars, for a whole word that may begin with a plus sign.
template <class Number>
std::errc parse(std::string_view word, Number& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  return stop == end ? error : std::errc::invalid_argument;
}

/// Fortran writes the exponent of a double with a D.
template <class Number>
std::errc parse_real(std::string_view word, Number& value) {
  const std::errc error = parse(word, value);
  if (error != std::errc::invalid_argument) return error;
  std::string respelled = lower_case(word);
  std::ranges::replace(respelled, 'd', 'e');
  return parse(respelled, value);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown;
  for (const char c : text.substr(0, longest)) {
    shown += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return fmt::format("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

TextReader::TextReader(std::string path) : path_(std::move(path)) {
  std::error_code error;
  file_bytes_ = std::filesystem::file_size(path_, error);
  if (error) fail(error == std::errc::not_supported ? "it is not a regular file" : error.message());
  stream_.open(path_, std::ios::binary);
  if (!stream_) fail(std::generic_category().message(errno));
}

bool TextReader::next_line() {
  while (std::getline(stream_, text_)) {
    rest_ = text_;
    if (++line_ == 1 && rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
    skip_blanks();
    if (!rest_.empty()) return true;
  }
  rest_ = {};
  if (stream_.bad()) fail_at(line_ + 1, std::generic_category().message(errno));
  return false;
}

std::string_view TextReader::word(std::string_view what) {
  if (rest_.empty()) fail(fmt::format("the line ends before {}", what));
  const std::string_view result(rest_.begin(), std::ranges::find_if(rest_, is_blank));
  rest_.remove_prefix(result.size());
  skip_blanks();
  return result;
}

Index TextReader::integer(std::string_view what, Index lowest, Index highest) {
  const std::string_view text = word(what);
  Index value = 0;
  const std::errc error = parse(text, value);
  if (error == std::errc::invalid_argument) {
    fail(fmt::format("{} is {}, which is not a whole number", what, in_quotes(text)));
  }
  if (error != std::errc() || value < lowest || value > highest) {
    fail(fmt::format("{} is {}, but it must be from {} to {}", what, in_quotes(text), lowest, highest));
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
    const bool has_comma = text.find(',') != std::string_view::npos;
    fail(fmt::format("{} is {}, which is not a number{}", what, in_quotes(text),
                     has_comma ? "; write a decimal point, and blanks between numbers" : ""));
  }
  // std::from_chars reports underflow and overflow alike.
  long double wide = 0;
  if (parse_real(text, wide) == std::errc() && std::abs(wide) < 1) return static_cast<R>(wide);
  fail(fmt::format("{} is {}, which is outside the range of {}", what, in_quotes(text),
                   std::same_as<R, float> ? "float" : "double"));
}

template float TextReader::real<float>(std::string_view);
template double TextReader::real<double>(std::string_view);

void TextReader::end_line() const {
  if (rest_.empty()) return;
  const bool has_lone_return = text_.find('\r') < text_.size() - 1;
  fail(fmt::format("the line should end before {}{}", in_quotes(rest_),
                   has_lone_return ? "; end lines with LF or CRLF, not with CR alone" : ""));
}

void TextReader::fail_at(Index line, std::string_view cause) const {
  throw FileError(line == 0 ? fmt::format("load: {}: {}", path_, cause)
                            : fmt::format("load: {}:{}: {}", path_, line, cause));
}

void TextReader::skip_blanks() { rest_ = {std::ranges::find_if_not(rest_, is_blank), rest_.end()}; }

}  // namespace cayley::files
