// Public data sets, which are not part of the project.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace cayley::test {

/// That file in the folder CAYLEY_TEST_DATA, or nothing if the variable is unset or empty.
[[nodiscard]] inline std::optional<std::string> data_path(const std::string& relative) {
  const char* folder = std::getenv("CAYLEY_TEST_DATA");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return std::string(folder) + "/" + relative;
}

}  // namespace cayley::test
