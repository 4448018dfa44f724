// The operations that can be measured. Each file in operations/ adds its own, once for each element type.
#pragma once

#include "measurement.hpp"

namespace bench {

/// The types in which --targets runs an operation.
enum class InTargets { no, in_double, in_float_and_double };

/// What several operations share.
struct Plan {
  std::string group;
  std::vector<std::string> gpu_sizes;
  std::vector<std::string> cpu_sizes;
  std::vector<std::string> tiny_sizes;
  InTargets in_targets = InTargets::no;
  bool takes_matrix_file = false;
};

using Runner = std::function<Measurement(const Case&)>;

struct Operation {
  std::string name;
  std::string statement;
  Plan plan;
  /// In the order of `type_names`, and empty for a type that the operation does not take.
  std::array<Runner, type_names.size()> runners = {};
};

class Catalog {
 public:
  /// With every operation, in the order in which they run.
  Catalog();

  template <cy::Element T>
  void add(const Plan& plan, const char* name, const char* statement, Runner runner) {
    find_or_add(plan, name, statement).runners[type_index<T>] = std::move(runner);
  }

  [[nodiscard]] const std::vector<Operation>& operations() const { return operations_; }

  /// The operations with those names or in those groups, or "all". Throws std::invalid_argument for another word.
  [[nodiscard]] std::vector<const Operation*> select(const std::vector<std::string>& words) const;

 private:
  Operation& find_or_add(const Plan& plan, const char* name, const char* statement);
  /// The operation `name` again as `prefix`-`name`, with other sizes.
  void repeat(const Plan& plan, const std::string& prefix, const std::string& name);

  std::vector<Operation> operations_;
};

/// Calls `add` with a value of each element type.
template <class Add>
void for_each_type(const Add& add) {
  add(float());
  add(double());
  add(std::complex<float>());
  add(std::complex<double>());
}

void add_products(Catalog& catalog);
void add_special_products(Catalog& catalog);
void add_first_formula(Catalog& catalog);
void add_kernels(Catalog& catalog);
void add_random(Catalog& catalog);
void add_training(Catalog& catalog);
void add_solvers(Catalog& catalog);
/// After the products and the solvers, whose cases it reuses.
void add_batches(Catalog& catalog);
void add_decompositions(Catalog& catalog);
void add_transfers(Catalog& catalog);
void add_host_products(Catalog& catalog);

}  // namespace bench
