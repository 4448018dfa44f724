#include "operations/factorization.hpp"

#include "backend/types.hpp"
#include "core/checks.hpp"
#include "core/window.hpp"
#include "formula/evaluate.hpp"

namespace cayley::detail {
namespace {

Window column_sums(const Window& window) {
  return reduce("norm", Reduction::sum, magnitudes(window), Axis::each_column);
}

}  // namespace

NodePtr magnitudes(const Window& window) { return elementwise("norm", Function::abs, window.type, {leaf(window)}); }

Factorization::Factorization(Window a, Lifetime lifetime)
    : lifetime_(lifetime),
      a_(std::move(a)),
      lu_(evaluate(leaf(a_))),
      pivots_(allocate(backend(), int_storage, {size(), 1, 2 * pages()})),
      info_(per_page(int_storage)) {
  if (count(lu_.shape) == 0) return;
  if (lifetime_ == Lifetime::one_inverse) inverse_ = allocate(backend(), lu_.type, lu_.shape);
  Submission call;
  const LuFactors factors{lu_.type, size(), pages(), call.write(lu_), static_cast<int*>(call.write(pivots_)), route_};
  call.submit(Getrf{factors, static_cast<int*>(call.write(info_)), inverse_.storage ? call.write(inverse_) : nullptr});
  // A true zero pivot settles every answer except the factors themselves, which only a kept factorization shows.
  if ((lifetime_ != Lifetime::kept && !is_complex(lu_.type)) || !backend().mishandles_zero_pivots(factors)) return;
  Submission repair;
  (void)repair.write(lu_);
  (void)repair.write(pivots_);
  repair.submit(pagewise::Refactor{factored(repair), static_cast<int*>(repair.write(info_))});
}

Window Factorization::pivots() const { return page_range("lu", pivots_, 0, pages()); }

LuFactors Factorization::factors(Submission& call) const {
  return {lu_.type, size(), pages(), call.read(lu_), static_cast<int*>(call.read(pivots_)), route_};
}

pagewise::Factored Factorization::factored(Submission& call) const {
  const LuFactors lu = factors(call);
  return {{lu.type, lu.n, lu.n, lu.pages}, call.read(a_), position_of(a_), lu.lu, lu.pivots};
}

Window Factorization::per_page(Type type) const { return allocate(backend(), type, {1, 1, pages()}); }

Window Factorization::work() const {
  return lifetime_ == Lifetime::kept ? allocate(backend(), lu_.type, lu_.shape) : lu_;
}

Window Factorization::invert() const {
  const bool was_offered = inverse_.storage != nullptr;
  Window x = was_offered ? inverse_ : allocate(backend(), lu_.type, lu_.shape);
  if (count(x.shape) == 0) return x;
  const Window room = work();
  Submission call;
  call.submit(Getri{factors(call), call.write(room), call.write(x), was_offered});
  return x;
}

void Factorization::solve_in_place(const Window& b) const {
  if (count(b.shape) == 0) return;
  Submission call;
  call.submit(Getrs{factors(call), b.shape.cols * b.shape.pages / pages(), call.write(b)});
}

void Factorization::inspect_into(const Window& is_lost) const {
  if (pages() == 0) return;
  const Window a_sums = column_sums(a_);
  Submission call;
  call.submit(pagewise::Inspect{{factored(call), call.read(a_sums)}, call.write(is_lost)});
}

Verdict Factorization::judge(const Window& inverse, const Window& x, const Window& b) const {
  Verdict verdict{per_page(real_type(lu_.type)), per_page(real_type(lu_.type))};
  if (pages() == 0) return verdict;
  const Window a_sums = column_sums(a_);
  const Window x_sums = column_sums(inverse);
  Submission call;
  const pagewise::Systems systems{strided(call.read(b), b), strided(call.write(x), x), x.shape.cols,
                                  x.shape.pages / pages()};
  call.submit(pagewise::Judge{{factored(call), call.read(a_sums)},
                              static_cast<int*>(call.read(info_)),
                              systems,
                              call.write(inverse),
                              call.read(x_sums),
                              call.write(verdict.rcond),
                              call.write(verdict.regular)});
  return verdict;
}

Determinant Factorization::determinant() const {
  Determinant det{per_page(lu_.type), per_page(lu_.type), per_page(real_type(lu_.type))};
  if (pages() == 0) return det;
  const Window room = work();
  const Window a_sums = column_sums(a_);
  Submission call;
  call.submit(pagewise::Determinant{{factored(call), call.read(a_sums)},
                                    call.write(room),
                                    call.write(det.value),
                                    call.write(det.sign),
                                    call.write(det.log_abs)});
  return det;
}

Window Factorization::adjugate(bool checkerboard) const {
  Window x = invert();
  if (count(x.shape) == 0) return x;
  const Window room = work();
  const Window a_sums = column_sums(a_);
  Submission call;
  call.submit(pagewise::Adjugate{{factored(call), call.read(a_sums)}, call.write(room), call.write(x), checkerboard});
  return x;
}

}  // namespace cayley::detail
