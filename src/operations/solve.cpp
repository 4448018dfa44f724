// The solvers with their checks. A plain form waits to see whether to throw, and a try_ form marks the pages instead.
#include "backend/trace.hpp"
#include "backend/types.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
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

/// The first page whose flag is false. Waits.
std::optional<Index> first_refused(const char* operation, const Window& flags) {
  const std::vector<char> values = download<char>(operation, flags);
  const auto found = std::ranges::find(values, 0);
  return found == values.end() ? std::nullopt : std::optional(found - values.begin());
}

/// Throws for the first page of A that the test refused. Waits.
void require_regular(const char* operation, const Shape& a, const Verdict& verdict) {
  const auto page = first_refused(operation, verdict.regular);
  if (!page) return;
  const double rcond = download_real(operation, entry(operation, verdict.rcond, 0, 0, *page))[0];
  Subject{operation, a}.refuse(*page, std::isnan(rcond) ? Fault::not_finite : Fault::singular, rcond);
}

/// Throws for the first solution that is not ok, given that its matrix is regular. Waits.
void require_finite_solution(const char* operation, const Window& ok) {
  if (const auto page = first_refused(operation, ok)) {
    fail<NumericalError>(operation,
                         "the solution{} is not finite: the right-hand side holds NaN or infinity, or it overflows",
                         ok.shape.pages == 1 ? "" : fmt::format(" for page {}", *page));
  }
}

/// Marks the pages of X that may be used, and fills the others with NaN.
Window seal(const Window& x, const Window& regular) {
  const auto [rows, cols, pages] = x.shape;
  Window ok = allocate(x.storage->backend(), Type::boolean, {1, 1, pages});
  if (pages == 0) return ok;
  Submission call;
  call.submit(pagewise::Seal{{x.type, rows, cols, pages},
                             call.write(x),
                             static_cast<bool*>(call.read(regular)),
                             regular.shape.pages == 1 ? 0 : 1,
                             static_cast<bool*>(call.write(ok))});
  return ok;
}

/// A flag that is true where the given one is, or the formula is not 0. Only `seal` makes flags: from what is finite.
Window either(const Window& flag, const NodePtr& formula) {
  const Type type = formula->type;
  const NodePtr sum = elementwise("try_solve", Function::add, type, {leaf(flag), formula});
  const NodePtr marked =
      elementwise("try_solve", Function::select, type, {sum, sum, real_number(type, element::not_a_number<double>())});
  return seal(evaluate(marked), evaluate(number(true), flag.storage->backend()));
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
  require_regular(operation, a->shape, {attempt.rcond, attempt.ok});
}

std::optional<Window> fused_solution(const char* operation, const NodePtr& a, const NodePtr& b, Layout layout) {
  const auto checked = fused::solve(operation, a, b, layout);
  if (!checked) return std::nullopt;
  if (checked->alarmed) {
    require_regular(operation, a);
    require_finite_solution(operation, try_solve(a, b).ok);
  }
  return checked->x;
}

}  // namespace

Window inverse(const NodePtr& a) { return inverse("inverse", a); }

Window inverse(const char* operation, const NodePtr& a) {
  const Trace trace(operation);
  const auto checked = fused::inverse(operation, a);
  if (!checked) return inverse(operation, *factor(operation, a, Factorization::Lifetime::one_inverse));
  if (checked->alarmed) require_regular(operation, a);
  return checked->x;
}

Window inverse(const char* operation, const Factorization& factors) {
  const Trace trace(operation);
  require_not_recording(operation);
  Window x = factors.invert();
  require_regular(operation, x.shape, factors.judge(x));
  factors.mark_accepted();
  return x;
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
  if (!factors.is_accepted()) (void)inverse(operation, factors);
  require_finite_solution(operation, seal(x, evaluate(number(true), factors.backend())));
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
  if (!ProbedSolve::applies(*factors, shape)) {
    const Window x = unchecked_solution(*factors, b, shape);
    const Verdict verdict = factors->judge(factors->invert());
    return {x, verdict.rcond, seal(x, verdict.regular)};
  }
  // At the edge of singularity the two tests can differ, and `solve` accepts what either does.
  ProbedSolve probed(*factors, b, shape);
  const NodePtr passes = probed.passes_on_device();
  const Verdict verdict = factors->judge(factors->invert());
  return {probed.solution(), verdict.rcond, seal(probed.solution(), either(verdict.regular, passes))};
}

}  // namespace cayley::detail
