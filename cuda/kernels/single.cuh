// The definitions for single.hpp. Each group of types has a source file, so that they compile side by side.
#pragma once

#include "backend/signatures.hpp"
#include "kernels/items.hpp"
#include "kernels/reduce.cuh"
#include "kernels/single.hpp"
#include "routing.hpp"

namespace cayley::detail::cuda {

using kernels::Array;
using kernels::Folding;
using kernels::Tile;
using kernels::Tiling;

template <bool AnyInput, class T, int K>
__device__ __forceinline__ Array<T, K> load_operand(const Tile<K>& tile, const Input& input) {
  if constexpr (AnyInput) {
    const bool is_common = input.source == Source::memory || input.source == Source::number;
    return tile.template load<T>(input, is_common ? input.source : Source::diagonal, input.boxed);
  } else {
    return tile.template load<T>(input, input.source == Source::memory ? Source::memory : Source::number, false);
  }
}

template <Function F, class Result, class T, bool AnyInput, int K, int... I>
__device__ __forceinline__ Array<Result, K> apply(const Tile<K>& tile, const Input* inputs,
                                                  std::integer_sequence<int, I...>) {
  return kernels::each<F, Result>(load_operand<AnyInput, T>(tile, inputs[I])...);
}

template <Function F, class Result, class T, int Arity, int K, bool AnyInput>
__global__ void __launch_bounds__(kernels::most_threads)
    map_kernel(const __grid_constant__ Tiling tiling, const __grid_constant__ Array<Input, Arity> inputs,
               const __grid_constant__ Output output) {
  follow_previous_kernel_sparingly();
  const Tile<K> tile(tiling, blockIdx.x, 0);
  tile.store(output, apply<F, Result, T, AnyInput>(tile, inputs.at, std::make_integer_sequence<int, Arity>()));
}

template <Function F, class T, int K>
__global__ void __launch_bounds__(kernels::most_threads)
    transpose_kernel(const __grid_constant__ Tiling tiling, const __grid_constant__ Input input,
                     const __grid_constant__ Output output) {
  follow_previous_kernel_sparingly();
  const Tile<K> tile(tiling, blockIdx.x, 0);
  Array<T, K> values = tile.template load_crosswise<T>(input, false);
  tile.turn(values);
  tile.store(output, kernels::each<F, T>(values));
}

/// `Folds` is 0 unless they are short.
template <Reduction R, Function F, class Result, class T, int Arity, int K, int Folds>
__global__ void __launch_bounds__(kernels::most_threads)
    reduce_kernel(const __grid_constant__ Tiling tiling, const __grid_constant__ Array<Input, Arity> inputs,
                  const __grid_constant__ Output output, const __grid_constant__ Folding folding) {
  follow_previous_kernel_sparingly();
  const auto formula = [&](const Tile<K>& tile) {
    return apply<F, Result, T, false>(tile, inputs.at, std::make_integer_sequence<int, Arity>());
  };
  if constexpr (Folds > 0) {
    kernels::reduce_each<R, Result, K, Folds>(tiling, folding, output, formula);
  } else {
    kernels::reduce<R, Result, K>(tiling, folding, output, formula);
  }
}

template <class T>
inline constexpr Type type_for = element::is_same<T, float>                      ? Type::float32
                                 : element::is_same<T, element::Complex<float>>  ? Type::complex64
                                 : element::is_same<T, element::Complex<double>> ? Type::complex128
                                                                                 : Type::float64;

template <Function F, class T, int Arity, bool HasLongPrologue = true>
inline constexpr int single_items = items_for(Arity * sizeof(T), code_size(F, type_for<T>), HasLongPrologue);

template <Function F, class Result, class T, int Arity>
ElementKernel map_for() {
  constexpr int items = single_items<F, T, Arity, F == Function::select>;
  return {reinterpret_cast<const void*>(&map_kernel<F, Result, T, Arity, items, takes_any_input(F)>), items};
}

template <Function F, class T>
ElementKernel transpose_for([[maybe_unused]] const Program& program) {
  const auto kernel = []<int Items> {
    return ElementKernel{reinterpret_cast<const void*>(&transpose_kernel<F, T, Items>), Items,
                         turning_bytes(Items, sizeof(T))};
  };
  if constexpr (sizeof(T) == sizeof(float)) {
    if (writes_long_columns(program)) return kernel.template operator()<32>();
  }
  return kernel.template operator()<single_items<F, T, 1>>();
}

template <Reduction R, Function F, class T>
ElementKernel reduction_for([[maybe_unused]] const Program& program) {
  if constexpr (arity<F, T> == 0) {
    return {};
  } else if constexpr (!Reduces<R, ResultOf<F, T>>) {
    return {};
  } else {
    const auto kernel = []<int Items, int Folds> {
      return ElementKernel{
          reinterpret_cast<const void*>(&reduce_kernel<R, F, ResultOf<F, T>, T, arity<F, T>, Items, Folds>), Items};
    };
    constexpr int items = single_items<F, T, arity<F, T>>;
    return has_short_folds(program)
               ? kernel.template operator()<items_for_short_folds(items), short_folds_at_once(items)>()
               : kernel.template operator()<items, 0>();
  }
}

template <class T>
ElementKernel single_kernel(const Program& program) {
  const Function function = program.instructions.empty() ? Function::copy : program.instructions[0].function;
  if (program.reduction) {
    if (function == Function::abs) return reduction_for<Reduction::sum, Function::abs, T>(program);
    if (function == Function::conj_multiply) return reduction_for<Reduction::sum, Function::conj_multiply, T>(program);
    return visit_reduction(*program.reduction,
                           [&]<Reduction R> { return reduction_for<R, Function::copy, T>(program); });
  }
  if (program.is_tiled()) {
    if constexpr (element::is_complex<T>) {
      if (function == Function::conj) return transpose_for<Function::conj, T>(program);
    }
    return transpose_for<Function::copy, T>(program);
  }
  if (function == Function::convert) {
    return visit_floating(program.instructions[0].result_type, []<class To> {
      if constexpr (converts<T, To>) {
        return map_for<Function::convert, To, T, 1>();
      } else {
        return ElementKernel();
      }
    });
  }
  return visit_function(function, []<Function F> {
    if constexpr (arity<F, T> > 0) {
      return map_for<F, ResultOf<F, T>, T, arity<F, T>>();
    } else {
      return ElementKernel();
    }
  });
}

}  // namespace cayley::detail::cuda
