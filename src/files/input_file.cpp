#include "files/input_file.hpp"

#include <cayley/errors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

namespace cayley::files {

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  size_ = std::filesystem::file_size(path_, error);
  if (error) fail(error == std::errc::not_supported ? "it is not a regular file" : error.message());
  stream_.open(path_, std::ios::binary);
  if (!stream_) fail(std::generic_category().message(errno));
}

bool InputFile::append_to(std::string& text, std::uintmax_t most) {
  const std::size_t old_size = text.size();
  text.resize(old_size + std::min(most, bytes_left()));
  read(std::as_writable_bytes(std::span(text).subspan(old_size)));
  return text.size() > old_size;
}

void InputFile::read(std::span<std::byte> bytes) {
  stream_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  offset_ += static_cast<std::uintmax_t>(stream_.gcount());
  if (stream_.bad()) fail_at_offset(offset_, std::generic_category().message(errno));
  if (!stream_) fail_at_offset(offset_, "the file was cut short while it was being read");
}

void InputFile::fail(std::string_view cause, std::string_view place) const {
  throw FileError(fmt::format("load: {}{}: {}", path_, place, cause));
}

void InputFile::fail_at_offset(std::uintmax_t offset, std::string_view cause) const {
  fail(cause, fmt::format(", offset {}", offset));
}

}  // namespace cayley::files
