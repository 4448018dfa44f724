// Throwing an error whose message starts with the operation's name.
#pragma once

#include <cayley/errors.hpp>

#include <fmt/core.h>

#include <utility>

namespace cayley::detail {

template <class ErrorType = ShapeError, class... Argument>
[[noreturn]] void fail(const char* operation, fmt::format_string<Argument...> message, Argument&&... argument) {
  throw ErrorType(fmt::format("{}: {}", operation, fmt::format(message, std::forward<Argument>(argument)...)));
}

}  // namespace cayley::detail
