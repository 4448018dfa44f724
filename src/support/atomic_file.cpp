#include "support/atomic_file.hpp"

#include "support/fail.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace cayley::detail {

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), target_(follow_links()) {
  struct stat old{};
  const bool replaces = ::stat(target_.c_str(), &old) == 0;
  if (replaces) {
    if (!S_ISREG(old.st_mode)) fail("it is not a regular file");
    // A rename asks only the folder's permission, and would replace a write-protected file.
    check(::access(target_.c_str(), W_OK) == 0);
  }

  std::random_device random;
  std::filesystem::path name = target_.parent_path() / formatted(".cayley-{:08x}{:08x}.tmp", random(), random());
  temporary_.stream = std::fopen(name.c_str(), "wxe");
  check(temporary_.stream != nullptr);
  temporary_.path = std::move(name);
  if (replaces) check(::fchmod(::fileno(temporary_.stream), old.st_mode & ACCESSPERMS) == 0);
}

void AtomicFile::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), temporary_.stream) == bytes.size());
}

void AtomicFile::commit() {
  // The bytes reach the disk before the name does, or a power cut could leave an empty file.
  check(std::fflush(temporary_.stream) == 0 && ::fsync(::fileno(temporary_.stream)) == 0);
  check(std::fclose(std::exchange(temporary_.stream, nullptr)) == 0);
  check(std::rename(temporary_.path.c_str(), target_.c_str()) == 0);
  temporary_.path.clear();
}

AtomicFile::Temporary::~Temporary() {
  if (stream != nullptr) std::fclose(stream);
  if (!path.empty()) std::remove(path.c_str());
}

// std::filesystem::weakly_canonical stops at a link whose target does not exist yet.
std::filesystem::path AtomicFile::follow_links() const {
  constexpr int most_links = 40;
  std::filesystem::path target = path_;
  for (int links = 0; links <= most_links; ++links) {
    std::error_code not_a_link;
    const std::filesystem::path next = std::filesystem::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  fail(std::generic_category().message(ELOOP));
}

void AtomicFile::check(bool succeeded) const {
  if (!succeeded) fail(std::generic_category().message(errno));
}

void AtomicFile::fail(std::string_view cause) const { detail::fail<FileError>("save", "{}: {}", path_, cause); }

}  // namespace cayley::detail
