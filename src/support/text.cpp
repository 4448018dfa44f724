#include "support/text.hpp"

namespace cayley {

std::string vformatted(std::string_view text, std::format_args arguments) { return std::vformat(text, arguments); }

}  // namespace cayley
