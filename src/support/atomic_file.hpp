// Replacing a file in one step.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace cayley::detail {

/// Collects bytes in a temporary file beside the target, which stays as it was until `commit`. Throws FileError.
class AtomicFile {
 public:
  /// A symbolic link is followed, and an old file passes on its permissions.
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile() = default;

  void write(std::string_view bytes);
  void commit();

 private:
  /// A member with its own destructor, so that a constructor that throws leaves nothing behind either.
  struct Temporary {
    std::filesystem::path path;
    std::FILE* stream = nullptr;

    Temporary() = default;
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary();
  };

  [[nodiscard]] std::filesystem::path follow_links() const;
  /// Throws with the reason in errno unless the system call succeeded.
  void check(bool succeeded) const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::string path_;
  std::filesystem::path target_;
  Temporary temporary_;
};

}  // namespace cayley::detail
