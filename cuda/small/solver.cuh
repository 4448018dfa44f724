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
};

/// One thread's view of its crew's work: `count_` pages from `first_` on. A group that has no page goes through the
/// same steps, and writes nothing.
template <class S>
class Solver {
  using T = typename S::T;
  using R = Real<T>;

 public:
  /// Loads the pages.
  __device__ Solver(const SolverJob& job, typename S::Shared& shared, Index first)
      : job_(job),
        call_(job.call),
        shared_{shared, S::is_exact ? S::size : static_cast<int>(job.call.n)},
        first_(first),
        count_(static_cast<int>(min(Index{S::pages}, job.call.pages - first))) {
    for_each_entry(job.a, StartCopy());
    finish_loading();
    S::Team::sync();
  }

  __device__ void determinant() const {
    GaussJordan<S, false, false>(shared_).run();
    const Scaled<T> det = pivot_product(shared_);
    const bool is_usable = element::is_finite(det.significand);
    if (reports() && is_usable) write_determinant(call_, page(), det);
    for_hard_pages(shared_, exists() && !is_usable, [&](auto crew, int group) {
      redo_determinant(crew, call_, first_ + group, shared_.of_group(group), shared_.crew.for_complete_pivoting);
    });
  }

  /// Or the adjugate, or only rcond.
  __device__ void inverse() const {
    const R a_norm = one_norm(shared_);
    GaussJordan<S, true, false> elimination(shared_);
    elimination.run();
    elimination.write_inverse();
    const R x_norm = one_norm(shared_);
    if (call_.goal == Goal::adjugate) return turn_into_adjugate(element::is_finite(x_norm));
    if (!judge(a_norm, x_norm, true)) fill_with_nan(shared_.of_group(shared_.group), shared_.n);
    if (call_.x.data != nullptr) store_pages();
  }

  __device__ void solution() const {
    // B is needed only after the elimination, which hides this wait.
    if (exists() && shared_.row(0) < shared_.n) prefetch(&page_of<const T>(call_.b, page())(shared_.row(0), 0));
    const R a_norm = one_norm(shared_);
    GaussJordan<S, true, true> elimination(shared_);
    elimination.run();
    const bool is_finite = pagewise::all_agree(shared_.team(), substitute(shared_, call_, page(), exists()));
    elimination.write_inverse();
    if (!judge(a_norm, one_norm(shared_), is_finite)) fill_with_nan(page_of<T>(call_.x, page()), call_.columns);
  }

 private:
  __device__ Index page() const { return first_ + shared_.group; }
  __device__ bool exists() const { return shared_.group < count_; }
  __device__ bool reports() const { return exists() && S::Team::rank() == 0; }

  /// Calls `move(global entry, shared entry)` for the entries of all the crew's pages.
  template <class Move>
  __device__ void for_each_entry(const Lines& lines, Move move) const {
    T* staged = shared_.crew.entries;
    if (S::is_exact && lines.is_packed && !lines.are_rows && count_ == S::pages) {
      constexpr int entries = S::size * S::size;
      T* global = static_cast<T*>(lines.data) + first_ * entries + threadIdx.x;
#pragma unroll
      for (int k = 0; k < entries; ++k) {
        const unsigned e = threadIdx.x + k * warp_size;
        move(global[k * warp_size], staged[e + e / entries * (S::page_stride - entries)]);
      }
    } else {
      for_each_staged(lines, first_, count_, staged, {1, S::col_stride, S::page_stride}, move);
    }
  }

  __device__ void store_pages() const {
    S::Team::sync();
    for_each_entry(job_.x, [](T& global, const T& staged) { global = staged; });
  }

  /// Shares out the entries of n×cols among the page's team: `body(i, j)`.
  template <class Body>
  __device__ void for_own_entries(int cols, Body body) const {
#pragma unroll 1
    for (int j = S::Team::rank(); j < cols; j += S::Team::size()) {
#pragma unroll 1
      for (int i = 0; i < shared_.n; ++i) body(i, j);
    }
  }

  __device__ void fill_with_nan(pagewise::Page<T> x, int cols) const {
    if (exists()) for_own_entries(cols, [&](int i, int j) { x(i, j) = pagewise::nan_entry<T>(); });
  }

