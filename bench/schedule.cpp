#include "schedule.hpp"

#include <cayley/files.hpp>

#include <algorithm>
#include <format>
#include <stdexcept>

namespace bench {
namespace {

using Words = std::vector<std::string>;

std::vector<const Operation*> operations_of(const Catalog& catalog, const Options& options) {
  const Words by_default = options.targets ? Words{"all"} : Words{"gemm", "inverse"};
  std::vector<const Operation*> operations =
      catalog.select(options.operations.empty() ? by_default : options.operations);
  std::erase_if(operations, [&](const Operation* operation) {
    return (options.targets && operation->plan.in_targets == InTargets::no) ||
           (!options.matrix_file.empty() && !operation->plan.takes_matrix_file);
  });
  if (operations.empty()) {
    throw std::invalid_argument(options.matrix_file.empty()
                                    ? "none of those operations is part of --targets; see --list"
                                    : "--matrix needs an operation of the groups products or solvers; see --list");
  }
  return operations;
}

bool is_wanted(std::size_t type, const Plan& plan, const Options& options) {
  if (options.types.empty()) {
    return type == type_index<double> ||
           (type == type_index<float> && options.targets && plan.in_targets == InTargets::in_float_and_double);
  }
  return std::ranges::any_of(options.types,
                             [&](const std::string& word) { return word == "all" || word == type_names[type]; });
}

/// Empty if each operation uses its own.
Words chosen_sizes(const Options& options) {
  if (options.matrix_file.empty()) return options.sizes;
  // The one type that can hold any file.
  const Shape shape = cy::load<std::complex<double>>(options.matrix_file).shape();
  if (entry_count(shape) == 0)
    throw std::invalid_argument(std::format("the matrix in {} is empty", options.matrix_file));
  return {std::format("{}x{}", shape.rows, shape.cols)};
}

}  // namespace

std::vector<Job> schedule(const Catalog& catalog, const Options& options) {
  const bool is_gpu = cy::current_device().is_gpu();
  const Words chosen = chosen_sizes(options);
  std::vector<Job> jobs;
  for (const Operation* operation : operations_of(catalog, options)) {
    const Plan& plan = operation->plan;
    const Words& for_device = is_gpu ? plan.gpu_sizes : plan.cpu_sizes;
    const Words& own = options.tiny ? plan.tiny_sizes : for_device;
    for (std::size_t type = 0; type < type_names.size(); ++type) {
      if (!operation->runners[type] || !is_wanted(type, plan, options)) continue;
      const bool has_targets = is_gpu && type <= type_index<double>;
      for (const std::string& size : chosen.empty() ? own : chosen) {
        jobs.push_back({operation, type, {Size(size), options.matrix_file, options.seconds, has_targets}});
      }
    }
  }
  if (jobs.empty()) throw std::invalid_argument("those operations take only real types; see --list");
  return jobs;
}

}  // namespace bench
