// The fused solver: it reads a page once, eliminates it on the chip, checks it, and writes its result once.
#pragma once

#include "backend/types.hpp"
#include "small/gauss_jordan.cuh"
#include "small/hard_pages.cuh"
#include "small/size_classes.cuh"
#include "small/small.hpp"
#include "small/staging.cuh"

#include <limits>

namespace cayley::detail::cuda::small {

using Goal = FusedSolve::Goal;

struct SolverJob {
  FusedSolve call;
  Lines a, x;
  bool* is_settled = nullptr;  ///< For each page, whether the probed solver has done it.
};

/// One thread's view of its crew's work. A group that has no page goes through the same steps, and writes nothing.
template <class S>
class Solver {
  using T = typename S::T;
  using R = Real<T>;

 public:
  /// Loads the pages.
  __device__ explicit Solver(const SolverJob& job)
      : job_(job),
        call_(job.call),
        shared_{S::is_exact ? S::size : static_cast<int>(job.call.n)},
        count_(static_cast<int>(min(Index{S::pages}, job.call.pages - S::first_page()))) {
    for_each_entry(job.a, StartCopy());
    finish_loading();
    S::Team::sync();
  }

  __device__ void determinant() const {
    GaussJordan<S, false, false> elimination(shared_);
    elimination.run();
    // A is still in the shared page. Magnitudes of complex entries would cost more than this test needs.
    const ColumnNorms<S> a_norms(shared_, [](T x) { return element::largest_part(x); });
    const Symptom symptom = a_norms.with_pivots(shared_).symptom(elimination.peak());
    const Scaled<T> det = pivot_product(shared_);
    if (reports()) write_determinant(call_, page(), det);
    if (!__any_sync(all_lanes, exists() && symptom != Symptom::none)) return;
    // Singular pages are common, so each team rules out its own before the crew takes any in turn.
    const auto a = shared_.of_group(shared_.group).read_only();
    const Factors factors = pagewise::diagnose<T>(typename S::Team(), a, shared_.n, symptom);
    finish_hard_pages<S, RedoDeterminant>(call_, exists() && factors != Factors::usable);
  }

  /// Or the adjugate, or only rcond.
  __device__ void inverse() const {
    const ColumnNorms<S> a_norms(shared_);
    GaussJordan<S, true, false> elimination(shared_);
    elimination.run();
    elimination.write_inverse();
    const R x_norm = ColumnNorms<S>(shared_).largest();
    const Pivots<R> pivots = a_norms.with_pivots(shared_);
    const Symptom symptom = pivots.symptom(elimination.peak());
    if (call_.goal == Goal::adjugate) return turn_into_adjugate(symptom, element::is_finite(x_norm));
    if (call_.x.data != nullptr) store_pages();
    judge(symptom, pivots.norm, x_norm, true);
  }

  __device__ void solution() const {
    const ColumnNorms<S> a_norms = start_solution();
    GaussJordan<S, true, true> elimination(shared_);
    elimination.run();
    const Pivots<R> pivots = a_norms.with_pivots(shared_);
    const Symptom symptom = pivots.symptom(elimination.peak());
    const bool is_finite =
        pagewise::all_agree(typename S::Team(), substitute(shared_, call_, page(), exists()).is_finite);
    elimination.write_inverse();
    judge(symptom, pivots.norm, ColumnNorms<S>(shared_).largest(), is_finite);
  }

  /// The same without the inverse, for pages whose rcond is clearly above ε. Warps that have no column of B take the
  /// probes.
  __device__ void probed_solution() const {
    const ColumnNorms<S> a_norms = start_solution();
    GaussJordan<S, false, true> elimination(shared_);
    elimination.run();
    const Pivots<R> pivots = a_norms.with_pivots(shared_);
    const bool is_sound = pivots.symptom(elimination.peak()) == Symptom::none;
    const double a_norm = pivots.norm;
    const Solved<T> solved = substitute<S, Probes<T>::count>(shared_, call_, page(), true);
    const R bound = solved.longest_probe * Probes<T>::inverse_delta;
    const bool is_clear = is_sound && solved.is_finite && a_norm * bound < 1 / double{element::epsilon<R>};
    const bool is_settled = __syncthreads_and(is_clear);
    if (reports()) job_.is_settled[page()] = is_settled;
  }

 private:
  __device__ Index page() const { return S::first_page() + shared_.group; }
  __device__ bool exists() const { return shared_.group < count_; }
  __device__ bool reports() const { return exists() && S::Team::rank() == 0; }

  /// Returns the norms of A.
  __device__ ColumnNorms<S> start_solution() const {
    // B is needed only after the elimination, which hides this wait.
    if (exists() && shared_.row(0) < shared_.n) prefetch(&page_of<const T>(call_.b, page())(shared_.row(0), 0));
    return ColumnNorms<S>(shared_);
  }

  /// Calls `move(global entry, shared entry)` for the entries of all the crew's pages.
  template <class Move>
  __device__ void for_each_entry(const Lines& lines, Move move) const {
    T* staged = shared_.crew.entries;
    if (S::is_exact && lines.is_packed && !lines.are_rows && count_ == S::pages) {
      constexpr int entries = S::size * S::size;
      T* global = static_cast<T*>(lines.data) + S::first_page() * entries + threadIdx.x;
#pragma unroll
      for (int k = 0; k < entries; ++k) {
        const unsigned e = threadIdx.x + k * warp_size;
        move(global[k * warp_size], staged[e + e / entries * (S::page_stride - entries)]);
      }
    } else {
      for_each_staged(lines, S::first_page(), count_, staged, {1, S::col_stride, S::page_stride}, move);
    }
  }

