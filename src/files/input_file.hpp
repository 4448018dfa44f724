// Reading a file's bytes.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace cayley::files {

/// How many threads share the reading of a large file.
[[nodiscard]] unsigned reading_threads();

/// A regular file, read from its start. Throws FileError.
class InputFile {
 public:
  explicit InputFile(std::string path);

  /// The size at opening. Bytes that are appended later are not read.
  [[nodiscard]] std::uintmax_t size() const { return size_; }
  [[nodiscard]] std::uintmax_t offset() const { return offset_; }
  [[nodiscard]] std::uintmax_t bytes_left() const { return size_ - offset_; }

  /// Appends up to `most` bytes to `text`, or returns false at the end of the file.
  bool append_to(std::string& text, std::uintmax_t most);
  /// Fills `bytes`, which must be no longer than what is left. Many are read on several threads.
  void read(std::span<std::byte> bytes);

  /// `place` follows the path in the message.
  [[noreturn]] void fail(std::string_view cause, std::string_view place = "") const;
  [[noreturn]] void fail_at_offset(std::uintmax_t offset, std::string_view cause) const;

 private:
  struct Close {
    void operator()(std::FILE* stream) const noexcept { std::fclose(stream); }
  };

  void read_at(std::uintmax_t offset, std::span<std::byte> bytes) const;

  std::string path_;
  std::uintmax_t size_ = 0;
  std::uintmax_t offset_ = 0;
  std::unique_ptr<std::FILE, Close> stream_;
};

}  // namespace cayley::files
