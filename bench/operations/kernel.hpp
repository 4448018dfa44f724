// Measuring a statement that memory bandwidth should bound, beside a copy of as many bytes.
#pragma once

#include <cayley/cayley.hpp>

#include "baselines/baseline.hpp"
#include "catalog.hpp"

namespace bench {

/// An operand's shape, given the size of the case.
enum class Role { full, turned, one_column, one_row };

/// What a reference sees: a position, and the operands on the host.
struct Point {
  const std::vector<HostMatrix>& operands;
  Index row;
  Index col;
  Index page;

  /// That operand's entry here.
  [[nodiscard]] Value operator[](std::size_t operand) const { return at(operand, row, col); }
  [[nodiscard]] Value at(std::size_t operand, Index i, Index j) const { return operands[operand](i, j, page); }
  /// Of the first operand.
  [[nodiscard]] Index rows() const { return operands[0].shape.rows; }
  [[nodiscard]] Index cols() const { return operands[0].shape.cols; }
};

/// An entry of the result or, for a reduction, one of its terms.
using Reference = Value (*)(const Point&);

/// What several kernels share.
struct Family {
  Plan plan;
  /// The fraction of a copy's bandwidth to reach on large input.
  std::optional<double> target = {};
  Pace pace = Pace::back_to_back;
  Range range = {};
};

struct Kernel {
  const char* name;
  const char* statement;
  std::vector<Role> roles;
  std::optional<Fold> fold = {};
};

[[nodiscard]] Shape shape_for(Role role, const Shape& size);

/// Checks the result, and times `run`, which reads `operands` and writes `result_bytes`.
[[nodiscard]] Measurement measure_kernel(const Case& c, const Family& family, const Kernel& kernel, Reference reference,
                                         const std::vector<HostMatrix>& operands, std::size_t entry_bytes,
                                         const Result& result, std::size_t result_bytes,
                                         const std::function<void()>& run);

template <class T>
using Views = const std::vector<cy::ConstView<T>>&;

/// Out is an Expr, which is assigned to an existing matrix, or a Matrix or Scalar that the statement computes itself.
template <class T, class Out>
void add_kernel(Catalog& catalog, const Family& family, const Kernel& kernel, Out (*statement)(Views<T>),
                Reference reference) {
  catalog.add<T>(family.plan, kernel.name, kernel.statement, [=](const Case& c) {
    Inputs<T> inputs(c);
    std::vector<cy::ConstView<T>> views;
    std::vector<HostMatrix> operands;
    for (const Role role : kernel.roles) {
      const Input<T> input = inputs.random(shape_for(role, c.size.shape()), family.range);
      views.push_back(input.view);
      operands.push_back(input.host);
    }

    using Entry = typename Out::value_type;
    cy::Matrix<Entry> result = statement(views);
    const auto run = [&] {
      if constexpr (std::same_as<Out, cy::Expr<Entry>>) {
        result = statement(views);
      } else {
        statement(views);
      }
    };
    return measure_kernel(c, family, kernel, reference, operands, sizeof(T), result_of(result),
                          bytes_of<Entry>(result.shape()), run);
  });
}

}  // namespace bench
