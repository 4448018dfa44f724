// std::format, compiled once: each file that calls it directly takes seconds longer.
#pragma once

#include <format>
#include <string>

namespace cayley {

[[nodiscard]] std::string vformatted(std::string_view text, std::format_args arguments);

template <class... Argument>
[[nodiscard]] std::string formatted(std::format_string<const Argument&...> text, const Argument&... argument) {
  return vformatted(text.get(), std::make_format_args(argument...));
}

}  // namespace cayley
