#include "products/products.hpp"

#include <cayley/errors.hpp>

#include "routing.hpp"
#include "small/small.hpp"
#include "vendor/blas.hpp"

namespace cayley::detail::cuda {
namespace {

/// The plain call serves where there is no memory for the packed operands.
bool try_packed(Lane& lane, const Gemm& call) {
  try {
    call.type == Type::float32 ? multiply_split(lane, call) : multiply_misaligned(lane, call);
    return true;
  } catch (const OutOfMemory&) {
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

bool has_gram_kernel(const Lane& lane, const Gemm& call) {
  return prefers_gram_product(call) && lane.gpu().runs_hopper_kernels();
}

/// All but the top right quarter.
void multiply_lower_quarters(Lane& lane, const Gemm& call) {
  const Index left = gram_left_columns(call.n);
  cublas_gemm(lane, part_of(call, 0, 0, call.n, left));
  cublas_gemm(lane, part_of(call, left, left, call.n - left, call.n - left));
}

void multiply(Lane& lane, const Gemm& call) {
  if (skips_upper_quarter(call)) return multiply_lower_quarters(lane, call);
  if (prefers_tall_product(call) && lane.gpu().runs_hopper_kernels()) return multiply_tall(lane, call);
  if (prefers_deep_product(call) && lane.gpu().runs_hopper_kernels()) return multiply_deep(lane, call);
  if (packs_operands(lane, call) && try_packed(lane, call)) return;
  uses_syrk(call) ? cublas_syrk(lane, call) : cublas_gemm(lane, call);
}

}  // namespace

Gemm part_of(Gemm call, Index row, Index col, Index rows, Index cols) {
  const auto move = [&](BlasMatrix& matrix, Index down, Index right) {
    const Steps steps = steps_of(matrix);
    matrix.data = static_cast<char*>(matrix.data) + (down * steps.row + right * steps.col) * size_of(call.type);
  };
  move(call.a, row, 0);
  move(call.b, 0, col);
  move(call.c, row, col);
  call.m = rows;
  call.n = cols;
  return call;
}

bool packs_operands(const Lane& lane, const Gemm& call) {
  return (prefers_split_product(call) || prefers_misaligned_product(call, lane.gpu().multiprocessors)) &&
         lane.gpu().runs_hopper_kernels();
}

void enqueue(Lane& lane, const Gemm& call) {
  if (prefers_outer_product(call)) {
    enqueue(lane, as_program(call));
  } else if (uses_small_product(call) && !(is_complex(call.type) && has_gram_kernel(lane, call))) {
    enqueue_small_product(lane, call);
    // Both sides have the same real terms, in the same order.
    if (!is_complex(call.type)) return;
  } else if (has_gram_kernel(lane, call)) {
    return multiply_gram(lane, call);
  } else {
    multiply(lane, with_pages_joined(call));
  }
  if (call.symmetry != Symmetry::none) mirror(lane, call);
}

}  // namespace cayley::detail::cuda
