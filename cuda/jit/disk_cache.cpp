#include "jit/disk_cache.hpp"

#include <cayley/errors.hpp>

#include "support/atomic_file.hpp"
#include "support/text.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace cayley::detail::cuda {
namespace {

namespace fs = std::filesystem;

constexpr const char* extension = ".cayley-kernel";
constexpr std::size_t digest_length = 16;

std::string digest(std::string_view bytes) { return formatted("{:016x}", std::hash<std::string_view>()(bytes)); }

std::string header_for(const std::string& key) { return key + '\0'; }

}  // namespace

fs::path DiskCache::default_folder() {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (fs::path folder = setting("CAYLEY_CACHE_DIR"); !folder.empty()) return folder;
  if (const fs::path caches = setting("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "cayley";
  const fs::path home = setting("HOME");
  return home.empty() ? home : home / ".cache" / "cayley";
}

bool DiskCache::is_private() const {
  struct stat folder{};
  return ::stat(folder_.c_str(), &folder) == 0 && folder.st_uid == ::geteuid() &&
         (folder.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path DiskCache::path_for(const std::string& key) const { return folder_ / (digest(key) + extension); }

std::optional<std::string> DiskCache::read(const std::string& key) const {
  if (!is_private()) return std::nullopt;
  const fs::path path = path_for(key);
  const std::string header = header_for(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size > most_bytes_ || size < header.size() + digest_length) return std::nullopt;

  std::string entry(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(entry.data(), std::ssize(entry))) return std::nullopt;
  std::string code = entry.substr(header.size() + digest_length);
  if (!entry.starts_with(header + digest(code))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return code;
}

void DiskCache::write(const std::string& key, const std::string& code) const {
  std::error_code ignored;
  fs::create_directories((folder_ / "").parent_path().parent_path(), ignored);
  (void)::mkdir(folder_.c_str(), S_IRWXU);
  if (!is_private()) return;
  try {
    AtomicFile file(path_for(key));
    file.write(header_for(key) + digest(code) + code);
    file.commit();
    fs::permissions(path_for(key), fs::perms::owner_read | fs::perms::owner_write);
    evict();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a full or read-only disk only costs a compile
  }
}

void DiskCache::evict() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code gone;  // Another process may be evicting too.
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (file.path().extension() != extension) continue;
    const Entry entry{file.last_write_time(gone), file.file_size(gone), file.path()};
    if (!gone) entries.push_back(entry);
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > most_bytes_) fs::remove(entry.path, gone);
  }
}

}  // namespace cayley::detail::cuda
