#include "support/fail.hpp"

namespace cayley::detail {

std::string error_message(const char* operation, std::string_view message, std::format_args arguments) {
  return std::format("{}: {}", operation, std::vformat(message, arguments));
}

}  // namespace cayley::detail
