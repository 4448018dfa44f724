// The singularity test asks that M = I − X·A have a spectral radius below 1/8, which follows from ‖Mᵏ‖₂ < 8⁻ᵏ for any
// k. Solving with A·G applies M to the columns of G. If eight of them have normal entries, ‖Mᵏ·G‖ is below δ·‖Mᵏ‖₂ with
// a probability of at most δ⁸/384. A singular matrix has ‖Mᵏ‖₂ ≥ 1, so it passes with a probability below 10⁻¹².
#include "operations/probed_solve.hpp"
#include "operations/algebra.hpp"

#include "backend/types.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "operations/transfer.hpp"

#include <cmath>

namespace cayley::detail {
namespace {

using namespace algebra;

constexpr const char* operation = "solve";
constexpr Index probes = 8;
constexpr int most_steps = 3;

/// In `sizes_`, after the flag for lost factors.
constexpr Index place_of(int step) { return 1 + step; }

/// The norm of the solutions, which is step 0, must be far from overflow.
double limit_for(int step, Type type) {
  if (step == 0) return 0x1p-30 * huge_of(type);
  return std::ldexp(0.5, -3 * step);
}

}  // namespace

bool ProbedSolve::applies(const Factorization& factors, const Shape& solution) {
  return factors.pages() == 1 && count(solution) != 0;
}

ProbedSolve::ProbedSolve(const Factorization& factors, const NodePtr& b, const Shape& shape)
    : factors_(factors), sizes_(allocate(factors.backend(), real_type(b->type), {1, place_of(most_steps) + 1})) {
  // Side by side: G, one more random column, A·G and B. The solution for that column shows whether X would overflow.
  const Index sides = 1 + probes + shape.cols * shape.pages;
  const Window all = allocate(factors.backend(), b->type, {factors.size(), probes + sides});
  const Window solved = columns(all, probes, sides);
  const Window x = try_reshape(columns(solved, 1 + probes, shape.cols * shape.pages), shape).value();
  probes_ = columns(all, 0, probes);
  images_ = columns(solved, 1, probes);

  Submission draw;
  draw.submit(Random{b->type, {factors.size(), probes + 1}, true, draw.write(all), 0, nullptr});
  multiply();
  write(operation, x, b);
  factors.solve_in_place(solved);
  finish_step(1);
  reduce_into(size_after(0), Reduction::norm, leaf(solved));
  factors.inspect_into(columns(sizes_, 0, 1));
  solution_ = evaluate(leaf(x));
}

bool ProbedSolve::passes() {
  for (int step = 1; step <= most_steps; ++step) {
    if (step > 1) take_step(step);
    const std::vector<double> sizes = download_real(operation, columns(sizes_, 0, place_of(step) + 1));
    if (sizes.front() != 0 || !(sizes[place_of(0)] < limit_for(0, sizes_.type))) return false;
    if (sizes.back() < limit_for(step, sizes_.type)) return true;
  }
  return false;
}

NodePtr ProbedSolve::passes_on_device() {
  for (int step = 2; step <= most_steps; ++step) take_step(step);
  const auto is_small = [&](int step) {
    return entrywise(Function::less, size_after(step), limit_for(step, sizes_.type));
  };
  Value any = is_small(1);
  for (int step = 2; step <= most_steps; ++step) any = any + is_small(step);
  const Value is_usable = entrywise(Function::select, columns(sizes_, 0, 1), 0, is_small(0));
  return entrywise(Function::multiply, is_usable, any);
}

Window ProbedSolve::size_after(int step) const { return columns(sizes_, place_of(step), 1); }

void ProbedSolve::multiply() const { write(operation, images_, Value(factors_.matrix()) * probes_); }

/// G −= X·A·G, given the latter.
void ProbedSolve::finish_step(int step) const {
  write(operation, probes_, Value(probes_) - images_);
  reduce_into(size_after(step), Reduction::norm, leaf(probes_));
}

void ProbedSolve::take_step(int step) const {
  multiply();
  factors_.solve_in_place(images_);
  finish_step(step);
}

}  // namespace cayley::detail
