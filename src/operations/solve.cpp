// The solvers with their checks. A plain form is its try_ form, and then a wait to see whether to throw.
#include "backend/types.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "operations/factorization.hpp"
#include "operations/probed_solve.hpp"
#include "operations/transfer.hpp"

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
void require_regular(const char* operation, const Factorization& factors, const Verdict& verdict) {
  const auto page = first_refused(operation, verdict.regular);
  if (!page) return factors.mark_accepted();
  const std::string what =
      factors.pages() == 1 ? fmt::format("the {} matrix", factors.lu().shape) : fmt::format("page {}", *page);
  const double rcond = download_real(operation, entry(operation, verdict.rcond, 0, 0, *page))[0];
  if (std::isnan(rcond)) fail<NumericalError>(operation, "{} is not finite: it holds NaN or infinity", what);
  throw SingularMatrix(
      fmt::format("{}: {} is singular to working precision (rcond {:.2g}); see try_inverse and try_solve", operation,
                  what, rcond),
      rcond, *page);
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

Shape solution_shape(const char* operation, const NodePtr& a, const NodePtr& b) {
  require_square(operation, "A", a->shape);
  if (a->shape.rows != b->shape.rows) {
    fail(operation, "A is {} and B is {}, but their rows must be as many", a->shape, b->shape);
  }
  (void)common_backend(operation, a->backend, b->backend);
  return {b->shape.rows, b->shape.cols, pair_pages(operation, a->shape, b->shape)};
}

Window unchecked_solution(const Factorization& factors, const NodePtr& b, const Shape& shape) {
  Window x = evaluate(broadcast("solve", b, shape), factors.backend());
  factors.solve_in_place(x);
  return x;
}

}  // namespace

Window inverse(const char* operation, const Factorization& factors) {
  require_not_recording(operation);
  Window x = factors.invert();
  require_regular(operation, factors, factors.judge(x));
  return x;
}

Window solve(const char* operation, const Factorization& factors, const NodePtr& b) {
  require_not_recording(operation);
  const Shape shape = solution_shape(operation, leaf(factors.matrix()), b);
  if (!factors.is_accepted() && factors.pages() == 1 && count(shape) != 0) {
    if (auto x = solve_if_clearly_regular(factors, b, shape)) return *std::move(x);
  }
  Window x = unchecked_solution(factors, b, shape);
  if (!factors.is_accepted()) (void)inverse(operation, factors);
  if (const auto page = first_refused(operation, seal(x, evaluate(number(true), factors.backend())))) {
    fail<NumericalError>(operation,
                         "the solution{} is not finite: the right-hand side holds NaN or infinity, or it overflows",
                         shape.pages == 1 ? "" : fmt::format(" for page {}", *page));
  }
  return x;
}

Window solve(const NodePtr& a, const NodePtr& b) {
  (void)solution_shape("solve", a, b);
  return solve("solve", *factor("solve", a), b);
}

Window right_divide(const NodePtr& a, const NodePtr& b) {
  require_square("right_divide", "B", b->shape);
  if (a->shape.cols != b->shape.cols) {
    fail("right_divide", "A is {} and B is {}, but their columns must be as many", a->shape, b->shape);
  }
  (void)pair_pages("right_divide", a->shape, b->shape);
  // X·B = A is Bᵀ·Xᵀ = Aᵀ.
  return evaluate(transpose(leaf(solve("right_divide", *factor("right_divide", transpose(b)), transpose(a)))));
}

UntypedAttempt try_inverse(const NodePtr& a) {
  const FactorizationPtr factors = factor("try_inverse", a);
  const Window x = factors->invert();
  const Verdict verdict = factors->judge(x);
  return {x, verdict.rcond, seal(x, verdict.regular)};
}

UntypedAttempt try_solve(const NodePtr& a, const NodePtr& b) {
  const Shape shape = solution_shape("try_solve", a, b);
  const FactorizationPtr factors = factor("try_solve", a);
  const Window x = unchecked_solution(*factors, b, shape);
  const Verdict verdict = factors->judge(factors->invert());
  return {x, verdict.rcond, seal(x, verdict.regular)};
}

}  // namespace cayley::detail
