// One run of a program with a fused formula, on a cache in CAYLEY_CACHE_DIR that is empty, filled or damaged.
// Or else a crowd of runs at once on an empty cache, which they must leave filled.
#include <cayley/cayley.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

namespace {

namespace fs = std::filesystem;

bool computes_formula() {
  const auto a = cayley::Matrix<double>::constant({5, 7}, 3);
  return sum(hadamard(a + 1, square(a)) - a).value() == 35 * 33;
}

/// A process must fork before it starts a GPU.
bool crowd_computes_formula() {
  constexpr int processes = 6;
  for (int i = 0; i < processes; ++i) {
    if (::fork() == 0) std::exit(computes_formula() ? 0 : 1);
  }
  int successes = 0;
  for (int status = 0; ::wait(&status) > 0;) successes += status == 0 ? 1 : 0;
  return successes == processes;
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  const char* folder = std::getenv("CAYLEY_CACHE_DIR");
  if (argc != 2 || folder == nullptr) {
    std::cerr << "usage: CAYLEY_CACHE_DIR=FOLDER " << argv[0] << " empty|filled|damaged|crowd\n";
    return 1;
  }
  const std::string state = argv[1];
  if (state == "empty" || state == "crowd") fs::remove_all(folder);
  if (state == "crowd" && !crowd_computes_formula()) return 1;
  if (!cayley::current_device().is_gpu()) {
    std::cout << "skipped: only a GPU compiles formulas\n";
    return skipped;
  }

  if (state == "damaged") {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
    }
  }

  const bool is_right = computes_formula();
  const cayley::KernelStats stats = cayley::kernel_stats();
  std::cout << "compiled " << stats.compiled << ", read " << stats.read_from_disk << '\n';

  const bool came_from_disk = state == "filled" || state == "crowd";
  const bool counts_fit = (stats.compiled == 0) == came_from_disk && (stats.read_from_disk > 0) == came_from_disk;
  const bool is_private = fs::status(folder).permissions() == fs::perms::owner_all;
  const bool is_tidy = std::ranges::all_of(fs::directory_iterator(folder),
                                           [](const fs::path& path) { return path.extension() == ".cayley-kernel"; });
  return is_right && counts_fit && is_private && is_tidy ? 0 : 1;
}
