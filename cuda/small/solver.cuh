// The fused solver: it reads a page once, eliminates it on the chip, checks it, and writes its result once.
#pragma once

#include "backend/types.hpp"
#include "small/gauss_jordan.cuh"
#include "small/results.cuh"
#include "small/size_classes.cuh"
#include "small/small.hpp"

#include <limits>

namespace cayley::detail::cuda::small {

using Goal = FusedSolve::Goal;

struct SolverJob {
  FusedSolve call;
  Lines a, x;
  unsigned* needs_repair;
};

/// `for_each_staged` for a crew's pages.
template <class S, class Move>
__device__ void for_each_entry(const SharedPage<S>& shared, const Lines& lines, Index first, int count, Move move) {
  if (S::is_exact && lines.is_packed && !lines.are_rows && count == S::pages) {
    constexpr int entries = S::size * S::size;
    auto* global = static_cast<typename S::T*>(lines.data) + first * entries + threadIdx.x;
#pragma unroll
    for (int k = 0; k < entries; ++k) {
      const unsigned e = threadIdx.x + k * warp_size;
      move(global[k * warp_size], shared.crew.entries[e + e / entries * (S::page_stride - entries)]);
    }
  } else {
    for_each_staged(lines, first, count, shared.crew.entries, {1, S::col_stride, S::page_stride}, move);
  }
}

/// Calls `body(i, j)` for the entries of this thread's columns.
template <class S, class Body>
__device__ void for_own_entries(int rows, int cols, Body body) {
#pragma unroll 1
  for (int j = S::Team::rank(); j < cols; j += S::Team::size()) {
#pragma unroll 1
    for (int i = 0; i < rows; ++i) body(i, j);
  }
}

/// Turns the shared inverse into the adjugate where pagewise::Adjugate would, and otherwise marks it for repair.
template <class S, class T = typename S::T>
__device__ void scale_to_adjugate(const SharedPage<S>& x, const SolverJob& job, Scaled<T> det, bool x_is_finite) {
  if (x.n > 1 && x_is_finite && element::is_finite(det.significand) && !det.is_zero()) {
    if (det.exponent != 0) det = normalized(det);
    for_own_entries<S>(x.n, x.n, [&](int i, int j) {
      const auto product = element::convert<typename Scaled<T>::Significand>(x(i, j)) * det.significand;
      const T entry = value_of(Scaled<T>{product, det.exponent});
      x(i, j) = job.call.checkerboard && (i + j) % 2 != 0 ? -entry : entry;
    });
  } else if (S::Team::rank() == 0) {
    x(0, 0) = pagewise::nan_entry<T>();
    *job.needs_repair = 1;
  }
}

/// Whether A is finite, given its norm, which may have overflowed.
template <class S, class T = typename S::T>
__device__ bool is_finite_page(const SharedPage<S>& a, Real<T> norm) {
  if (__all_sync(all_lanes, element::is_finite(norm))) return true;
  bool finite = true;
  for_own_entries<S>(a.n, a.n, [&](int i, int j) { finite &= element::is_finite(a(i, j)); });
  return pagewise::all_agree(a.team(), finite);
}

/// Solves the crew's pages, `count` of them from `first` on. Groups without a page go through the same steps.
template <class S, Goal G>
__device__ void solve_pages(const SharedPage<S>& shared, const SolverJob& job, Index first, int count) {
  using T = typename S::T;
  using R = Real<T>;
  const FusedSolve& call = job.call;
  const Goal goal = G == Goal::inverse && call.goal == Goal::adjugate ? Goal::adjugate : G;
  const Index page = first + shared.group;
  const bool exists = shared.group < count;
  const bool reports = exists && S::Team::rank() == 0;
  const bool is_judged = goal == Goal::inverse || goal == Goal::solution;

  for_each_entry(shared, job.a, first, count, StartCopy());
  finish_loading();
  S::Team::sync();
  const R a_norm = is_judged ? one_norm(shared) : 0;
  const bool a_is_finite = !is_judged || is_finite_page(shared, a_norm);

  GaussJordan<S, G != Goal::determinant, G == Goal::solution> elimination(shared);
  elimination.run();
  bool ok = true;
  if (goal == Goal::solution) ok = pagewise::all_agree(shared.team(), substitute(shared, call, page, exists));
  R x_norm = 0;
  if (goal != Goal::determinant) {
    elimination.write_inverse();
    x_norm = one_norm(shared);
  }

  if (is_judged) {
    const bool has_inverse = a_is_finite && element::is_finite(x_norm);
    const double rcond = has_inverse   ? reciprocal(static_cast<double>(a_norm) * x_norm)
                         : a_is_finite ? 0
                                       : element::not_a_number<double>();
    if (reports && call.rcond != nullptr) static_cast<R*>(call.rcond)[page] = static_cast<R>(rcond);
    if (call.x.data == nullptr) return;

    const bool is_clear = rcond > element::epsilon<R>;
    ok &= is_regular(shared, call, first, is_clear, exists && has_inverse && !is_clear);
    if (reports && call.ok != nullptr) call.ok[page] = ok;
    if (exists && !ok) {
      if (reports && call.alarm != nullptr) *call.alarm = call.stamp;
      const auto x = goal == Goal::solution ? page_of<T>(call.x, page) : pagewise::Page<T>{&shared(0, 0), 1, S::col_stride};
      for_own_entries<S>(shared.n, goal == Goal::solution ? call.columns : shared.n,
                         [&](int i, int j) { x(i, j) = pagewise::nan_entry<T>(); });
    }
    if (goal == Goal::solution) return;
  } else {
    const Scaled<T> det = determinant(shared);
    if (goal == Goal::determinant) {
      const bool is_usable = element::is_finite(det.significand);
      if (reports) write_determinant(call, page, is_usable ? det : Scaled<T>{element::not_a_number<double>(), 0});
      if (reports && !is_usable) *job.needs_repair = 1;
      return;
    }
    if (exists) scale_to_adjugate(shared, job, det, element::is_finite(x_norm));
  }
  S::Team::sync();
  for_each_entry(shared, job.x, first, count, [](T& global, const T& staged) { global = staged; });
}

/// An adjugate takes the kernel of the inverse.
template <class S, Goal G>
__global__ void __maxnreg__(S::registers) solver(const __grid_constant__ SolverJob job) {
  const int crew = S::crews == 1 ? 0 : threadIdx.y;
  const Index first = (Index{blockIdx.x} * S::crews + crew) * S::pages;
  if (first >= job.call.pages) return;
  const SharedPage<S> shared{dynamic_shared<typename S::Shared>()[crew], S::is_exact ? S::size : static_cast<int>(job.call.n)};
  solve_pages<S, G>(shared, job, first, static_cast<int>(min(Index{S::pages}, job.call.pages - first)));
}

template <class T>
std::size_t solver_shared_bytes(Index n) {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  with_size_class<T>(n, [&]<class S> { bytes = S::shared_bytes(n); });
  return bytes;
}

template <class T>
void enqueue_solver(Lane& lane, const FusedSolve& call) {
  const SolverJob job{call, Lines(call.a, call.n, call.n), Lines(call.x, call.n, call.n), lane.tickets()};
  with_size_class<T>(call.n, [&]<class S> {
    const auto kernel = call.goal == Goal::determinant ? solver<S, Goal::determinant> : call.goal == Goal::solution ? solver<S, Goal::solution> : solver<S, Goal::inverse>;
    launch_with_shared(lane, kernel, narrow(divide_up(call.pages, S::pages * S::crews)),
                       dim3(S::warps_for(call.n) * warp_size, S::crews), S::shared_bytes(call.n), job);
  });
}

}  // namespace cayley::detail::cuda::small
