// The right-hand sides of the model's statements. They are few, since a GPU compiles each fused one.
#pragma once

#include <cayley/cayley.hpp>

#include <functional>

#include "support/reference.hpp"

namespace cayley::test::model {

/// Operand number `index`, with those rows and columns. The first has the result's pages, and the others may have one.
template <class Value>
using Operands = std::function<Value(int index, Index rows, Index cols)>;

/// The result is m×n, and k is for an inner dimension.
struct Extents {
  Index m, n, k;
};

template <Element T>
struct Formula {
  template <class F>
  Formula(const char* text, F body) : name(text), on_device(on<Expr<T>>(body)), on_host(on<Reference>(body)) {}

  const char* name;
  std::function<Expr<T>(const Operands<Expr<T>>&, Extents)> on_device;
  std::function<Reference(const Operands<Reference>&, Extents)> on_host;

 private:
  template <class Value, class F>
  static auto on(F body) {
    return [body](const Operands<Value>& x, Extents e) -> Value { return body(x, e.m, e.n, e.k); };
  }
};

/// Each reads all its operands when it is assigned, and always makes a call.
template <Element T>
[[nodiscard]] std::vector<Formula<T>> arithmetic() {
  return {
      {"-a", [](auto& x, Index m, Index n, Index) { return -x(0, m, n); }},
      {"1 - a", [](auto& x, Index m, Index n, Index) { return 1 - x(0, m, n); }},
      {"a + b", [](auto& x, Index m, Index n, Index) { return x(0, m, n) + x(1, m, n); }},
      {"a - b'", [](auto& x, Index m, Index n, Index) { return x(0, m, n) - transpose(x(1, n, m)); }},
      {"a .* b", [](auto& x, Index m, Index n, Index) { return hadamard(x(0, m, n), x(1, m, n)); }},
      {"a .* b - c", [](auto& x, Index m, Index n, Index) { return hadamard(x(0, m, n), x(1, m, n)) - x(2, m, n); }},
      {"a + broadcast(b)",
       [](auto& x, Index m, Index n, Index) {
         const auto a = x(0, m, n);
         return a + broadcast(x(1, 1, n), a.shape());
       }},
      {"a * b", [](auto& x, Index m, Index n, Index k) { return x(0, m, k) * x(1, k, n); }},
      {"a' * b", [](auto& x, Index m, Index n, Index k) { return adjoint(x(0, k, m)) * x(1, k, n); }},
      {"(a * b)'", [](auto& x, Index m, Index n, Index k) { return adjoint(x(0, n, k) * x(1, k, m)); }},
      {"a - 2 b * c", [](auto& x, Index m, Index n, Index k) { return x(0, m, n) - 2 * x(1, m, k) * x(2, k, n); }},
      {"a * b + c * d",
       [](auto& x, Index m, Index n, Index k) { return x(0, m, k) * x(1, k, n) + x(2, m, 2) * x(3, 2, n); }},
      {"a * b * c", [](auto& x, Index m, Index n, Index k) { return x(0, m, k) * x(1, k, 2) * x(2, 2, n); }},
      {"a .* (b * c)",
       [](auto& x, Index m, Index n, Index k) { return hadamard(x(0, m, n), x(1, m, k) * x(2, k, n)); }},
  };
}

/// These may come to nothing, leave an operand out, or compute a part as they are built.
template <Element T>
[[nodiscard]] std::vector<Formula<T>> rearrangements() {
  return {
      {"a", [](auto& x, Index m, Index n, Index) { return x(0, m, n); }},
      {"a'", [](auto& x, Index m, Index n, Index) { return transpose(x(0, n, m)); }},
      {"reshape(a)",
       [](auto& x, Index m, Index n, Index) {
         const auto a = x(0, n, m);
         return reshape(a, {m, n, a.pages()});
       }},
      {"[a b]", [](auto& x, Index m, Index n, Index) { return hconcat(x(0, m, n - n / 2), x(1, m, n / 2)); }},
      {"add_bias(a)", [](auto& x, Index m, Index n, Index) { return add_bias(x(0, m - 1, n), Edge::top); }},
      {"lower_triangle(a)", [](auto& x, Index m, Index n, Index) { return lower_triangle(x(0, m, n)); }},
      {"(a * b).block",
       [](auto& x, Index m, Index n, Index k) { return (x(0, m + 1, k) * x(1, k, n)).block(1, 0, m, n); }},
      {"sum(a) * b", [](auto& x, Index m, Index n, Index k) { return sum(x(0, m, k), Axis::each_row) * x(1, 1, n); }},
  };
}

}  // namespace cayley::test::model
