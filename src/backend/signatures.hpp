// What the overloads of the element functions and the reducers accept, for the tables that the back ends build.
#pragma once

#include "backend/element/functions.hpp"
#include "backend/element/reducers.hpp"

#include <cstddef>
#include <utility>

namespace cayley::detail {

template <Function F, class... T>
concept Accepts = requires(T... x) { element::evaluate(element::Tag<F>{}, x...); };

/// The number of operands of type T that the function takes, or 0 if it takes none of that type.
template <Function F, class T>
inline constexpr int arity = Accepts<F, T>            ? 1
                             : Accepts<F, T, T>       ? 2
                             : Accepts<F, T, T, T>    ? 3
                             : Accepts<F, T, T, T, T> ? 4
                                                      : 0;

template <class T, std::size_t>
using Repeat = T;

template <Function F, class T, std::size_t... I>
auto result_of(std::index_sequence<I...>) -> decltype(element::evaluate(element::Tag<F>{}, Repeat<T, I>()...));

template <Function F, class T>
using ResultOf = decltype(result_of<F, T>(std::make_index_sequence<arity<F, T>>()));

template <class From, class To>
inline constexpr bool converts =
    element::Floating<To> && !element::is_same<From, To> && (element::is_complex<To> || !element::is_complex<From>);

template <Reduction R, class T>
concept Reduces = requires { element::Reducer<R, T>::start(); };

/// Calls `function.operator()<Value>()` for the enumerator, of the first Count, that equals `value`.
template <auto Count, class Enum, class F>
constexpr auto visit_enum(Enum value, const F& function) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    decltype(function.template operator()<static_cast<Enum>(0)>()) result {};
    (void)((value == static_cast<Enum>(I) && (result = function.template operator()<static_cast<Enum>(I)>(), true)) ||
           ...);
    return result;
  }(std::make_index_sequence<Count>());
}

/// For any Function but `convert`.
template <class F>
constexpr auto visit_function(Function value, const F& function) {
  return visit_enum<static_cast<std::size_t>(Function::convert)>(value, function);
}

template <class F>
constexpr auto visit_reduction(Reduction value, const F& function) {
  return visit_enum<static_cast<std::size_t>(Reduction::argmax) + 1>(value, function);
}

}  // namespace cayley::detail
