// Throwing an error whose message starts with the operation's name.
#pragma once

#include <cayley/errors.hpp>

#include "support/text.hpp"

namespace cayley::detail {

template <class ErrorType = ShapeError, class... Argument>
[[noreturn]] void fail(const char* operation, std::format_string<const Argument&...> message,
                       const Argument&... argument) {
  throw ErrorType(formatted("{}: {}", operation, formatted(message, argument...)));
}

}  // namespace cayley::detail
