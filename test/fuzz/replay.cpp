// Checks the files that it is given as the fuzzer would, and each of their beginnings. Their folder names the format.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>

#include "load.hpp"

int main(int argc, char** argv) {
  for (const std::filesystem::path path : std::span(argv, argc).subspan(1)) {
    std::cout << path << std::endl;  // NOLINT(performance-avoid-endl): it must be out before a crash
    std::ifstream file(path, std::ios::binary);
    if (!file) return 1;
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    for (std::size_t size = 0; size <= bytes.size(); ++size) {
      cayley::test::check_loading(path.parent_path().filename(), bytes.substr(0, size));
    }
  }
  return argc > 1 ? 0 : 1;
}