  /// Whether A is finite, given its norm, which may have overflowed.
  __device__ bool a_is_finite(R norm) const {
    if (__all_sync(all_lanes, !exists() || element::is_finite(norm))) return true;
    const auto a = page_of<const T>(call_.a, page());
    bool finite = true;
    if (exists()) for_own_entries(shared_.n, [&](int i, int j) { finite &= element::is_finite(a(i, j)); });
    return pagewise::all_agree(shared_.team(), finite);
  }

  /// The test of backend/pagewise/judge.hpp, given X in the shared page. Reports and returns whether the page is ok.
  __device__ bool judge(R a_norm, R x_norm, bool result_is_finite) const {
    const double condition = static_cast<double>(a_norm) * x_norm;
    const bool has_inverse = element::is_finite(x_norm);
    if (call_.rcond != nullptr) {
      const double rcond = !a_is_finite(a_norm) ? element::not_a_number<double>() : has_inverse ? 1 / condition : 0;
      if (reports()) static_cast<R*>(call_.rcond)[page()] = static_cast<R>(rcond);
    }
    if (call_.x.data == nullptr) return true;

    bool ok = condition < 1 / double{element::epsilon<R>};
    for_hard_pages(shared_, exists() && has_inverse && !ok, [&](auto crew, int group) {
      const bool is_regular =
          has_small_residual(crew, call_, first_ + group, shared_.of_group(group), shared_.crew.for_power_steps);
      if (group == shared_.group) ok = is_regular;
    });
    ok &= result_is_finite;
    if (reports() && call_.ok != nullptr) call_.ok[page()] = ok;
    if (reports() && !ok && call_.alarm != nullptr) *call_.alarm = call_.stamp;
    return ok;
  }

  /// As pagewise::Adjugate does.
  __device__ void turn_into_adjugate(bool x_is_finite) const {
    const Scaled<T> det = normalized(pivot_product(shared_));
    const bool is_usable = shared_.n > 1 && x_is_finite && element::is_finite(det.significand) && !det.is_zero();
    for_own_entries(shared_.n, [&](int i, int j) {
      const auto product = element::convert<typename Scaled<T>::Significand>(shared_(i, j)) * det.significand;
      const T entry = value_of(Scaled<T>{product, det.exponent});
      shared_(i, j) = call_.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
    });
    store_pages();
    for_hard_pages(shared_, exists() && !is_usable, [&](auto crew, int group) {
      redo_adjugate(crew, call_, first_ + group, shared_.of_group(group), shared_.crew.for_complete_pivoting);
    });
  }

  const SolverJob& job_;
  const FusedSolve& call_;
  SharedPage<S> shared_;
  Index first_;
  int count_;
};

/// An adjugate takes the kernel of the inverse.
template <class S, Goal G>
__global__ void __maxnreg__(S::registers) solver(const __grid_constant__ SolverJob job) {
  const int crew = S::crews == 1 ? 0 : threadIdx.y;
  const Index first = (Index{blockIdx.x} * S::crews + crew) * S::pages;
  if (S::crews > 1 && first >= job.call.pages) return;
  const Solver<S> pages(job, dynamic_shared<typename S::Shared>()[crew], first);
  if constexpr (G == Goal::determinant) pages.determinant();
  if constexpr (G == Goal::inverse) pages.inverse();
  if constexpr (G == Goal::solution) pages.solution();
}

template <class T>
std::size_t solver_shared_bytes(Index n) {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  with_size_class<T>(n, [&]<class S> { bytes = S::shared_bytes(n); });
  return bytes;
}

template <class T>
void enqueue_solver(Lane& lane, const FusedSolve& call) {
  const SolverJob job{call, Lines(call.a, call.n, call.n), Lines(call.x, call.n, call.n)};
  with_size_class<T>(call.n, [&]<class S> {
    const auto kernel = call.goal == Goal::determinant ? solver<S, Goal::determinant>
                        : call.goal == Goal::solution  ? solver<S, Goal::solution>
                                                       : solver<S, Goal::inverse>;
    launch_with_shared(lane, kernel, narrow(divide_up(call.pages, S::pages * S::crews)),
                       dim3(S::warps_for(call.n) * warp_size, S::crews), S::shared_bytes(call.n), job);
  });
}

}  // namespace cayley::detail::cuda::small
