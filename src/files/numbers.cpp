#include "files/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace cayley::files {
namespace {

template <class Number>
std::errc parse(std::string_view word, Number& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  return stop == end ? error : std::errc::invalid_argument;
}

/// Fortran writes the exponent of a double with a D.
template <class Number>
std::errc parse_with_any_exponent(std::string_view word, Number& value) {
  const std::errc error = parse(word, value);
  if (error != std::errc::invalid_argument) return error;
  std::string respelled = lower_case(word);
  std::ranges::replace(respelled, 'd', 'e');
  return parse(respelled, value);
}

/// For a number that is out of range, which std::from_chars reports alike for underflow and overflow.
bool is_below_one(std::string_view word) {
  const std::string_view digits = word.substr(0, word.find_first_of("eEdD"));
  const auto leading_zeros = static_cast<Index>(digits.find_first_of("123456789")) -
                             static_cast<Index>(std::min(digits.find('.'), digits.size()));
  const std::string_view exponent = word.substr(std::min(digits.size() + 1, word.size()));
  Index power = 0;
  if (parse(exponent, power) == std::errc::result_out_of_range) return exponent.starts_with('-');
  return power < leading_zeros;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::errc parse_integer(std::string_view word, Index& value) { return parse(word, value); }

template <RealElement R>
std::errc parse_real(std::string_view word, R& value) {
  const std::errc error = parse_with_any_exponent(word, value);
  if (error != std::errc::result_out_of_range || !is_below_one(word)) return error;
  value = word.starts_with('-') ? -R(0) : R(0);
  return {};
}

template <RealElement R>
void append_real(std::string& text, R value) {
  std::array<char, 32> digits{};  // The longest double has 24 characters.
  const char* const end = std::to_chars(digits.data(), &digits.back(), value).ptr;
  if constexpr (std::same_as<R, float>) {
    // NumPy reads a float by way of a double, which takes 7.038531e-26 to the wrong neighbour.
    double wide = 0;
    std::from_chars(digits.data(), end, wide);
    if (std::isfinite(value) && static_cast<float>(wide) != value) return append_real<double>(text, value);
  }
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

template std::errc parse_real(std::string_view, float&);
template std::errc parse_real(std::string_view, double&);
template void append_real(std::string&, float);
template void append_real(std::string&, double);

}  // namespace cayley::files
