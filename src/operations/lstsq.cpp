// Least squares. QR serves where the rank is clearly full, and the SVD decides the other pages. Both see A with columns
// of length 1, so a regression on powers of x keeps its rank, and both work in double precision, so the only noise in
// floats is that of the data.
#include "backend/trace.hpp"
#include "operations/algebra.hpp"
#include "operations/decompose.hpp"
#include "operations/page_subset.hpp"
#include "operations/transfer.hpp"
#include "operations/triangular.hpp"

#include <cmath>
#include <limits>

namespace cayley::detail {
namespace {

using namespace algebra;

constexpr const char* operation = "lstsq";

/// Singular values of the scaled A are rounding if they are below `absolute`, or `relative` times the largest.
struct Noise {
  explicit Noise(const Window& a)
      : absolute(4 * std::sqrt(static_cast<double>(a.shape.cols)) * epsilon_of(a.type)),
        relative(static_cast<double>(std::max(a.shape.rows, a.shape.cols)) * element::epsilon<double>) {}

  double absolute, relative;
};

Value widened(const Value& a) { return convert(a, wide_type(a.type())); }

/// Lengths that can be divided by.
Value in_range(const Value& lengths) {
  return entrywise(Function::min, entrywise(Function::max, lengths, std::numeric_limits<double>::min()),
                   element::huge<double>);
}

/// Let A·D⁻¹ = U·S·Vᴴ have rank r. The solutions x = D⁻¹·y are those with Vᵣᴴ·y = g, where g = Sᵣ⁻¹·Uᵣᴴ·b. The one for
/// which E⁻¹·y is shortest is in the span of E²·Vᵣ, and the QR of E·V starts with that of E·Vᵣ, whatever r is.
///
/// E = D gives the least norm. But if η is the noise in V, columns more than 1/√η apart would let that noise stand in
/// for a short column, and ruin the fit. So E stops there.
Window by_svd(const Subject& subject, const Window& a, const Window& b) {
  const auto smallest = [](const Value& v) { return reduce(operation, Reduction::min, v); };
  const auto largest = [](const Value& v) { return reduce(operation, Reduction::max, v); };
  const Window own = lengths(widened(a), Axis::each_column);
  const Window d = computed(in_range(entrywise(Function::select, own, own, each_page(largest(own)))));
  const auto [u, s, vh] = decompose(subject, Method::svd, computed(over(widened(a), d)));

  const Noise noise(a);
  const Value threshold =
      entrywise(Function::max, noise.relative * Value(block(operation, s, 0, 0, 1, 1)), noise.absolute);
  const Window kept = computed(entrywise(Function::less, against(s, threshold), s));
  const Value inverses = entrywise(Function::select, kept, entrywise(Function::divide, 1, s), 0);
  const Window g = computed(times(adjoint_of(u) * widened(b), inverses));

  const Value eta =
      entrywise(Function::max, each_page(largest(entrywise(Function::select, kept, 0, s))), element::epsilon<double>);
  const Window e = computed(entrywise(Function::min, over(d, smallest(d)), entrywise(Function::pow, eta, -0.5)));
  const Factors span = decompose(subject, Method::qr, computed(adjoint_of(times(vh, e))));
  const Window z = computed(g);
  substitute(span.middle, Op::adjoint, Triangle::lower, z);
  const Window y = computed(times(span.left * times(z, kept), transposed(e)));

  // The QR of graded rows has lost digits of Vᵣᴴ·y, which a projection restores.
  const Value fitted = y + adjoint_of(vh) * times(g - vh * Value(y), kept);
  return computed(convert(over(fitted, transposed(d)), a.type));
}

void redo(const Subject& subject, const std::vector<Index>& pages, const Window& a, const Window& b, const Window& x,
          Window (*solver)(const Subject&, const Window&, const Window&)) {
  if (pages.empty()) return;
  const PageSubset subset(a.storage->backend(), pages);
  subset.put(solver(subject.part(pages), subset.take(a), subset.take(b)), x);
}

/// For a tall A = Q·R·D, x = D⁻¹·R⁻¹·Qᴴ·b. For a wide A = D·Rᴴ·Qᴴ, x = Q·R⁻ᴴ·D⁻¹·b.
Window by_qr(const Subject& subject, const Window& a, const Window& b) {
  const bool is_wide = a.shape.rows < a.shape.cols;
  const Value tall = widened(is_wide ? adjoint_of(a) : a);
  const Index k = tall.shape().cols;
  const Window d = lengths(tall, Axis::each_column);
  const Factors factors = decompose(subject, Method::qr, computed(over(tall, in_range(d))));

  // The inverse comes with the solution, and its norm bounds the smallest singular value from below.
  const Value sides = is_wide ? over(widened(b), in_range(transposed(d))) : adjoint_of(factors.left) * widened(b);
  const Window solved = computed(join(operation, identity_like(tall.type(), k), Edge::right, sides));
  substitute(factors.middle, is_wide ? Op::adjoint : Op::none, is_wide ? Triangle::lower : Triangle::upper, solved);
  const Window inverse_norms = frobenius_norm(columns(solved, 0, k));
  const Value y = columns(solved, k, b.shape.cols);
  Window x = computed(convert(is_wide ? factors.left * y : over(y, in_range(transposed(d))), a.type));

  const Noise noise(a);
  const double clear = std::max(noise.absolute, noise.relative * std::sqrt(static_cast<double>(k)));
  redo(subject, pages_not_below(download_real(operation, inverse_norms), 1 / clear), a, b, x, by_svd);
  return x;
}

struct Solution {
  Window x;
  bool is_finite;  ///< Whether that is known.
};

/// A has as many pages as X.
Solution solve_pages(const Subject& subject, const Window& a, const Window& b) {
  const auto [m, n, pages] = a.shape;
  if (m < n || way_for(Method::least_squares, a, Want::vectors, b.shape.cols) != pagewise::Way::tile) {
    return {by_qr(subject, a, b), false};
  }
  const Window x = allocate(a.storage->backend(), a.type, {n, b.shape.cols, pages});
  const Faults faults(subject, a.storage->backend(), pages);
  Submission call;
  call.submit(pagewise::Decompose{{a.type, m, n, pages},
                                  Method::least_squares,
                                  true,
                                  b.shape.cols,
                                  strided(call.read(a), a),
                                  strided(call.read(b), b),
                                  call.write(x),
                                  nullptr,
                                  nullptr,
                                  faults.report(call)});
  const std::vector<Index> doubtful = faults.pages();
  redo(subject, doubtful, a, b, x, by_qr);
  return {x, doubtful.empty()};
}

}  // namespace

Window lstsq(const NodePtr& a, const NodePtr& b) {
  const Trace trace(operation);
  require_not_recording(operation);
  const Shape shape = solution_shape(operation, a, b);
  const Window matrix = materialize(a);
  Backend& backend = matrix.storage->backend();
  if (count(shape) == 0 || a->shape.rows == 0) return evaluate(zeros(a->type, shape), backend);

  const Subject subject{operation, a->shape};
  // One matrix is factored once, for the columns of all pages side by side.
  const NodePtr sides = a->shape.pages == shape.pages ? b : reshape(b, {b->shape.rows, shape.cols * shape.pages});
  const Solution solution = solve_pages(subject, matrix, materialize(sides));
  Window x = try_reshape(solution.x, shape).value();
  if (!solution.is_finite) vet(subject, x).require_none();
  return x;
}

}  // namespace cayley::detail
