// The solvers with their checks. A plain form waits to see whether to throw, and a try_ form marks the pages instead.
#include "backend/trace.hpp"
#include "backend/types.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "operations/algebra.hpp"
#include "operations/factorization.hpp"
#include "operations/faults.hpp"
#include "operations/fused.hpp"
#include "operations/probed_solve.hpp"
#include "operations/transfer.hpp"
#include "operations/triangular.hpp"

#include <algorithm>
#include <cmath>

namespace cayley::detail {
namespace {

/// Throws for the first page of A that the test refused. Waits.
void require_regular(const char* operation, const Shape& a, const Verdict& verdict) {
  const std::vector<double> flags = download_real(operation, verdict.regular);
  const Index page = std::ranges::find(flags, 0) - flags.begin();
  if (page == std::ssize(flags)) return;
  const double rcond = download_real(operation, entry(operation, verdict.rcond, 0, 0, page))[0];
  Subject{operation, a}.refuse(page, std::isnan(rcond) ? Fault::not_finite : Fault::singular, rcond);
}

Shape square_solution_shape(const char* operation, const NodePtr& a, const NodePtr& b) {
  require_square(operation, "A", a->shape);
  return solution_shape(operation, a, b);
}

Window unchecked_solution(const Factorization& factors, const NodePtr& b, const Shape& shape) {
  Window x = evaluate(broadcast("solve", b, shape), factors.backend());
  factors.solve_in_place(x);
  return x;
}

/// For after a fused call's alarm, which names no page and may even be another thread's. Waits.
void require_regular(const char* operation, const NodePtr& a) {
  const UntypedAttempt attempt = try_inverse(a);
  require_regular(operation, a->shape, {attempt.rcond, evaluate(convert(leaf(attempt.ok), Type::float64))});
}

std::optional<Window> fused_inverse(const char* operation, const NodePtr& a) {
  const auto checked = fused::inverse(operation, a);
  if (!checked) return std::nullopt;
  if (checked->alarmed) require_regular(operation, a);
  return checked->x;
}

std::optional<Window> fused_solution(const char* operation, const NodePtr& a, const NodePtr& b, Layout layout) {
  const auto checked = fused::solve(operation, a, b, layout);
  if (!checked) return std::nullopt;
  if (checked->alarmed) {
    require_regular(operation, a);
    vet({operation, a->shape}, try_solve(a, b).x).require_none();
  }
  return checked->x;
}

Window checked_inverse(const char* operation, const Factorization& factors) {
  Window x = factors.invert();
  require_regular(operation, x.shape, factors.judge(x));
  return x;
}

/// Throws if A is singular, and corrects the pages of X that partial pivoting has lost. Waits.
void check_solution(const char* operation, const Factorization& factors, const Window& x, const NodePtr& b) {
  const Window is_lost = factors.per_page(real_type(x.type));
  factors.inspect_into(is_lost);
  if (std::ranges::contains(download_real(operation, is_lost), 1)) {
    require_regular(operation, factors.matrix().shape, factors.judge(factors.invert(), x, materialize(b)));
  } else {
    (void)inverse(operation, factors);
    factors.mark_accepted();
  }
}

}  // namespace

Window inverse(const NodePtr& a) { return inverse("inverse", a); }

Window inverse(const char* operation, const NodePtr& a) {
  const Trace trace(operation);
  if (auto x = fused_inverse(operation, a)) return *std::move(x);
  require_not_recording(operation);
  return checked_inverse(operation, *factor(operation, a, Factorization::Lifetime::one_inverse));
}

Window inverse(const char* operation, const Factorization& factors) {
  const Trace trace(operation);
  require_not_recording(operation);
  // Pages that fit on the chip are inverted sooner from the start than from their factors.
  std::optional<Window> x =
      factors.route() == Route::fastest ? fused_inverse(operation, leaf(factors.matrix())) : std::nullopt;
  return x ? *std::move(x) : checked_inverse(operation, factors);
}

Window solve(const char* operation, const Factorization& factors, const NodePtr& b) {
  const Trace trace(operation);
  require_not_recording(operation);
  const Shape shape = square_solution_shape(operation, leaf(factors.matrix()), b);
  Window x;
  if (!factors.is_accepted() && ProbedSolve::applies(factors, shape)) {
    ProbedSolve probed(factors, b, shape);
    x = probed.solution();
    if (probed.passes()) {
      factors.mark_accepted();
      return x;
    }
  } else {
    x = unchecked_solution(factors, b, shape);
  }
  if (!factors.is_accepted()) check_solution(operation, factors, x, b);
  vet({operation, factors.matrix().shape}, x).require_none();
  return x;
}

Window solve(const NodePtr& a, const NodePtr& b) {
  const Trace trace("solve");
  (void)square_solution_shape("solve", a, b);
  if (auto x = fused_solution("solve", a, b, Layout::col_major)) return *std::move(x);
  return solve("solve", *factor("solve", a), b);
}

Window right_divide(const NodePtr& a, const NodePtr& b) {
  const Trace trace("right_divide");
  require_square("right_divide", "B", b->shape);
  if (a->shape.cols != b->shape.cols) {
    fail("right_divide", "A is {} and B is {}, but their columns must be as many", a->shape, b->shape);
  }
  (void)pair_pages("right_divide", a->shape, b->shape);
  // X·B = A is Bᵀ·Xᵀ = Aᵀ.
  (void)common_backend("right_divide", a->backend, b->backend);
  if (auto x = fused_solution("right_divide", transpose(b), transpose(a), Layout::row_major)) return transposed(*x);
  return evaluate(transpose(leaf(solve("right_divide", *factor("right_divide", transpose(b)), transpose(a)))));
}

UntypedAttempt try_inverse(const NodePtr& a) {
  const Trace trace("try_inverse");
  if (auto attempt = fused::try_inverse(a)) return *std::move(attempt);
  const FactorizationPtr factors = factor("try_inverse", a, Factorization::Lifetime::one_inverse);
  const Window x = factors->invert();
  const Verdict verdict = factors->judge(x);
  return {x, verdict.rcond, seal(x, verdict.regular)};
}

UntypedAttempt try_solve(const NodePtr& a, const NodePtr& b) {
  const Trace trace("try_solve");
  const Shape shape = square_solution_shape("try_solve", a, b);
  if (auto attempt = fused::try_solve(a, b)) return *std::move(attempt);
  const FactorizationPtr factors = factor("try_solve", a, Factorization::Lifetime::one_inverse);
  const Window sides = materialize(b);
  if (!ProbedSolve::applies(*factors, shape)) {
    const Window x = unchecked_solution(*factors, leaf(sides), shape);
    const Verdict verdict = factors->judge(factors->invert(), x, sides);
    return {x, verdict.rcond, seal(x, verdict.regular)};
  }
  // At the edge of singularity the two tests can differ, and `solve` accepts what either does.
  ProbedSolve probed(*factors, leaf(sides), shape);
  const NodePtr passes = probed.passes_on_device();
  const Verdict verdict = factors->judge(factors->invert(), probed.solution(), sides);
  const Window either = algebra::computed(algebra::Value(verdict.regular) + passes);
  return {probed.solution(), verdict.rcond, seal(probed.solution(), either)};
}

}  // namespace cayley::detail
