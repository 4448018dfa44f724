#include "jit/disk_cache.hpp"

#include "jit/compiler.hpp"
#include "support/catch.hpp"

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <future>
#include <vector>

namespace cayley::test {
namespace {

namespace fs = std::filesystem;
using detail::cuda::DiskCache;

class CacheFolder {
 public:
  CacheFolder() {
    std::string pattern = fs::temp_directory_path() / "cayley-cache-XXXXXX";
    REQUIRE(::mkdtemp(pattern.data()) != nullptr);
    parent_ = pattern;
  }
  CacheFolder(const CacheFolder&) = delete;
  CacheFolder& operator=(const CacheFolder&) = delete;
  ~CacheFolder() {
    std::error_code ignored;
    fs::remove_all(parent_, ignored);
  }

  [[nodiscard]] fs::path path() const { return parent_ / "caches" / "cayley"; }
  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(path()), fs::directory_iterator()};
  }

 private:
  fs::path parent_;
};

constexpr std::uintmax_t roomy = 1 << 20;

}  // namespace

TEST_CASE_METHOD(CacheFolder, "the disk cache gives back what was written under that key, privately", "[cache]") {
  const DiskCache cache(path(), roomy);
  const std::string code("machine\0code", 12);
  CHECK_FALSE(cache.read("key"));
  cache.write("key", code);
  CHECK(cache.read("key") == code);
  CHECK_FALSE(cache.read("other key"));
  CHECK(fs::status(path()).permissions() == fs::perms::owner_all);
  CHECK(fs::status(files().at(0)).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE_METHOD(CacheFolder, "a cache entry that is changed or cut anywhere is a miss", "[cache]") {
  const DiskCache cache(path(), roomy);
  cache.write("key", "code");
  const fs::path entry = files().at(0);
  const std::uintmax_t size = fs::file_size(entry);
  for (std::uintmax_t at = 0; at < size; ++at) {
    std::fstream(entry, std::ios::in | std::ios::out | std::ios::binary)
        .seekp(static_cast<std::streamoff>(at))
        .put('#');
    CHECK_FALSE(cache.read("key"));
    cache.write("key", "code");
    fs::resize_file(entry, at);
    CHECK_FALSE(cache.read("key"));
    cache.write("key", "code");
    CHECK(cache.read("key") == "code");
  }
}

TEST_CASE_METHOD(CacheFolder, "a cache folder that others can write to, or that cannot be made, is not used",
                 "[cache]") {
  const DiskCache cache(path(), roomy);
  cache.write("key", "code");
  const DiskCache under_a_file(files().at(0) / "cache", roomy);
  under_a_file.write("key", "code");
  CHECK_FALSE(under_a_file.read("key"));

  fs::permissions(path(), fs::perms::all);
  CHECK_FALSE(cache.read("key"));
  cache.write("second key", "code");
  CHECK(files().size() == 1);
}

TEST_CASE_METHOD(CacheFolder, "a full cache drops what was used longest ago, and no file of another kind", "[cache]") {
  const DiskCache cache(path(), 2500);
  const std::string code(1000, 'x');
  cache.write("used again", code);
  cache.write("forgotten", code);
  std::ofstream(path() / "notes.txt") << code << code << code;
  for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  CHECK(cache.read("used again"));

  cache.write("new", code);
  CHECK(cache.read("new"));
  CHECK(cache.read("used again"));
  CHECK_FALSE(cache.read("forgotten"));
  CHECK(fs::exists(path() / "notes.txt"));
}

TEST_CASE_METHOD(CacheFolder, "caches that share a folder never see half an entry", "[cache]") {
  const std::string code(100'000, 'x');
  const auto write_and_read = [&] {
    const DiskCache cache(path(), roomy);
    int hits = 0;
    for (int round = 0; round < 20; ++round) {
      cache.write("key", code);
      hits += cache.read("key") == code ? 1 : 0;
    }
    return hits;
  };
  auto other = std::async(std::launch::async, write_and_read);
  CHECK(write_and_read() == 20);
  CHECK(other.get() == 20);
}

TEST_CASE("the cache key names the source, the GPU, the compiler and the library", "[cache]") {
  const std::string key = detail::cuda::compilation_key("the source", 90);
  for (const char* part : {"the source", "sm_90", "nvrtc 1", "cayley 0.", "--std="}) {
    CHECK(key.contains(part));
  }
}

}  // namespace cayley::test
