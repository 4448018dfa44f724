// Cholesky's factorization, and solving with it.
//
// Rounding lets many singular matrices be factored. Let D hold the lengths of L's rows, so that H = D⁻¹·A·D⁻¹ has ones
// on its diagonal. The factor is exact for an H that is a few ε away, so a solution is trusted if H's smallest
// eigenvalue is above 8ε, however A is scaled. Inverse iteration on four random columns finds that eigenvalue.
#include <cayley/cholesky.hpp>

#include "backend/trace.hpp"
#include "operations/algebra.hpp"
#include "operations/decompose.hpp"
#include "operations/transfer.hpp"
#include "operations/triangular.hpp"

namespace cayley::detail {

struct CholeskyFactor {
  Window lower;
  mutable std::atomic<bool> is_accepted = false;
};

namespace {

using namespace algebra;

constexpr Index probes = 4;

double smallest_trusted(Type type) { return 8 * epsilon_of(type); }

void solve_in_place(const Window& l, const Window& b) {
  substitute(l, Op::none, Triangle::lower, b);
  substitute(l, Op::adjoint, Triangle::upper, b);
}

/// A solution, whose triangular solves also take the first step of the inverse iteration.
class ProbedCholesky {
 public:
  ProbedCholesky(const Window& l, const NodePtr& b, const Shape& shape) : l_(l), lengths_(lengths(l, Axis::each_row)) {
    Backend& backend = l.storage->backend();
    const auto [n, cols, pages] = l.shape;
    const Index sides = shape.cols * shape.pages / pages;
    const Window all = allocate(backend, l.type, {n, probes + sides, pages});
    const Window start = allocate(backend, l.type, {n, probes});
    Submission draw;
    draw.submit(Random{l.type, start.shape, true, draw.write(start), 0, nullptr});

    probes_ = block("solve", all, 0, 0, n, probes);
    const Window x =
        sides == 0 ? evaluate(b, backend) : try_reshape(block("solve", all, 0, probes, n, sides), shape).value();
    write("solve", probes_, times(start, lengths_));
    if (sides != 0) write("solve", x, b);
    solve_in_place(l, all);
    growth_ = frobenius_norm(times(probes_, lengths_));
    solution_ = evaluate(broadcast("solve", leaf(x), shape));
  }

  [[nodiscard]] const Window& solution() const { return solution_; }

  /// Of H, from a second step.
  [[nodiscard]] Value smallest_eigenvalue() const {
    const Window next = computed(times(times(probes_, lengths_), lengths_));
    solve_in_place(l_, next);
    return entrywise(Function::divide, each_page(growth_), each_page(frobenius_norm(times(next, lengths_))));
  }

  /// The first step alone settles it for nearly every matrix: it grows by less than 2⁻⁹ of the most that it can with
  /// a probability of 2·10⁻¹². Waits.
  void require_regular(const Subject& subject) const {
    if (largest_of_pages(subject.operation, growth_) * smallest_trusted(l_.type) < 0x1p-9) return;
    const std::vector<double> smallest = download_real(subject.operation, computed(smallest_eigenvalue()));
    for (Index page = 0; page < std::ssize(smallest); ++page) {
      const double value = smallest[page];
      if (!(value > smallest_trusted(l_.type))) subject.refuse(page, Fault::singular, value > 0 ? value : 0);
    }
  }

  /// X, or NaN in each page that is singular or not finite.
  [[nodiscard]] Window sealed(const Window& x) const {
    seal(x, computed(entrywise(Function::less, smallest_trusted(l_.type), smallest_eigenvalue())));
    return x;
  }

 private:
  Window l_, lengths_, probes_, growth_, solution_;
};

ProbedCholesky probe_alone(const Window& l) {
  const Shape none{l.shape.rows, 0, l.shape.pages};
  return {l, zeros(l.type, none), none};
}

Window unchecked_inverse(const Window& l) {
  const Window y = evaluate(broadcast("inverse", identity_like(l.type, l.shape.rows), l.shape), l.storage->backend());
  substitute(l, Op::none, Triangle::lower, y);
  return computed(adjoint_of(y) * y);
}

}  // namespace

CholeskyPtr cholesky(const NodePtr& a) {
  require_square("cholesky", "A", a->shape);
  auto factor = std::make_shared<CholeskyFactor>();
  factor->lower = decompose({"cholesky", a->shape}, Method::cholesky, materialize(a)).left;
  factor->is_accepted = count(a->shape) == 0;
  return factor;
}

NodePtr lower_factor(const CholeskyFactor& factor) { return leaf(factor.lower); }

Window solve(const CholeskyFactor& factor, const NodePtr& b) {
  const Window& l = factor.lower;
  const Subject subject{"solve", l.shape};
  const Trace trace(subject.operation);
  require_not_recording(subject.operation);
  const Shape shape = solution_shape(subject.operation, leaf(l), b);
  if (factor.is_accepted) {
    Window x = evaluate(broadcast(subject.operation, b, shape), l.storage->backend());
    solve_in_place(l, x);
    vet(subject, x).require_none();
    return x;
  }
  const ProbedCholesky probed(l, b, shape);
  const Faults faults = vet(subject, probed.solution());
  probed.require_regular(subject);
  factor.is_accepted = true;
  faults.require_none();
  return probed.solution();
}

Window inverse(const CholeskyFactor& factor) {
  const Subject subject{"inverse", factor.lower.shape};
  const Trace trace(subject.operation);
  require_not_recording(subject.operation);
  Window x = unchecked_inverse(factor.lower);
  const Faults faults = vet(subject, x);
  if (!factor.is_accepted) {
    // The trace of H⁻¹ is above its largest eigenvalue.
    const Window d = lengths(factor.lower, Axis::each_row);
    const Window traces = reduce("inverse", Reduction::sum, times(times(entrywise(Function::real, diagonal(x)), d), d));
    if (!(largest_of_pages(subject.operation, traces) * smallest_trusted(x.type) < 0.5))
      probe_alone(factor.lower).require_regular(subject);
  }
  factor.is_accepted = true;
  faults.require_none();
  return x;
}

UntypedCholeskyAttempt try_cholesky(const NodePtr& a) {
  const Trace trace("try_cholesky");
  require_square("try_cholesky", "A", a->shape);
  const Window matrix = materialize(a);
  const Faults faults(matrix.storage->backend(), a->shape.pages);
  if (a->shape.rows == 0) write("try_cholesky", faults.ok(), number(true));
  return {decompose_directly(Method::cholesky, matrix, Want::vectors, faults).left, faults.ok()};
}

Window try_cholesky_solve(const NodePtr& lower, const NodePtr& b) {
  require_square("solve", "A", lower->shape);
  const Shape shape = solution_shape("solve", lower, b);
  if (count(shape) == 0) return allocate(backend_for(lower), b->type, shape);
  const ProbedCholesky probed(materialize(lower), b, shape);
  return probed.sealed(probed.solution());
}

Window try_cholesky_inverse(const NodePtr& lower) {
  require_square("inverse", "A", lower->shape);
  const Window l = materialize(lower);
  const Window x = unchecked_inverse(l);
  return count(x.shape) == 0 ? x : probe_alone(l).sealed(x);
}

Determinant cholesky_slogdet(const NodePtr& lower) {
  const Value logarithms = entrywise(Function::log, entrywise(Function::real, diagonal(lower)));
  const Window log_abs = reduce("slogdet", Reduction::sum, 2 * logarithms);
  // The sign is NaN where the factor is.
  return {{}, computed(convert(entrywise(Function::add, 1, 0 * Value(log_abs)), lower->type)), log_abs};
}

}  // namespace cayley::detail
