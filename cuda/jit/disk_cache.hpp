// Compiled kernels on disk. Whatever goes wrong here is a miss: it costs a compile, and never throws.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cayley::detail::cuda {

/// An entry is one file with its whole key and a checksum, and appears by a rename, so processes can share the folder.
/// A folder that anyone else could write to is not used, since its entries are code.
class DiskCache {
 public:
  /// An empty path is no cache. Past `most_bytes`, the entries that were used longest ago are removed.
  DiskCache(std::filesystem::path folder, std::uintmax_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// CAYLEY_CACHE_DIR, or else cayley in XDG_CACHE_HOME or ~/.cache.
  [[nodiscard]] static std::filesystem::path default_folder();

  [[nodiscard]] std::optional<std::string> read(const std::string& key) const;
  void write(const std::string& key, const std::string& code) const;

 private:
  [[nodiscard]] bool is_private() const;
  [[nodiscard]] std::filesystem::path path_for(const std::string& key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

}  // namespace cayley::detail::cuda
