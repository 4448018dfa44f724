#include "catalog.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

namespace bench {

Catalog::Catalog() {
  add_products(*this);
  // Before any other formula, so that it also pays for loading the compiler.
  add_first_formula(*this);
  add_kernels(*this);
  add_special_products(*this);
  add_random(*this);
  add_training(*this);
  add_solvers(*this);
  add_batches(*this);
  add_decompositions(*this);
  add_transfers(*this);
  add_host_products(*this);

  const Plan skinny{"skinny",
                    {"30000000x1", "1x10000000:block", "3x10000000", "10000000x3", "3x3x2000000"},
                    {"300000x1", "1x100000:block", "3x100000", "100000x3", "3x3x20000"},
                    {"1x37:block", "3x2x11"}};
  for (const char* name : {"geam", "one-minus", "hadamard", "transpose", "sum"}) repeat(skinny, "skinny", name);
}

Operation& Catalog::find_or_add(const Plan& plan, const char* name, const char* statement) {
  const auto found = std::ranges::find(operations_, name, &Operation::name);
  return found != operations_.end() ? *found : operations_.emplace_back(Operation{name, statement, plan});
}

void Catalog::repeat(const Plan& plan, const std::string& prefix, const std::string& name) {
  const Operation& original = *select({name}).front();
  operations_.push_back({prefix + "-" + name, original.statement, plan, original.runners});
}

std::vector<const Operation*> Catalog::select(const std::vector<std::string>& words) const {
  std::vector<const Operation*> selected;
  for (const std::string& word : words) {
    bool is_known = false;
    for (const Operation& operation : operations_) {
      if (word != "all" && word != operation.name && word != operation.plan.group) continue;
      is_known = true;
      if (!std::ranges::contains(selected, &operation)) selected.push_back(&operation);
    }
    if (!is_known) throw std::invalid_argument(std::format("there is no operation or group '{}'; see --list", word));
  }
  return selected;
}

}  // namespace bench
