// The singularity test asks that M = I − X·A have a spectral radius below 1/8, which follows from ‖Mᵏ‖₂ < 8⁻ᵏ for any
// k. Solving with A·G applies M to the columns of G. If eight of them have normal entries, ‖Mᵏ·G‖ is below δ·‖Mᵏ‖₂ with
// a probability of at most δ⁸/384. A singular matrix has ‖Mᵏ‖₂ ≥ 1, so it passes with a probability below 10⁻¹².
#include "operations/probed_solve.hpp"

#include "backend/types.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"
#include "operations/transfer.hpp"

namespace cayley::detail {
namespace {

constexpr const char* operation = "solve";
constexpr Index probes = 8;
constexpr int most_steps = 3;
constexpr double first_limit = 1.0 / 16;

Window columns(const Window& window, Index first, Index size) {
  return block(operation, window, 0, first, window.shape.rows, size);
}

/// G −= X·A·G, given the latter. The norm of the result goes to `size`.
void finish_step(const Window& g, const Window& solved, const Window& size) {
  write(operation, g, elementwise(operation, Function::subtract, g.type, {leaf(g), leaf(solved)}));
  reduce_into(size, Reduction::norm, leaf(g));
}

}  // namespace

std::optional<Window> solve_if_clearly_regular(const Factorization& factors, const NodePtr& b, const Shape& shape) {
  const Type type = b->type;
  const Index n = factors.size();

  // Side by side: G, one more random column, A·G and B. The solution for that column shows whether X would overflow.
  const Index sides = 1 + probes + shape.cols * shape.pages;
  const Window all = allocate(factors.backend(), type, {n, probes + sides});
  const Window g = columns(all, 0, probes);
  const Window solved = columns(all, probes, sides);
  const Window images = columns(solved, 1, probes);
  const Window x = try_reshape(columns(solved, 1 + probes, shape.cols * shape.pages), shape).value();
  const auto multiply = [&] { write(operation, images, product(operation, leaf(factors.matrix()), leaf(g))); };
  Submission draw;
  draw.submit(Random{type, {n, probes + 1}, true, draw.write(all), 0, nullptr});
  multiply();
  write(operation, x, b);
  factors.solve_in_place(solved);

  const Window sizes = allocate(factors.backend(), real_type(type), {1, 2});
  finish_step(g, images, columns(sizes, 0, 1));
  reduce_into(columns(sizes, 1, 1), Reduction::norm, leaf(solved));
  Window result = evaluate(leaf(x));

  const double far_from_overflow =
      0x1p-30 * (sizes.type == Type::float32 ? element::huge<float> : element::huge<double>);
  double limit = first_limit;
  for (int step = 1;; ++step, limit /= 8) {
    const std::vector<double> values = download_real(operation, sizes);
    if (!(values[1] < far_from_overflow)) return std::nullopt;
    if (values[0] < limit) break;
    if (step == most_steps) return std::nullopt;
    multiply();
    factors.solve_in_place(images);
    finish_step(g, images, columns(sizes, 0, 1));
  }
  factors.mark_accepted();
  return result;
}

}  // namespace cayley::detail
