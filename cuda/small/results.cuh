// What follows from an eliminated page: its determinant, solutions and verdict.
#pragma once

#include "backend/pagewise/determinant.hpp"
#include "small/layout.cuh"

namespace cayley::detail::cuda::small {

using element::Scaled;

template <class T>
__device__ pagewise::Page<T> page_of(const StridedPages& pages, Index page) {
  return {static_cast<T*>(pages.data) + page * pages.page, pages.row, pages.col};
}

template <class T>
__device__ __noinline__ Scaled<T> normalized(Scaled<T> x) {
  return Scaled<T>::of(x.significand, x.exponent);
}

/// Normalizing is slow, so it is left until a product of two could leave the range.
template <class T>
__device__ Scaled<T> kept_in_range(Scaled<T> x) {
  const double size = element::largest_part(x.significand);
  return size > 0x1p-500 && size < 0x1p500 ? x : normalized(x);
}

template <class T>
__device__ __noinline__ T slow_value(Scaled<T> x) {
  return x.value();
}

template <class T>
__device__ T value_of(Scaled<T> x) {
  return x.exponent == 0 ? element::convert<T>(x.significand) : slow_value(x);
}

/// The signed product of the pivots, not normalized. It is not finite if an entry of A is not: the elimination
/// spreads that down its column, and the search prefers it.
template <class S>
__device__ Scaled<typename S::T> determinant(const SharedPage<S>& page) {
  using Product = Scaled<typename S::T>;
  using Significand = typename Product::Significand;
  const auto times = [](Product a, Product b) {
    return kept_in_range(Product{a.significand * b.significand, a.exponent + b.exponent});
  };
  Product product{Significand(1), 0};
#pragma unroll(S::is_exact ? S::size : 1)
  for (int step = S::Team::rank(); step < page.n; step += S::Team::size()) {
    const int row = page.pivot_row(step);
    int inversions = 0;
#pragma unroll(S::size > 8 || S::is_exact ? 4 : 1)
    for (int earlier = 0; earlier < step; ++earlier) inversions += page.pivot_row(earlier) > row;
    const auto pivot = element::convert<Significand>(page.pivot(step));
    product = times(product, kept_in_range(Product{inversions % 2 == 0 ? pivot : -pivot, 0}));
  }
  return page.team().reduce(product, times);
}

template <class T>
__device__ __noinline__ void write_logarithm(Scaled<T> det, T* sign, Real<T>* log_abs) {
  pagewise::write_logarithm(normalized(det), *sign, *log_abs);
}

template <class T>
__device__ void write_determinant(const FusedSolve& call, Index page, Scaled<T> det) {
  if (call.value != nullptr) {
    static_cast<T*>(call.value)[page] = det.is_zero() ? T(0) : value_of(det);
  } else {
    write_logarithm(det, static_cast<T*>(call.sign) + page, static_cast<Real<T>*>(call.log_abs) + page);
  }
}

/// The 1-norm of the shared page, or NaN.
template <class S>
__device__ Real<typename S::T> one_norm(const SharedPage<S>& page) {
  using R = Real<typename S::T>;
  R norm = 0;
#pragma unroll(S::is_exact && !element::is_complex<typename S::T> ? S::size : 1)
  for (int j = S::Team::rank(); j < page.n; j += S::Team::size()) {
    R sum = 0;
#pragma unroll(element::is_complex<typename S::T> ? 1 : S::size > 16 ? 8 : S::size)
    for (int i = 0; i < S::size; ++i) {
      if (i < page.n) sum += element::magnitude(page(i, j));
    }
    norm = element::larger(norm, sum);
  }
  return page.team().reduce(norm, [](R a, R b) { return element::larger(a, b); });
}

/// Solves with the kept factors, each warp its own columns: the product of the inverse and B would leave a large
/// residual. Returns whether this thread's entries of X are finite.
template <class S>
__device__ bool substitute(const SharedPage<S>& lu, const FusedSolve& call, Index page, bool exists) {
  using T = typename S::T;
  const int n = lu.n;
  const auto b = page_of<const T>(call.b, page);
  const auto x = page_of<T>(call.x, page);
  // Here `lu.row(r)` is a position in the order of the pivots.
  int source[S::rows];
  T inverse_pivot[S::rows];
#pragma unroll
  for (int r = 0; r < S::rows; ++r) {
    source[r] = lu.row(r) < n ? lu.pivot_row(lu.row(r)) : 0;
    inverse_pivot[r] = reciprocal(lu.row(r) < n ? lu.pivot(lu.row(r)) : T(1));
  }

  bool finite = true;
#pragma unroll 1
  for (int col = lu.warp; col < call.columns; col += blockDim.x / warp_size) {
    T y[S::rows];
#pragma unroll
    for (int r = 0; r < S::rows; ++r) y[r] = exists ? b(source[r], col) : T(0);
#pragma unroll
    for (int q = 0; q < S::rows; ++q) {
#pragma unroll 2
      for (int j = q * S::lanes; j < min(n, (q + 1) * S::lanes); ++j) {
        const T known = from_lane<S::lanes>(y[q], j);
#pragma unroll
        for (int r = q; r < S::rows; ++r) {
          if (lu.row(r) > j) y[r] = multiply_add(lu(source[r], j), known, y[r]);
        }
      }
    }
#pragma unroll
    for (int q = S::rows - 1; q >= 0; --q) {
#pragma unroll 2
      for (int j = min(n, (q + 1) * S::lanes) - 1; j >= q * S::lanes; --j) {
        const T known = from_lane<S::lanes>(y[q] * inverse_pivot[q], j);
#pragma unroll
        for (int r = 0; r <= q; ++r) {
          if (lu.row(r) < j) y[r] = multiply_add(-lu(source[r], j), known, y[r]);
        }
      }
    }
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      if (!exists || lu.row(r) >= n) continue;
      const T entry = y[r] * inverse_pivot[r];
      x(lu.row(r), col) = entry;
      finite &= element::is_finite(entry);
    }
  }
  return finite;
}

/// The slow part of the test in backend/pagewise/judge.hpp. It is one function, whatever the size class.
template <class T, class Team>
__device__ __noinline__ bool has_small_residual(Team team, pagewise::Page<const T> a, pagewise::Page<const T> x, int n,
                                                void* scratch) {
  return pagewise::has_small_residual<T>(team, a, x, n, scratch);
}

/// The singularity test, given X in the shared page. The whole crew takes its doubtful pages in turn.
template <class S>
__device__ bool is_regular(const SharedPage<S>& x, const FusedSolve& call, Index first_page, bool is_clear,
                           bool is_doubtful) {
  using T = typename S::T;
  bool regular = is_clear;
  for (unsigned left = __ballot_sync(all_lanes, is_doubtful && x.lane == 0); left != 0; left &= left - 1) {
    const int group = (__ffs(left) - 1) / S::lanes;
    const bool verdict = has_small_residual<T>(
        typename S::Crew{x.crew.team_values}, page_of<const T>(call.a, first_page + group),
        {x.crew.entries + group * S::page_stride, 1, S::col_stride}, x.n, x.crew.power_steps);
    if (group == x.group) regular = verdict;
  }
  return regular;
}

}  // namespace cayley::detail::cuda::small
