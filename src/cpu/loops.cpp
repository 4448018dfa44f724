#include "cpu/loops.hpp"

#include "backend/signatures.hpp"
#include "backend/types.hpp"

namespace cayley::detail::cpu {
namespace {

template <Function F, class Result, class T, std::size_t... I>
Loop make_loop(std::index_sequence<I...> /*operands*/) {
  return [](void* result, const void* const* operands, Index count) {
    const T* const x[] = {static_cast<const T*>(operands[I])...};
    for (Index i = 0; i < count; ++i) static_cast<Result*>(result)[i] = element::evaluate_as<F, Result>(x[I][i]...);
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
