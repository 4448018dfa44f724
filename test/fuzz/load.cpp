#include "load.hpp"

#include <cayley/errors.hpp>
#include <cayley/files.hpp>

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace cayley::test {
namespace {

namespace fs = std::filesystem;

/// The largest block that `operator new` gives while a file is loaded. The inputs have a few thousand bytes.
constexpr std::size_t largest_block = std::size_t{1} << 20;
thread_local bool is_capped = false;

class ScratchFile {
 public:
  explicit ScratchFile(const std::string& format)
      : path_(fs::temp_directory_path() / ("cayley-fuzz-" + std::to_string(::getpid()) + "." + format)) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { ::unlink(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

bool says_coordinate(std::string bytes) {
  std::erase(bytes, '\0');  // It may be UTF-16.
  return ::strcasestr(bytes.c_str(), "coordinate") != nullptr;
}

/// Nothing if the file is refused.
template <Element T>
std::optional<Matrix<T>> try_load(const std::string& format, const std::string& bytes) {
  const ScratchFile file(format);
  std::ofstream(file.path(), std::ios::binary) << bytes;
  std::optional<Matrix<T>> matrix;
  is_capped = true;
  try {
    matrix = load<T>(file.path());
  } catch (const FileError& error) {
    const std::string_view message = error.what();
    require(message.contains(file.path()), "an error names the file");
    require(message.size() < 1000 && std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }),
            "an error is one short line of printable characters");
  } catch (const OutOfMemory&) {
    require(format == "mtx" && says_coordinate(bytes),
            "only a coordinate file may name a matrix far larger than itself");
  }
  is_capped = false;
  return matrix;
}

template <Element T>
bool agree(const std::optional<Matrix<T>>& a, const std::optional<Matrix<T>>& b) {
  if (!a || !b) return !a && !b;
  const auto same = [](Real<T> x, Real<T> y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a->shape() == b->shape() &&
         std::ranges::equal(a->to_host(Layout::col_major), b->to_host(Layout::col_major), [&](T x, T y) {
           return same(std::real(x), std::real(y)) && same(std::imag(x), std::imag(y));
         });
}

std::string with_cr_ends(std::string_view text) {
  std::string result;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (!text.starts_with("\r\n")) result += text[0] == '\n' ? '\r' : text[0];
  }
  return result;
}

/// Plain rows after the first 4096 bytes have a fast reader, which lines that end with CR never reach.
template <Element T>
void compare_table_readers(const std::string& text) {
  const std::size_t line_end = text.find('\n', text.size() / 3);
  const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (line_end == std::string::npos || is_utf16) return;
  const std::string head = text.substr(0, line_end + 1);
  const std::string comment = "#" + std::string(4096, 'x');
  const std::string tail = text.substr(line_end);
  require(agree(try_load<T>("csv", head + comment + tail),
                try_load<T>("csv", with_cr_ends(head) + comment + with_cr_ends(tail))),
          "the line ends make no difference");
}

template <Element T>
void check_as(const std::string& format, const std::string& bytes) {
  if (format == "csv") compare_table_readers<T>(bytes);
  const auto matrix = try_load<T>(format, bytes);
  if (!matrix || matrix->size() > 4096) return;
  const ScratchFile copy(format);
  save(copy.path(), *matrix);
  require(agree<T>(matrix, load<T>(copy.path())), "what was loaded is saved and loaded again unchanged");
}

}  // namespace

void check_loading(const std::string& format, const std::string& bytes) {
  set_device(Device::cpu());
  check_as<double>(format, bytes);
  check_as<std::complex<float>>(format, bytes);
}

}  // namespace cayley::test

void* operator new(std::size_t bytes) {
  void* block = cayley::test::is_capped && bytes > cayley::test::largest_block ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(bytes); }
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
