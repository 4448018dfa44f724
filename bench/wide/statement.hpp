// One operation, as Cayley or Eigen writes it.
#pragma once

#include "operands.hpp"

#include <complex>
#include <functional>
#include <map>
#include <string>

namespace wide {

/// Results are compared in this type.
using Result = cy::Matrix<std::complex<double>>;

template <cy::Element T>
struct CayleyStatement {
  std::string name;
  Family family;
  std::function<void(const Operands<T>&)> run;
  std::function<Result(const Operands<T>&)> result;
};

/// A statement with its operands.
struct Call {
  std::function<void()> run;
  std::function<Result()> result;
};

/// Each also takes the shape of its result.
template <cy::Element T>
using EigenStatements = std::map<std::string, std::function<Call(const Operands<T>&, const Shape&)>>;

template <cy::Element T>
[[nodiscard]] std::vector<CayleyStatement<T>> cayley_statements();

// Eigen has no statement that spans pages. These take long to compile, and so have a file each.
template <cy::Element T>
void add_eigen_entries(EigenStatements<T>& statements);
template <cy::Element T>
void add_eigen_solvers(EigenStatements<T>& statements);

}  // namespace wide
