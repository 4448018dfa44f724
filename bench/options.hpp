// The command line.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace bench {

struct Options {
  std::vector<std::string> operations;
  std::vector<std::string> sizes;
  std::vector<std::string> types;
  std::string matrix_file;
  std::string json_file;
  std::string kernel_cache;
  double seconds = 0.08;
  bool list = false;
  bool targets = false;
  bool tiny = false;
};

inline constexpr int usage_error = 2;

/// The options or, once it has printed the help or an error, the exit status.
[[nodiscard]] std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace bench
