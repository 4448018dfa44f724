// Throwing an error whose message starts with the operation's name.
#pragma once

#include <cayley/errors.hpp>

#include <format>
#include <string>

namespace cayley::detail {

/// Not inline, since each file that formats takes seconds longer to compile.
[[nodiscard]] std::string error_message(const char* operation, std::string_view message, std::format_args arguments);

template <class ErrorType = ShapeError, class... Argument>
[[noreturn]] void fail(const char* operation, std::format_string<const Argument&...> message,
                       const Argument&... argument) {
  throw ErrorType(error_message(operation, message.get(), std::make_format_args(argument...)));
}

}  // namespace cayley::detail
