#include "operations/decompose.hpp"

#include "backend/trace.hpp"
#include "core/devices.hpp"
#include "operations/algebra.hpp"

namespace cayley::detail {
namespace {

using namespace algebra;
using pagewise::Way;

pagewise::Pages pages_of(const Window& a) { return {a.type, a.shape.rows, a.shape.cols, a.shape.pages}; }

/// The factors that the method has, without values yet.
Factors allocate_factors(Method method, const Window& a, Want want) {
  const auto [m, n, pages] = a.shape;
  const Index k = std::min(m, n);
  const auto make = [&](bool exists, Type type, Index rows, Index cols) {
    return exists ? allocate(a.storage->backend(), type, {rows, cols, pages}) : Window();
  };
  const bool has_vectors = want == Want::vectors;
  if (method == Method::eig)
    return {make(has_vectors, complex_type(a.type), n, n), make(true, complex_type(a.type), n, 1), {}};
  return {make(has_vectors, a.type, m, k),
          method == Method::qr ? make(true, a.type, k, n) : make(method != Method::cholesky, real_type(a.type), k, 1),
          make(has_vectors && method == Method::svd, a.type, k, n)};
}

Factors in_tiles(Method method, const Window& a, Want want, const Faults& faults) {
  Factors factors = allocate_factors(method, a, want);
  Submission call;
  call.submit(pagewise::Decompose{pages_of(a),
                                  method,
                                  want == Want::vectors,
                                  0,
                                  strided(call.read(a), a),
                                  {},
                                  call.write(factors.left),
                                  call.write(factors.middle),
                                  call.write(factors.right),
                                  faults.report(call)});
  return factors;
}

/// LAPACK's diagonal is real, and of either sign.
Factors explicit_qr(const StagedCopy& copy, const Window& reflections, const Window& info) {
  const Window& work = copy.pages();
  const Index k = reflections.shape.rows;
  const Window r = copy.rescaled(block("qr", work, 0, 0, k, work.shape.cols), info);
  const Value is_negative = entrywise(Function::less, entrywise(Function::real, diagonal(work)), 0);
  const Window signs = computed(entrywise(Function::select, is_negative, -1, 1));
  Submission call;
  call.submit(pagewise::FormQ{pages_of(work), call.write(work), call.read(reflections)});
  return {computed(times(columns(work, 0, k), transposed(signs))), computed(times(r, signs)), {}};
}

Window complex_eigenvectors(const Window& values, const Window& vectors) {
  if (!vectors.storage || is_complex(vectors.type)) return vectors;
  Window joined = allocate(vectors.storage->backend(), values.type, vectors.shape);
  Submission call;
  call.submit(pagewise::JoinPairs{pages_of(vectors), call.read(values), call.read(vectors), call.write(joined)});
  return joined;
}

Window lapack_cholesky(const Window& a, const Faults& faults) {
  Backend& backend = a.storage->backend();
  const auto [n, cols, pages] = a.shape;
  // Narrow strips give a few pages as many teams as a GPU has room for.
  const Index width = std::min<Index>(n, n * pages < 4096 ? 8 : 32);
  const Index strips = divide_up(n, width) * pages;
  Window lower = allocate(backend, a.type, a.shape);
  const Window sums = allocate(backend, Type::float64, {sizeof(pagewise::Asymmetry) / sizeof(double), strips});
  const Window info = allocate(backend, int_storage, {1, 1, pages});
  const auto in_strips = [&](Submission& call) {
    return pagewise::CholeskyStrips{
        {a.type, n, width, strips}, call.write(lower), static_cast<pagewise::Asymmetry*>(call.write(sums))};
  };
  Submission before;
  before.submit(pagewise::StageCholesky{in_strips(before), strided(before.read(a), a)});
  Submission factor;
  factor.submit(pagewise::Lapack{pages_of(a), Method::cholesky, factor.write(lower), nullptr, nullptr, nullptr,
                                 static_cast<int*>(factor.write(info)), true});
  Submission after;
  after.submit(pagewise::FinishCholesky{in_strips(after), static_cast<int*>(after.read(info)), faults.report(after)});
  return lower;
}

Factors by_lapack(Method method, const Window& a, Want want, const Faults& faults) {
  Backend& backend = a.storage->backend();
  const auto [m, n, pages] = a.shape;
  const StagedCopy copy(method, a, faults);
  const Window& work = copy.pages();
  const Window info = allocate(backend, int_storage, {1, 1, pages});
  const bool has_vectors = want == Want::vectors;

  const Type value_type = method == Method::qr    ? a.type
                          : method == Method::eig ? complex_type(a.type)
                                                  : real_type(a.type);
  const Window values = allocate(backend, value_type, {std::min(m, n), 1, pages});
  Factors factors;
  if (has_vectors && (method == Method::svd || method == Method::eig))
    factors.left = allocate(backend, a.type, a.shape);
  if (has_vectors && method == Method::svd) factors.right = allocate(backend, a.type, {n, n, pages});
  Submission call;
  call.submit(pagewise::Lapack{pages_of(a), method, call.write(work), call.write(values), call.write(factors.left),
                               call.write(factors.right), static_cast<int*>(call.write(info)), has_vectors});

  if (method == Method::qr) return explicit_qr(copy, values, info);
  if (method == Method::eigh) factors.left = work;
  if (method == Method::eig) factors.left = complex_eigenvectors(values, factors.left);
  factors.middle = copy.rescaled_column(values, info);
  return factors;
}

Factors on_host(const Subject& subject, Method method, const Window& a, Want want) {
  const Factors factors = decompose(subject, method, copy_to_device(leaf(a), Device::cpu()), want);
  const auto back = [&](const Window& factor) {
    return factor.storage ? copy_to_device(leaf(factor), device_of(a)) : factor;
  };
  return {back(factors.left), back(factors.middle), back(factors.right)};
}

/// If Aᵀ = U·S·Vᴴ, then A = (Vᴴ)ᵀ·S·Uᵀ.
Factors wide_svd(const Subject& subject, const Window& a, Want want) {
  Factors factors = decompose(subject, Method::svd, transposed(a), want);
  if (want == Want::values) return factors;
  return {computed(transposed(factors.right)), factors.middle, computed(transposed(factors.left))};
}

/// If A = Q·R, then R has A's S and Vᴴ. That takes a few passes over A, where the polar iteration takes dozens.
Factors tall_svd(const Subject& subject, const Window& a, Want want) {
  const Factors qr = decompose(subject, Method::qr, a);
  Factors factors = decompose(subject, Method::svd, qr.middle, want);
  if (want == Want::vectors) factors.left = computed(qr.left * Value(factors.left));
  return factors;
}

Factors by_products(const Subject& subject, Method method, const Window& a, Want want) {
  if (method == Method::qr) return cholesky_qr(subject, a);
  return a.shape.rows >= 8 * a.shape.cols ? tall_svd(subject, a, want) : polar_svd(subject, a, want);
}

/// cuSOLVER counts in 32 bits the entries of Q, and a workspace of over a hundred for each row.
bool is_too_tall(const Shape& shape) {
  return shape.rows >= 4 * shape.cols && !std::in_range<int>(shape.rows * std::max<Index>(shape.cols, 256));
}

/// If the two halves of A are Q₁·R₁ and Q₂·R₂, then A is diag(Q₁, Q₂) times R₁ above R₂, which has A's R and S·Vᴴ.
Factors by_halves(const Subject& subject, Method method, const Window& a, Want want) {
  const Index n = a.shape.cols;
  const auto half = [&](const Window& whole, Index which) {
    const Index middle = whole.shape.rows / 2;
    return block(subject.operation, whole, which * middle, 0, which == 0 ? middle : whole.shape.rows - middle, n);
  };
  const Factors top = decompose(subject, Method::qr, half(a, 0));
  const Factors bottom = decompose(subject, Method::qr, half(a, 1));
  const NodePtr both = join(subject.operation, leaf(top.middle), Edge::bottom, leaf(bottom.middle));
  Factors factors = decompose(subject, method, computed(both), want);
  if (want == Want::values) return factors;
  const Window left = allocate(a.storage->backend(), a.type, a.shape);
  write(subject.operation, half(left, 0), top.left * Value(half(factors.left, 0)));
  write(subject.operation, half(left, 1), bottom.left * Value(half(factors.left, 1)));
  return {left, factors.middle, factors.right};
}

}  // namespace

StagedCopy::StagedCopy(Method method, const Window& a, const Faults& faults)
    : faults_(faults),
      pages_(allocate(a.storage->backend(), a.type, a.shape)),
      exponents_(allocate(a.storage->backend(), int_storage, {1, 1, a.shape.pages})) {
  Submission call;
  call.submit(pagewise::Stage{pages_of(a), method, method == Method::eigh && device_of(a).is_gpu(),
                              strided(call.read(a), a), call.write(pages_), static_cast<int*>(call.write(exponents_)),
                              faults.report(call)});
}

void StagedCopy::finish(const Window& from, const Window& to, const Window& info) const {
  Submission call;
  call.submit(pagewise::Finish{pages_of(from), strided(call.read(from), from), call.write(to),
                               static_cast<int*>(call.read(exponents_)), static_cast<int*>(call.read(info)),
                               faults_.report(call)});
}

Window StagedCopy::rescaled(const Window& result, const Window& info) const {
  Window to = allocate(result.storage->backend(), result.type, result.shape);
  finish(result, to, info);
  return to;
}

Window StagedCopy::rescaled_column(const Window& values, const Window& info) const {
  Window to = allocate(values.storage->backend(), values.type, values.shape);
  finish(transposed(values), to, info);
  return to;
}

Way way_for(Method method, const Window& a, Want want, Index columns) {
  if (current_route() == Route::vendor) return Way::lapack;
  return a.storage->backend().way_for({pages_of(a), method, want == Want::vectors, columns});
}

Factors decompose_directly(Method method, const Window& a, Want want, const Faults& faults) {
  if (count(a.shape) == 0) return allocate_factors(method, a, want);
  if (way_for(method, a, want) == Way::tile) return in_tiles(method, a, want, faults);
  return method == Method::cholesky ? Factors{lapack_cholesky(a, faults), {}, {}} : by_lapack(method, a, want, faults);
}

Factors decompose(const Subject& subject, Method method, const Window& a, Want want) {
  const Trace trace(subject.operation);
  require_not_recording(subject.operation);
  if (count(a.shape) == 0) return allocate_factors(method, a, want);
  if (method == Method::svd && a.shape.rows < a.shape.cols) return wide_svd(subject, a, want);
  if (is_too_tall(a.shape)) return by_halves(subject, method, a, want);
  const Way way = way_for(method, a, want);
  if (way == Way::host) return on_host(subject, method, a, want);
  if (way == Way::products) return by_products(subject, method, a, want);
  const Faults faults(subject, a.storage->backend(), a.shape.pages);
  Factors factors = decompose_directly(method, a, want, faults);
  faults.require_none();
  return factors;
}

}  // namespace cayley::detail
