#include "files/table_cells.hpp"

#include "files/numbers.hpp"
#include "files/text_reader.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace cayley::files {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

constexpr auto placeholders =
    std::to_array<std::string_view>({"na", "n/a", "<na>", "null", "none", "missing", "true", "false", "-", "?", "."});

/// Signs that may precede a number's digits, in UTF-8 and then in Windows-1252.
constexpr auto wide_signs = std::to_array<std::string_view>(
    {"\u2212", "\u2013", "\u00A0", "\uFEFF", "\u20AC", "\u00A3", "\u00A5", "\u201C", "\x80", "\xA0", "\xA3"});

/// How the errors begin that have no telling form. Most are translations of #N/A, and some come in two encodings.
constexpr auto wordlike_errors = std::to_array<std::string_view>(
    {"#YOK", "#HI\u00C1N", "#HI\xC1N", "#NEN\u00CD", "#NEN\xCD", "#NEDOSTUPN", "#GETTING_DATA", "#NOM ?"});

/// #N/A in any alphabet, but not a unit or a date.
bool is_slashed_initials(std::string_view cell) {
  const auto is_lower_or_digit = [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c); };
  return cell.size() <= 6 && cell.contains('/') && std::ranges::none_of(cell, is_lower_or_digit);
}

/// #N/A, #DIV/0!, #NAME? and so on. Spreadsheets translate them, so anything of that form counts.
bool begins_with_spreadsheet_error(std::string_view text) {
  const std::string_view cell = text.substr(0, text.find_first_of(",;|\t "));
  if (!cell.starts_with('#') || cell.size() <= 2) return false;
  if (cell.find_first_not_of('#') == nowhere) {
    // A value that cannot be shown, if a number's cell follows. Otherwise the line is a rule or a heading.
    const std::string_view rest = text.substr(cell.size());
    return rest.size() > 1 && rest[0] != ' ' && (is_digit(rest[1]) || rest[1] == '-');
  }
  return cell.ends_with('!') || cell.ends_with('?') || cell == "#NV" || cell.starts_with("#N/") ||
         is_slashed_initials(cell) ||
         std::ranges::any_of(wordlike_errors, [&](auto error) { return text.starts_with(error); });
}

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0; }

/// The position of the quote that closes the one at the front. Two in a row stand for one, and close nothing.
std::size_t closing_quote(std::string_view text) {
  std::size_t quote = text.find('"', 1);
  while (quote != nowhere && text.substr(quote).starts_with("\"\"")) quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

bool split(std::string_view line, char delimiter, Cells& cells) {
  cells.clear();
  // Where spaces are the only blanks, the search is for one character, which is several times faster.
  const bool has_mixed_blanks = delimiter == blanks && line.find('\t') != nowhere;
  const char padding = delimiter == '\t' ? ' ' : '\t';
  while (!line.empty()) {
    if (line.front() == ' ' || line.front() == padding) {
      line.remove_prefix(1);
      continue;
    }
    const std::size_t quote = line.front() == '"' ? closing_quote(line) : 0;
    if (quote == nowhere) {
      cells.push_back(line);
      return false;
    }
    const std::size_t end = has_mixed_blanks ? line.find_first_of(" \t", quote) : line.find(delimiter, quote);
    const std::string_view cell = trimmed(line.substr(0, end));
    cells.push_back(quote != 0 && quote + 1 == cell.size() ? trimmed(cell.substr(1, quote - 1)) : cell);
    if (end == nowhere) break;
    line.remove_prefix(end + 1);
  }
  // A lone "" is no empty row: it is how pandas writes a missing value in a single column.
  if (cells.size() == 1 && line.starts_with('"')) return true;
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return true;
}

bool ends_with_empty_cell(std::string_view line, char delimiter) {
  return line.substr(0, line.find_last_not_of(' ') + 1).ends_with(delimiter);
}

char delimiter_of(std::string_view line, char usual) {
  std::string bare;
  bool is_quoted = false;
  for (const char c : trimmed(line)) {
    is_quoted ^= c == '"';
    bare += is_quoted ? '"' : c;
  }
  // One between cells outranks one at the end: 1,2; is not the number 1,2.
  const std::string_view inner = std::string_view(bare).substr(0, bare.find_last_not_of(";|, \t") + 1);
  for (const char delimiter : {';', '|', '\t', ','}) {
    if (inner.find(delimiter) != nowhere && (delimiter != '\t' || inner.find(",\t") == nowhere)) return delimiter;
  }
  if (inner.find(' ') != nowhere && inner.size() == bare.size()) return blanks;
  return inner.size() < bare.size() ? bare.back() : usual;
}

std::string_view without_comment(std::string_view line) {
  const std::string_view content = trimmed(line);
  if (content.starts_with('%') || content.starts_with("//")) return {};
  const std::size_t hash = line.find('#');
  if (hash == nowhere || (hash > 0 && !is_blank(line[hash - 1]))) return line;
  return begins_with_spreadsheet_error(line.substr(hash)) ? line : line.substr(0, hash);
}

bool is_placeholder(std::string_view cell) {
  const std::string lower = lower_case(cell);
  return begins_with_spreadsheet_error(cell) || lower.starts_with("err:") || std::ranges::contains(placeholders, lower);
}

bool resembles_number(std::string_view cell) {
  if (is_placeholder(cell)) return true;
  while (!cell.empty() && !is_digit(cell.front())) {
    const auto* const sign = std::ranges::find_if(wide_signs, [&](auto text) { return cell.starts_with(text); });
    if (sign == wide_signs.end() && is_letter(cell.front())) break;
    cell.remove_prefix(sign == wide_signs.end() ? 1 : sign->size());
  }
  if (!cell.empty() && is_digit(cell.front())) return true;
  const std::string word = lower_case(cell.substr(0, cell.find_first_of("+-()")));
  return word == "nan" || word == "inf" || word == "infinity" || word == "nanj" || word == "infj";
}

bool has_thousands_separator(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const auto take_digits = [&] {
    const auto count = static_cast<std::size_t>(std::ranges::find_if_not(cell, is_digit) - cell.begin());
    cell.remove_prefix(count);
    return count;
  };
  if (cell.starts_with('0')) return false;
  const std::size_t leading = take_digits();
  if (leading == 0 || leading > 3) return false;
  for (const std::string_view separator : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (!cell.starts_with(separator)) continue;
    while (cell.starts_with(separator)) {
      cell.remove_prefix(separator.size());
      if (take_digits() != 3) return false;
    }
    if (cell.starts_with('.') || cell.starts_with(',')) cell.remove_prefix(1);
    take_digits();
    return cell.empty();
  }
  return false;
}

}  // namespace cayley::files
