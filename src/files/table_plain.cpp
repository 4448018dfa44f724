#include "files/table_plain.hpp"

#include "files/input_file.hpp"
#include "files/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <future>
#include <limits>
#include <string>

namespace cayley::files {
namespace {

constexpr std::size_t stretch_bytes = std::size_t{1} << 20;

constexpr std::array powers_of_ten{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/// Reads text that has decimal points and ends with LF, which stops every scan.
template <Element T>
class PlainReader {
 public:
  PlainReader(std::string_view text, const PlainForm& form)
      : next_(text.data()), end_(text.data() + text.size()), form_(form) {}

  [[nodiscard]] bool read(Stretch<T>& stretch) {
    Index rows = 0;
    for (; next_ != end_; ++stretch.lines) {
      if (take_line_end()) continue;
      if (form_.has_index && !take_index(stretch.first_index, rows++)) return false;
      for (std::size_t col = 0; col < form_.cols; ++col) {
        R value = 0;
        if ((col > 0 && !take_delimiter()) || !take_number(value)) return false;
        stretch.values.push_back(value);
      }
      while (*next_ == ' ' || *next_ == form_.delimiter) ++next_;
      if (!take_line_end()) return false;
    }
    return true;
  }

 private:
  using R = Real<T>;
  static constexpr std::ptrdiff_t exact_digits = std::numeric_limits<R>::digits10;

  bool take(char c) {
    const bool is_next = *next_ == c;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  bool take_line_end() {
    if (*next_ == '\r' && next_[1] == '\n') ++next_;
    return take('\n');
  }

  bool take_delimiter() { return *next_++ == form_.delimiter; }

  bool take_index(std::optional<Index>& first, Index row) {
    const bool is_quoted = take('"');
    Index index = 0;
    const auto [stop, error] = std::from_chars(next_, end_, index);
    next_ = stop;
    if (error != std::errc() || index < 0 || (is_quoted && !take('"'))) return false;
    if (row == 0) first = index;
    return index - row == first && take_delimiter();
  }

  bool take_number(R& value) {
    while (*next_ == ' ') ++next_;
    if (expects_short_ && take_short_number(value)) return true;
    const auto [stop, error] = std::from_chars(next_, end_, value);
    expects_short_ = stop - next_ <= exact_digits;
    next_ = stop;
    return error == std::errc();
  }

  /// If the digits and the power of ten are both exact, their quotient is rounded once.
  bool take_short_number(R& value) {
    const bool is_negative = *next_ == '-';
    const char* stop = next_ + (is_negative ? 1 : 0);
    std::uint64_t digits = 0;
    const auto take_digits = [&] {
      const char* const start = stop;
      for (; is_digit(*stop); ++stop) digits = digits * 10 + static_cast<unsigned>(*stop - '0');
      return stop - start;
    };
    const std::ptrdiff_t whole = take_digits();
    std::ptrdiff_t decimals = 0;
    if (*stop == '.') {
      ++stop;
      decimals = take_digits();
    }
    if (whole == 0 || whole + decimals > exact_digits || *stop == 'e' || *stop == 'E') return false;
    const R sign = static_cast<R>(1 - 2 * static_cast<int>(is_negative));
    value = sign * static_cast<R>(static_cast<Index>(digits)) /
            static_cast<R>(powers_of_ten[static_cast<std::size_t>(decimals)]);
    next_ = stop;
    return true;
  }

  const char* next_;
  const char* end_;
  PlainForm form_;
  bool expects_short_ = true;
};

template <Element T>
Stretch<T> read_stretch(std::string_view text, const PlainForm& form) {
  Stretch<T> stretch;
  stretch.bytes = text.size();
  if (form.decimal_mark != '.' && text.contains('.')) return stretch;
  std::string respelled;
  if (form.decimal_mark == ',' && form.delimiter != ',') {
    respelled = text;
    for (char& c : respelled) c = c == ',' ? '.' : c;
    text = respelled;
  }
  // Room for a few more rows like the first, but a number takes two bytes at least.
  const std::size_t rows = text.size() / (text.find('\n') + 1);
  stretch.values.reserve(std::min((rows + rows / 4 + 1) * form.cols, text.size() / 2));
  stretch.is_plain = PlainReader<T>(text, form).read(stretch);
  return stretch;
}

}  // namespace

std::size_t bytes_for_stretches() { return reading_threads() * stretch_bytes; }

template <Element T>
std::vector<Stretch<T>> read_stretches(std::string_view text, const PlainForm& form) {
  std::string_view lines = text.substr(0, text.rfind('\n') + 1);
  const std::size_t unfinished_bytes = text.size() - lines.size();
  std::vector<std::future<Stretch<T>>> tasks;
  while (!lines.empty()) {
    const std::string_view part = lines.substr(0, lines.find('\n', std::min(stretch_bytes, lines.size() - 1)) + 1);
    lines.remove_prefix(part.size());
    // The first is for this thread, and so is any other for which no thread can be started.
    const std::launch policy = tasks.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
    tasks.push_back(std::async(policy, read_stretch<T>, part, form));
  }
  std::vector<Stretch<T>> stretches;
  for (auto& task : tasks) stretches.push_back(task.get());
  stretches.emplace_back().bytes = unfinished_bytes;
  return stretches;
}

template std::vector<Stretch<float>> read_stretches(std::string_view, const PlainForm&);
template std::vector<Stretch<double>> read_stretches(std::string_view, const PlainForm&);
template std::vector<Stretch<std::complex<float>>> read_stretches(std::string_view, const PlainForm&);
template std::vector<Stretch<std::complex<double>>> read_stretches(std::string_view, const PlainForm&);

}  // namespace cayley::files
