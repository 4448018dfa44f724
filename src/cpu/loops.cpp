#include "cpu/loops.hpp"

#include "backend/signatures.hpp"
#include "cpu/exponentials.hpp"
#include "cpu/logarithms.hpp"
#include "cpu/sines.hpp"
#include "cpu/vectorised.hpp"

namespace cayley::detail::cpu {
namespace {

template <Function F, class Result, class... T>
void compute_line(Result* result, Index count, const T*... x) {
  for (Index i = 0; i < count; ++i) store(result[i], element::evaluate_as<F, Result>(load(x[i])...));
}

/// Complex numbers are mostly divided by real ones, which takes much less work.
template <Function F, class T>
  requires(F == Function::divide && element::is_complex<T>)
void compute_line(T* result, Index count, const T* x, const T* y) {
  int is_complex = 0;
  for (Index i = 0; i < count; ++i) is_complex |= y[i].im == 0 ? 0 : 1;
  if (is_complex != 0) {
    for (Index i = 0; i < count; ++i) store(result[i], load(x[i]) / load(y[i]));
  } else {
    for (Index i = 0; i < count; ++i) store(result[i], element::divided(load(x[i]), y[i].re));
  }
}

/// The exponent is one number. Given as a constant, it leaves each loop only the steps that it needs.
template <Function F, element::RealNumber T>
  requires(F == Function::simple_power)
void compute_line(T* result, Index count, const T* x, const T* y) {
  const auto raise = [&](T exponent) {
    for (Index i = 0; i < count; ++i) result[i] = element::evaluate_as<F, T>(x[i], exponent);
  };
  if (*y == 3) return raise(3);
  if (*y == 2) return raise(2);
  if (*y == T(0.5)) return raise(0.5);
  raise(*y);
}

template <Function F>
  requires(is_exponential<F>)
void compute_line(float* result, Index count, const float* x) {
  for (Index i = 0; i < count; ++i) result[i] = exponential<F>(x[i]);
}

template <Function F>
  requires(is_logarithm<F>)
void compute_line(float* result, Index count, const float* x) {
  for (Index i = 0; i < count; ++i) result[i] = logarithm<F>(x[i]);
}

/// The rare huge angles wait in the result, which may be x, for the C library.
template <Function F>
  requires(is_sine<F>)
void compute_line(float* result, Index count, const float* x) {
  int has_huge = 0;
  for (Index i = 0; i < count; ++i) {
    const float angle = x[i];
    const float usual = sine<F>(angle);
    const bool is_huge = std::fabs(angle) > largest_angle;
    has_huge |= is_huge ? 1 : 0;
    result[i] = is_huge ? angle : usual;
  }
  for (Index i = 0; has_huge != 0 && i < count; ++i) {
    if (std::fabs(result[i]) > largest_angle) result[i] = element::evaluate_as<F, float>(result[i]);
  }
}

template <Function F, class Result, class T, std::size_t... I>
Loop make_loop(std::index_sequence<I...> /*operands*/) {
  return [](const Entries& result, const Entries* operands, const Extent& size) {
    vectorised([=, from = std::array{operands[I]...}] {
      for_each_line(size, [&](Index y, Index z) {
        compute_line<F>(result.line<Result>(y, z), size[0], from[I].template line<const T>(y, z)...);
      });
    });
  };
}

template <class From>
Loop conversion_to(Type type) {
  return visit_floating(type, []<class To>() -> Loop {
    if constexpr (converts<From, To>) return make_loop<Function::convert, To, From>(std::make_index_sequence<1>());
    return nullptr;
  });
}

}  // namespace

Loop loop_for(const Instruction& instruction) {
  return visit_type(instruction.operand_type, [&]<class T> {
    if (instruction.function == Function::convert) return conversion_to<T>(instruction.result_type);
    return visit_function(instruction.function, []<Function F>() -> Loop {
      if constexpr (arity<F, T> > 0) return make_loop<F, ResultOf<F, T>, T>(std::make_index_sequence<arity<F, T>>());
      return nullptr;
    });
  });
}

}  // namespace cayley::detail::cpu
