// The rare pages that need an algorithm of backend/pagewise. The whole crew takes them in turn.
#pragma once

#include "small/results.cuh"

namespace cayley::detail::cuda::small {

/// What the usual path has learnt of a page.
struct Findings {
  Symptom symptom = Symptom::none;
  bool has_result = false;           ///< A finite one, which is written.
  bool is_well_conditioned = false;  ///< Whether rcond is above ε.
};

template <class T>
struct HardPage {
  const FusedSolve& call;
  Index number;
  pagewise::Page<T> on_chip;
  void* scratch;
  Findings findings;

  __device__ int n() const { return static_cast<int>(call.n); }
  __device__ pagewise::Page<const T> a() const { return page_of<const T>(call.a, number); }
  __device__ pagewise::Page<T> x() const { return page_of<T>(call.x, number); }
  __device__ Index x_cols() const { return call.goal == FusedSolve::Goal::solution ? call.columns : call.n; }

  template <class Crew>
  __device__ Factors factors(Crew crew) const {
    return findings.symptom == Symptom::none ? Factors::usable
                                             : pagewise::diagnose<T>(crew, a(), n(), findings.symptom);
  }
};

/// For a page whose factors are lost or not finite.
struct RedoDeterminant {
  template <class Crew, class T>
  __device__ static void run(Crew crew, const HardPage<T>& page) {
    const auto det =
        pagewise::all_finite(crew, page.a(), page.n(), page.n())
            ? pagewise::eliminate<T>(crew, page.a(), page.on_chip, page.n(), page.scratch).product_without(-1)
            : Scaled<T>::of(pagewise::nan_entry<T>());
    if (crew.rank() == 0) write_determinant(page.call, page.number, det);
  }
};

/// For a page that has no finite inverse, or that has a symptom.
struct RedoAdjugate {
  template <class Crew, class T>
  __device__ static void run(Crew crew, const HardPage<T>& page) {
    const int n = page.n();
    const Factors factors = page.factors(crew);
    if (factors == Factors::not_finite) return pagewise::fill_with_nan(crew, page.x(), n, n);
    if (factors == Factors::usable && page.findings.has_result) return;
    pagewise::adjugate_by_elimination<T>(crew, page.a(), page.on_chip, n, page.scratch, [&](Index i, Index j, T entry) {
      page.x()(i, j) = page.call.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
    });
  }
};

/// For a page that is not clearly ok, whose inverse is on the chip.
struct Settle {
  template <class Crew, class T>
  __device__ static void run(Crew crew, const HardPage<T>& page) {
    const FusedSolve& call = page.call;
    const Findings findings = page.factors(crew) == Factors::lost ? solve_again(crew, page) : page.findings;
    if (call.x.data == nullptr) return;
    const bool ok = findings.has_result &&
                    (findings.is_well_conditioned ||
                     pagewise::has_small_residual<T>(crew, page.a(), page.on_chip.read_only(), page.n(), page.scratch));
    if (crew.rank() == 0 && call.ok != nullptr) call.ok[page.number] = ok;
    if (ok) return;
    if (crew.rank() == 0 && call.alarm != nullptr) *call.alarm = call.stamp;
    pagewise::fill_with_nan(crew, page.x(), page.n(), page.x_cols());
  }

 private:
  /// Writes X and rcond anew.
  template <class Crew, class T>
  __device__ static Findings solve_again(Crew crew, const HardPage<T>& page) {
    const FusedSolve& call = page.call;
    const int n = page.n();
    const double x_norm = pagewise::solve_again<T>(crew, page.a(), page.on_chip, n, {call.b, call.x, call.columns},
                                                   page.number, page.scratch);
    const bool has_inverse = element::is_finite(x_norm);
    const double rcond = has_inverse ? 1 / (pagewise::one_norm(crew, page.a(), n) * x_norm) : 0;
    if (crew.rank() == 0 && call.rcond != nullptr) static_cast<Real<T>*>(call.rcond)[page.number] = rcond;
    if (call.x.data == nullptr || !has_inverse) return {};
    if (call.goal == FusedSolve::Goal::inverse) {
      pagewise::share_entries(crew, n, n, [&](Index i, Index j) { page.x()(i, j) = page.on_chip(i, j); });
      crew.sync();
    }
    return {.has_result = pagewise::all_finite(crew, page.x(), n, page.x_cols()),
            .is_well_conditioned = rcond > element::epsilon<Real<T>>};
  }
};

/// The mask has a bit for each lane.
template <class S, class Task>
__device__ __noinline__ void take_in_turn(const FusedSolve& call, unsigned hard, Findings findings) {
  const SharedPage<S> shared{static_cast<int>(call.n)};
  for (; hard != 0; hard &= hard - 1) {
    const int lane = __ffs(hard) - 1;
    const int group = lane / S::lanes;
    S::Crew::sync();
    Task::run(typename S::Crew(), HardPage<typename S::T>{call, S::first_page() + group, shared.of_group(group),
                                                          &shared.crew.scratch, from_lane(findings, lane)});
  }
}

/// Must come last in a kernel. With nothing to keep across the call, the usual path spills no registers for it.
template <class S, class Task>
__device__ void finish_hard_pages(const FusedSolve& call, bool is_hard, Findings findings = {}) {
  const unsigned hard = __ballot_sync(all_lanes, is_hard && threadIdx.x % S::lanes == 0);
  if (hard != 0) take_in_turn<S, Task>(call, hard, findings);
}

}  // namespace cayley::detail::cuda::small
