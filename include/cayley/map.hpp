// A user's own function of each entry. The arguments are matrices of one shape, Scalars and numbers; one page
// pairs with many. Shapes that differ throw ShapeError.
#pragma once

#include <cayley/symbol.hpp>

#include <array>
#include <tuple>

namespace cayley {

namespace detail {

/// For each vector of K formulas of shape M×N×P, a K × M × (N·P) matrix. If P is 1, the formulas may
/// bring pages of their own.
[[nodiscard]] std::vector<Window> evaluate_vectors(std::span<const std::vector<NodePtr>> vectors,
                                                   std::span<const Type> types, const Shape& arguments, Device device);

/// The arguments of one call of a map.
template <class... A>
struct MapArguments {
  static_assert(has_kind<Kind::matrix, A...>, "a map needs at least one matrix");
  using T = Common<A...>;
  /// Each argument stays real or complex, in the precision that they share.
  template <class B>
  using As = std::conditional_t<ComplexElement<ValueOf<B>>, std::complex<Real<T>>, Real<T>>;

  explicit MapArguments(const char* operation, const A&... a)
      : nodes{node_as<As<A>>(a)...}, shape(common_shape(operation, nodes)), device(common_device(operation, nodes)) {}

  template <class F>
  [[nodiscard]] auto trace(F& function) const {
    auto symbols = std::apply([](const auto&... node) { return std::tuple{Symbol<As<A>>(node)...}; }, nodes);
    return std::apply(function, symbols);
  }

  std::array<NodePtr, sizeof...(A)> nodes;
  Shape shape;
  Device device;
};

/// The element type of what a map's function returns: a symbol's own, or else the arguments'.
template <class Result, class T>
using MapValue = std::conditional_t<Operand<Result>, ValueOf<Result>, Common<Expr<T>, Result>>;

template <class Vector, class T>
using VectorValue = MapValue<std::remove_cvref_t<decltype(*std::begin(std::declval<const Vector&>()))>, T>;

template <class T, class Vector>
[[nodiscard]] std::vector<NodePtr> nodes_of(const Vector& vector) {
  std::vector<NodePtr> nodes;
  for (const auto& value : vector) nodes.push_back(node_for<VectorValue<Vector, T>>(value));
  return nodes;
}

template <class T, class... Vector>
[[nodiscard]] auto evaluate_tuple(const Shape& shape, Device device, const Vector&... vector) {
  const std::array<std::vector<NodePtr>, sizeof...(Vector)> nodes{nodes_of<T>(vector)...};
  const std::array<Type, sizeof...(Vector)> types{type_of<VectorValue<Vector, T>>...};
  const std::vector<Window> windows = evaluate_vectors(nodes, types, shape, device);
  auto next = windows.begin();
  return std::tuple<Matrix<VectorValue<Vector, T>>...>{Matrix<VectorValue<Vector, T>>(*next++)...};
}

}  // namespace detail

/// An Expr for function(aᵢⱼ, bᵢⱼ, …). The function is a generic lambda, which is called once, with a Symbol for
/// each argument. In it `*` and `/` act on entries, math functions are called unqualified, and `select` branches.
template <class F, detail::Argument... A>
[[nodiscard]] auto map(F&& function, const A&... a) {
  const detail::MapArguments<A...> arguments("map", a...);
  const auto result = arguments.trace(function);
  using T = detail::MapValue<std::remove_const_t<decltype(result)>, detail::Common<A...>>;
  return Expr<T>(detail::spread("map", detail::node_for<T>(result), arguments.shape, arguments.device));
}

/// As `map`, for a function that returns a vector or array of K symbols. For M×N arguments the result is a Matrix of
/// K rows, M columns and N pages; for M×N×P it has N·P pages. A function that returns a pair or tuple of vectors
/// gives a pair or tuple of such matrices. All come from one kernel, at once and without waiting.
template <class F, detail::Argument... A>
[[nodiscard]] auto map_vector(F&& function, const A&... a) {
  const detail::MapArguments<A...> arguments("map_vector", a...);
  const auto compute = [&](const auto&... vector) {
    return detail::evaluate_tuple<detail::Common<A...>>(arguments.shape, arguments.device, vector...);
  };
  const auto result = arguments.trace(function);
  if constexpr (requires { std::begin(result); }) {
    return std::get<0>(compute(result));
  } else if constexpr (requires { result.second; }) {
    auto [first, second] = compute(result.first, result.second);
    return std::pair(std::move(first), std::move(second));
  } else {
    return std::apply(compute, result);
  }
}

/// A Matrix of function(aᵢⱼ, bᵢⱼ, …) for any C++ function of numbers, called on the host for each entry in
/// column-major order. Waits, and copies everything to the host and back.
template <class F, detail::Argument... A>
[[nodiscard]] auto map_on_host(F&& function, const A&... a) {
  using Arguments = detail::MapArguments<A...>;
  using Returned = std::remove_cvref_t<std::invoke_result_t<F&, typename Arguments::template As<A>&...>>;
  using T = typename Arguments::template As<Returned>;
  const Arguments arguments("map_on_host", a...);

  const auto on_host = [&](const auto&... node) {
    return std::tuple(
        Expr<typename Arguments::template As<A>>(detail::spread("map_on_host", node, arguments.shape, arguments.device))
            .to_host(Layout::col_major)...);
  };
  auto inputs = std::apply(on_host, arguments.nodes);
  std::vector<T> values(std::get<0>(inputs).size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = detail::number_as<T>(std::apply([&](auto&... input) { return function(input[i]...); }, inputs));
  }
  return Matrix<T>(detail::from_host("map_on_host", detail::type_of<T>, arguments.shape, values.data(),
                                     {values.size(), Layout::col_major, {}}, arguments.device));
}

}  // namespace cayley
