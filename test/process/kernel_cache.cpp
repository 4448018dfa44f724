// One run of a program with a fused formula, on a cache in CAYLEY_CACHE_DIR that is empty, filled or damaged.
#include <cayley/cayley.hpp>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

namespace fs = std::filesystem;

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  const char* folder = std::getenv("CAYLEY_CACHE_DIR");
  if (argc != 2 || folder == nullptr) {
    std::cerr << "usage: CAYLEY_CACHE_DIR=FOLDER " << argv[0] << " empty|filled|damaged\n";
    return 1;
  }
  if (!cayley::current_device().is_gpu()) {
    std::cout << "skipped: only a GPU compiles formulas\n";
    return skipped;
  }

  const std::string state = argv[1];
  if (state == "empty") fs::remove_all(folder);
  if (state == "damaged") {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
    }
  }

  const auto a = cayley::Matrix<double>::constant({5, 7}, 3);
  const double total = sum(hadamard(a + 1, square(a)) - a);
  const cayley::KernelStats stats = cayley::kernel_stats();
  std::cout << "sum " << total << ", compiled " << stats.compiled << ", read " << stats.read_from_disk << '\n';

  const bool came_from_disk = state == "filled";
  const bool counts_fit = (stats.compiled == 0) == came_from_disk && (stats.read_from_disk > 0) == came_from_disk;
  const bool is_private = fs::status(folder).permissions() == fs::perms::owner_all;
  return total == 35 * 33 && counts_fit && is_private ? 0 : 1;
}
