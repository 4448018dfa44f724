#include "operations/triangular.hpp"

#include "backend/trace.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "formula/term.hpp"

namespace cayley::detail {

Shape solution_shape(const char* operation, const NodePtr& a, const NodePtr& b) {
  if (a->shape.rows != b->shape.rows) {
    fail(operation, "A is {} and B is {}, but their rows must be as many", a->shape, b->shape);
  }
  (void)common_backend(operation, a->backend, b->backend);
  const Shape shape{a->shape.cols, b->shape.cols, pair_pages(operation, a->shape, b->shape)};
  require_valid(operation, shape);
  return shape;
}

void substitute(const Window& a, Op op, Triangle triangle, const Window& b, const Faults* faults) {
  if (count(b.shape) == 0) return;
  const auto operand = as_blas(a, op != Op::none, op == Op::adjoint && is_complex(a.type));
  if (!operand) return substitute(evaluate(leaf(a)), op, triangle, b, faults);

  const auto [n, columns, pages] = b.shape;
  const bool is_transposed = operand->op != Op::none;
  const Index pitch = operand->leading_dimension;
  Submission call;
  const BlasMatrix t = operand->at(call.read(a));
  call.submit(pagewise::Trsm{{a.type, n, columns * pages / a.shape.pages, a.shape.pages},
                             {t.data, is_transposed ? pitch : 1, is_transposed ? 1 : pitch, t.page_stride},
                             is_transposed,
                             triangle == Triangle::upper || triangle == Triangle::unit_upper,
                             triangle == Triangle::unit_lower || triangle == Triangle::unit_upper,
                             t.op == Op::adjoint,
                             call.write(b),
                             current_route() == Route::fastest,
                             faults != nullptr ? faults->report(call) : pagewise::Report()});
}

Window solve_triangular(const NodePtr& a, const NodePtr& b, Triangle triangle) {
  constexpr const char* operation = "solve_triangular";
  const Trace trace(operation);
  require_not_recording(operation);
  require_square(operation, "A", a->shape);
  const Shape shape = solution_shape(operation, a, b);

  // A transpose or adjoint is read where it lies.
  const Term term = peel({&a}, Division::exact_only);
  const bool is_flag = term.factor == 1.0 && term.transposed;
  const Window t = materialize(is_flag ? *term.core : a);
  Window x = evaluate(broadcast(operation, b, shape), t.storage->backend());
  const Faults faults({operation, a->shape}, t.storage->backend(), t.shape.pages);
  substitute(t, !is_flag ? Op::none : term.conjugated ? Op::adjoint : Op::transpose, triangle, x, &faults);
  if (t.shape.pages != shape.pages && faults.has(Fault::overflow)) vet({operation, a->shape}, x).require_none();
  faults.require_none();
  return x;
}

}  // namespace cayley::detail
