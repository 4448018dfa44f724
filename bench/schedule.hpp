// From the options to the list of cases.
#pragma once

#include "catalog.hpp"
#include "options.hpp"

namespace bench {

struct Job {
  const Operation* operation;
  std::size_t type;
  Case measured;
};

/// Throws std::invalid_argument for options that make no sense, and FileError for a matrix that cannot be read.
[[nodiscard]] std::vector<Job> schedule(const Catalog& catalog, const Options& options);

}  // namespace bench
