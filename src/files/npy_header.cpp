// The reader that Debian packages, xtensor's, takes neither another type or byte order nor version 3, and it allocates
// whatever the header claims.
#include "files/npy_header.hpp"

#include "files/numbers.hpp"
#include "files/text_reader.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

namespace cayley::files {
namespace {

constexpr std::string_view signature = "\x93NUMPY";
constexpr std::array<std::string_view, 14> known_types{"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                                       "u4", "u8", "f2", "f4", "f8", "c8", "c16"};

/// All that version 1 can hold. Only a structured type needs more.
constexpr std::size_t longest_dictionary = 65535;

/// The limit on the product of the extents other than 0, since the size of the file does not bound an empty array's.
constexpr Index most_entries = Index{1} << 48;

/// Reads {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), } with any order of keys, spacing and quotes.
class DictionaryReader {
 public:
  /// `text` is what was read last from the file.
  DictionaryReader(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

  [[nodiscard]] NpyHeader read() {
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    read_list("{", "}", [&] {
      const std::string_view key = read_string();
      if (missing.erase(key) == 0) fail(formatted("the header has an unknown or repeated key, {}", in_quotes(key)));
      expect(":");
      if (key == "descr") read_type();
      if (key == "fortran_order") read_layout();
      if (key == "shape") read_shape();
    });
    if (!missing.empty()) fail(formatted("the header lacks the key {}", in_quotes(*missing.begin())));
    skip_blanks();
    if (!rest_.empty()) fail_expecting("its end");
    return header_;
  }

 private:
  void read_type() {
    if (take("[")) fail("the entries are records; see numpy.lib.recfunctions.structured_to_unstructured");
    const std::string_view name = read_string();
    if (name.starts_with('<')) header_.byte_order = std::endian::little;
    if (name.starts_with('>')) header_.byte_order = std::endian::big;
    const std::string_view type = name.substr(name.find_first_of("<>|=") == 0 ? 1 : 0);
    Index bytes = 0;
    if (!std::ranges::contains(known_types, type) || parse_integer(type.substr(1), bytes) != std::errc()) {
      fail(formatted("the type is {}, but it must be bool, an integer, float16 to float64, complex64 or complex128",
                     in_quotes(name)));
    }
    header_.kind = type.front();
    header_.entry_bytes = static_cast<std::size_t>(bytes);
  }

  void read_layout() {
    if (take("True")) {
      header_.layout = Layout::col_major;
    } else if (!take("False")) {
      fail_expecting("True or False");
    }
  }

  void read_shape() {
    std::vector<Index> extents;
    Index room = most_entries;
    read_list("(", ")", [&] {
      const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, is_digit));
      if (digits.empty()) fail_expecting("an extent");
      Index& extent = extents.emplace_back();
      if (parse_integer(digits, extent) != std::errc() || extent > room) {
        fail(formatted("the shape is past the limit of {} entries", most_entries));
      }
      room /= std::max<Index>(extent, 1);
      rest_.remove_prefix(digits.size());
      take("L");  // Python 2 marks a long integer.
    });
    if (extents.size() > 3) {
      fail(formatted("the array has {} dimensions, but a batch has 3; reshape it to (pages, rows, cols)",
                     extents.size()));
    }
    if (extents.size() < 2) extents.resize(2, 1);
    header_.shape = extents.size() == 2 ? Shape{extents[0], extents[1]} : Shape{extents[1], extents[2], extents[0]};
  }

  template <class ReadItem>
  void read_list(std::string_view open, std::string_view close, const ReadItem& read_item) {
    expect(open);
    while (!take(close)) {
      read_item();
      if (!take(",")) return expect(close);
    }
  }

  std::string_view read_string() {
    if (!take("'") && !take("\"")) fail_expecting("a string");
    const std::size_t length = rest_.find_first_of("'\"");
    if (length == std::string_view::npos) fail("the header ends inside a string");
    const std::string_view result = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return result;
  }

  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail_expecting(in_quotes(token));
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  [[noreturn]] void fail_expecting(std::string_view what) const {
    fail(formatted("the header has {} in place of {}", in_quotes(rest_), what));
  }
  [[noreturn]] void fail(std::string_view cause) const { file_.fail_at_offset(file_.offset() - rest_.size(), cause); }

  const InputFile& file_;
  std::string_view rest_;
  NpyHeader header_;
};

std::size_t read_little_endian(InputFile& file, std::size_t length) {
  std::string bytes;
  file.append_to(bytes, length);
  if (bytes.size() < length) file.fail_at_offset(file.size(), "the file ends inside its header; it may be truncated");
  std::size_t value = 0;
  while (length > 0) value = value * 256 + static_cast<unsigned char>(bytes[--length]);
  return value;
}

std::string read_dictionary(InputFile& file) {
  std::string start;
  if (!file.append_to(start, signature.size())) file.fail("the file is empty");
  if (!signature.starts_with(start)) {
    file.fail_at_offset(0, formatted("the file begins with {}, not {}{}", in_quotes(start), in_quotes(signature),
                                     start.starts_with("PK") ? "; unzip a .npz archive first" : ""));
  }
  const std::size_t major = read_little_endian(file, 1);
  const std::size_t minor = read_little_endian(file, 1);
  if (major < 1 || major > 3 || minor != 0) {
    file.fail_at_offset(signature.size(), formatted("the version is {}.{}, not 1.0, 2.0 or 3.0", major, minor));
  }
  const std::uintmax_t length_offset = file.offset();
  const std::size_t length = read_little_endian(file, major == 1 ? 2 : 4);
  if (length > std::min<std::uintmax_t>(file.bytes_left(), longest_dictionary)) {
    file.fail_at_offset(length_offset, formatted("the header claims {} bytes, but {} follow and the limit is {}",
                                                 length, file.bytes_left(), longest_dictionary));
  }
  std::string dictionary;
  file.append_to(dictionary, length);
  return dictionary;
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  const std::string dictionary = read_dictionary(file);
  const NpyHeader header = DictionaryReader(file, dictionary).read();
  const auto [rows, cols, pages] = header.shape;
  const std::uintmax_t needed = static_cast<std::uintmax_t>(rows * cols * pages) * header.entry_bytes;
  if (needed != file.bytes_left()) {
    file.fail_at_offset(
        file.offset() + std::min(needed, file.bytes_left()),
        formatted("the header declares {} bytes of entries, but {} follow; the file {}", needed, file.bytes_left(),
                  needed > file.bytes_left() ? "may be truncated" : "may hold several arrays"));
  }
  return header;
}

std::string to_bytes(const NpyHeader& header) {
  const auto [rows, cols, pages] = header.shape;
  const std::string dictionary = formatted("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}{}, {}), }}",
                                           header.byte_order == std::endian::little ? '<' : '>', header.kind,
                                           header.entry_bytes, header.layout == Layout::col_major ? "True" : "False",
                                           pages == 1 ? "" : formatted("{}, ", pages), rows, cols);
  // The entries must begin at a multiple of 64 bytes, and 128 leave room for any shape.
  constexpr char length = 128 - 10;
  return formatted("{}\x01{}{}{}{:<{}}\n", signature, '\0', length, '\0', dictionary, length - 1);
}

}  // namespace cayley::files
