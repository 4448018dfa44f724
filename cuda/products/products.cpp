#include "products/products.hpp"

#include <cayley/errors.hpp>

#include "routing.hpp"
#include "small/small.hpp"
#include "vendor/blas.hpp"

namespace cayley::detail::cuda {
namespace {

/// Some ways need memory, and the plain call serves where there is none.
bool try_with_memory(void (*multiply)(Lane&, const Gemm&), Lane& lane, const Gemm& call) {
  try {
    multiply(lane, call);
    return true;
  } catch (const OutOfMemory&) {
    return false;
  }
}

void multiply(Lane& lane, const Gemm& call) {
  const auto is_on_hopper = [&] { return lane.gpu().runs_hopper_kernels(); };
  if (uses_small_product(call)) return enqueue_small_product(lane, call);
  if (prefers_tall_product(call) && is_on_hopper()) return multiply_tall(lane, call);
  if (prefers_deep_product(call) && is_on_hopper()) return multiply_deep(lane, call);
  if (prefers_split_product(call) && is_on_hopper() && try_with_memory(multiply_split, lane, call)) return;
  if (uses_syrk(call)) return cublas_syrk(lane, call);
  if (prefers_aligned_copies(call) && is_on_hopper() && try_with_memory(multiply_aligned, lane, call)) return;
  cublas_gemm(lane, call);
}

}  // namespace

void enqueue(Lane& lane, const Gemm& call) {
  multiply(lane, call);
  if (call.symmetry != Symmetry::none) mirror(lane, call);
}

}  // namespace cayley::detail::cuda
