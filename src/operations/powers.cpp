// Whole powers, and the Kronecker product.
#include <cayley/matrix_functions.hpp>

#include "backend/trace.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/submission.hpp"
#include "operations/algebra.hpp"
#include "operations/factorization.hpp"

#include <bit>

namespace cayley::detail {

using namespace algebra;

Window matrix_power(const NodePtr& a, bool is_negative, std::uint64_t magnitude) {
  const Trace trace("matrix_power");
  require_square("matrix_power", "A", a->shape);
  if (magnitude == 0)
    return evaluate(broadcast("matrix_power", identity_like(a->type, a->shape.rows), a->shape), backend_for(a));
  if (magnitude == 1 && !is_negative) return evaluate(a);
  const Window base = is_negative ? inverse("matrix_power", a) : materialize(a);
  Window power = base;
  for (std::uint64_t bit = std::bit_floor(magnitude) / 2; bit != 0; bit /= 2) {
    power = computed(power * Value(power));
    if ((magnitude & bit) != 0) power = computed(power * Value(base));
  }
  return power;
}

Window kron(const NodePtr& a, const NodePtr& b) {
  const Trace trace("kron");
  const Shape &left = a->shape, &right = b->shape;
  Shape shape{0, 0, pair_pages("kron", left, right)};
  if (__builtin_mul_overflow(left.rows, right.rows, &shape.rows) ||
      __builtin_mul_overflow(left.cols, right.cols, &shape.cols)) {
    fail("kron", "the product of {} and {} is too large", left, right);
  }
  require_valid("kron", shape);
  Backend* common = common_backend("kron", a->backend, b->backend);
  Backend& backend = common != nullptr ? *common : current_backend();
  Window product = allocate(backend, a->type, shape);
  if (count(shape) == 0) return product;

  const Window x = materialize(a);
  const Window y = materialize(b);
  Submission call;
  call.submit(pagewise::Kron{a->type, left.rows, left.cols, right.rows, right.cols, shape.pages,
                             strided(call.read(x), x), strided(call.read(y), y), call.write(product)});
  return product;
}

}  // namespace cayley::detail
