#include "files/input_file.hpp"

#include "support/text.hpp"

#include <cayley/errors.hpp>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <future>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace cayley::files {

unsigned reading_threads() {
  static const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  return threads;
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  size_ = std::filesystem::file_size(path_, error);
  if (error) fail(error == std::errc::not_supported ? "it is not a regular file" : error.message());
  stream_.reset(std::fopen(path_.c_str(), "re"));
  if (!stream_) fail(std::generic_category().message(errno));
}

bool InputFile::append_to(std::string& text, std::uintmax_t most) {
  const std::size_t old_size = text.size();
  text.resize(old_size + std::min(most, bytes_left()));
  read(std::as_writable_bytes(std::span(text).subspan(old_size)));
  return text.size() > old_size;
}

void InputFile::read(std::span<std::byte> bytes) {
  constexpr std::size_t smallest_share = std::size_t{8} << 20;
  const std::size_t shares = std::clamp<std::size_t>(bytes.size() / smallest_share, 1, reading_threads());
  const auto read_share = [&](std::size_t share) {
    const std::size_t begin = bytes.size() * share / shares;
    read_at(offset_ + begin, bytes.subspan(begin, bytes.size() * (share + 1) / shares - begin));
  };
  std::vector<std::future<void>> others;
  for (std::size_t share = 1; share < shares; ++share) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, read_share, share));
  }
  read_share(0);
  for (std::future<void>& other : others) other.get();
  offset_ += bytes.size();
}

void InputFile::read_at(std::uintmax_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(::fileno(stream_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_at_offset(offset, std::generic_category().message(errno));
    if (count == 0) fail_at_offset(offset, "the file was cut short while it was being read");
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void InputFile::fail(std::string_view cause, std::string_view place) const {
  throw FileError(formatted("load: {}{}: {}", path_, place, cause));
}

void InputFile::fail_at_offset(std::uintmax_t offset, std::string_view cause) const {
  fail(cause, formatted(", offset {}", offset));
}

}  // namespace cayley::files
