// Scratch files, and checks of what loading them gives.
#pragma once

#include <cayley/errors.hpp>
#include <cayley/files.hpp>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace cayley::test {

namespace fs = std::filesystem;

using Complex = std::complex<double>;
using Mat = Matrix<double>;

template <class T>
using Rows = std::vector<std::vector<T>>;

/// An empty folder for the length of a test.
class Folder {
 public:
  Folder() { REQUIRE(fs::create_directory(path_)); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] auto file_count() const { return std::distance(fs::directory_iterator(path_), {}); }

 private:
  fs::path path_ = fs::temp_directory_path() / ("cayley-files-" + std::to_string(std::random_device()()));
};

inline std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class T = double>
Matrix<T> load_bytes(const std::string& name, const std::string& bytes) {
  const Folder folder;
  std::ofstream(folder / name, std::ios::binary) << bytes;
  return load<T>(folder / name);
}

template <class Action>
void check_file_error(const Action& action, const std::string& expected) {
  std::string message = "no error";
  try {
    action();
  } catch (const FileError& error) {
    message = error.what();
  }
  CAPTURE(message, expected);
  CHECK(message.contains(expected));
}

}  // namespace cayley::test