  __device__ void store_pages() const {
    S::Team::sync();
    for_each_entry(job_.x, [](T& global, const T& staged) { global = staged; });
  }

  /// Shares out the page's entries among its team: `body(i, j)`.
  template <class Body>
  __device__ void for_own_entries(Body body) const {
#pragma unroll 1
    for (int j = S::Team::rank(); j < shared_.n; j += S::Team::size()) {
#pragma unroll 1
      for (int i = 0; i < shared_.n; ++i) body(i, j);
    }
  }

  /// Whether A is finite, given its norm, which may have overflowed.
  __device__ bool a_is_finite(R norm) const {
    if (__all_sync(all_lanes, !exists() || element::is_finite(norm))) return true;
    const auto a = page_of<const T>(call_.a, page());
    bool finite = true;
    if (exists()) for_own_entries([&](int i, int j) { finite &= element::is_finite(a(i, j)); });
    return pagewise::all_agree(typename S::Team(), finite);
  }

  /// The test of backend/pagewise/judge.hpp, given X in the shared page.
  __device__ void judge(Symptom symptom, R a_norm, R x_norm, bool result_is_finite) const {
    const double condition = static_cast<double>(a_norm) * x_norm;
    const bool has_inverse = element::is_finite(x_norm);
    if (call_.rcond != nullptr) {
      const double rcond = !a_is_finite(a_norm) ? element::not_a_number<double>() : has_inverse ? 1 / condition : 0;
      if (reports()) static_cast<R*>(call_.rcond)[page()] = static_cast<R>(rcond);
    }

    const Findings findings{symptom, has_inverse && result_is_finite, condition < 1 / double{element::epsilon<R>}};
    const bool is_clear =
        symptom == Symptom::none && (call_.x.data == nullptr || (findings.has_result && findings.is_well_conditioned));
    if (reports() && is_clear && call_.ok != nullptr) call_.ok[page()] = true;
    finish_hard_pages<S, Settle>(call_, exists() && !is_clear, findings);
  }

  /// As pagewise::Adjugate does.
  __device__ void turn_into_adjugate(Symptom symptom, bool x_is_finite) const {
    const Scaled<T> det = normalized(pivot_product(shared_));
    const bool has_result = shared_.n > 1 && x_is_finite && !det.is_zero();
    for_own_entries([&](int i, int j) {
      const auto product = element::convert<typename Scaled<T>::Significand>(shared_(i, j)) * det.significand;
      const T entry = value_of(Scaled<T>{product, det.exponent});
      shared_(i, j) = call_.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
    });
    store_pages();
    finish_hard_pages<S, RedoAdjugate>(call_, exists() && !(has_result && symptom == Symptom::none),
                                       {symptom, has_result});
  }

  const SolverJob& job_;
  const FusedSolve& call_;
  SharedPage<S> shared_;
  int count_;
};

/// An adjugate takes the kernel of the inverse.
template <class S, Goal G>
__global__ void __maxnreg__(S::registers) solver(const __grid_constant__ SolverJob job) {
  if (S::crews > 1 && S::first_page() >= job.call.pages) return;
  if (S::size > 64 && G == Goal::solution && job.is_settled != nullptr && job.is_settled[S::first_page()]) return;
  const Solver<S> pages(job);
  if constexpr (G == Goal::determinant) pages.determinant();
  if constexpr (G == Goal::inverse) pages.inverse();
  if constexpr (G == Goal::solution) pages.solution();
}

template <class S>
__global__ void __maxnreg__(S::registers) probed_solver(const __grid_constant__ SolverJob job) {
  Solver<S>(job).probed_solution();
}

template <class T>
std::size_t solver_shared_bytes(Index n) {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  with_size_class<T>(n, [&]<class S> { bytes = S::shared_bytes(S::size) + team_shared_bytes; });
  return bytes;
}

template <class T>
void enqueue_solver(Lane& lane, const FusedSolve& call) {
  SolverJob job{call, Lines(call.a, call.n, call.n), Lines(call.x, call.n, call.n)};
  with_size_class<T>(call.n, [&]<class S> {
    const auto start = [&](void (*kernel)(SolverJob)) {
      // The limit is the same for every n, because other threads launch this kernel too.
      if constexpr (constexpr int limit = S::shared_bytes(S::size); limit + team_shared_bytes > 48 << 10) {
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit), "cudaFuncSetAttribute");
      }
      launch_with_shared(lane, kernel, narrow(divide_up(call.pages, S::pages * S::crews)),
                         dim3(S::warps_for(narrow(call.n)) * warp_size, S::crews), S::shared_bytes(call.n), job);
    };
    if constexpr (S::size > 64) {
      if (call.goal == Goal::solution && call.rcond == nullptr) {
        job.is_settled = static_cast<bool*>(lane.scratch(call.pages));
        start(probed_solver<S>);
      }
    }
    start(call.goal == Goal::determinant ? solver<S, Goal::determinant>
          : call.goal == Goal::solution  ? solver<S, Goal::solution>
                                         : solver<S, Goal::inverse>);
  });
}

}  // namespace cayley::detail::cuda::small
