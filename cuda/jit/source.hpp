// From an element program to the source of its kernel.
#pragma once

#include "backend/program.hpp"

#include <string>

namespace cayley::detail::cuda {

inline constexpr const char* kernel_name = "formula";

/// Everything about a program that its source depends on, which leaves out all numbers, addresses and sizes.
[[nodiscard]] std::string structure_of(const Program& program);

struct KernelSource {
  std::string text;
  int items;
  std::size_t shared_bytes;
};

[[nodiscard]] KernelSource source_for(const Program& program);

}  // namespace cayley::detail::cuda
