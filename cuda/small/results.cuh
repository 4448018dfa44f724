// What follows from an eliminated page: its determinant, its norm and solutions.
#pragma once

#include "backend/fused_solve.hpp"
#include "small/layout.cuh"

namespace cayley::detail::cuda::small {

using element::Scaled;
using pagewise::Factors, pagewise::page_of, pagewise::Pivots, pagewise::Symptom;

template <class T>
__device__ __noinline__ Scaled<T> normalized(Scaled<T> x) {
  return Scaled<T>::of(x.significand, x.exponent);
}

/// For an exponent of a normal double.
__device__ inline double power_of_two(int exponent) { return __hiloint2double((exponent + 1023) << 20, 0); }

template <class T>
__device__ __noinline__ T slow_value(Scaled<T> x) {
  return x.value();
}

template <class T>
__device__ T value_of(Scaled<T> x) {
  return x.exponent > -1023 && x.exponent < 1024 ? element::convert<T>(x.significand * power_of_two(x.exponent))
                                                 : slow_value(x);
}

/// The signed product of the pivots, not normalized.
template <class S>
__device__ Scaled<typename S::T> pivot_product(const SharedPage<S>& page) {
  using Significand = typename Scaled<typename S::T>::Significand;
  struct Product {
    Significand significand;
    int exponent;
  };
  // Each factor is brought near 1, so that a page's worth of them stays in range.
  const auto times = [](Product a, Product b) {
    return Product{a.significand * b.significand, a.exponent + b.exponent};
  };
  Product product{Significand(1), 0};
#pragma unroll(S::is_exact ? S::size : 1)
  for (int step = S::Team::rank(); step < page.n; step += S::Team::size()) {
    const int row = page.pivot_row(step);
    int inversions = 0;
#pragma unroll(S::size > 8 || S::is_exact ? 4 : 1)
    for (int earlier = 0; earlier < step; ++earlier) inversions += page.pivot_row(earlier) > row;
    const auto pivot = element::convert<Significand>(page.pivot(step));
    const int exponent = min((short_key(pivot) >> 20) - 1023, 1022);
    product = times(product, {(inversions % 2 == 0 ? pivot : -pivot) * power_of_two(-exponent), exponent});
  }
  product = S::Team::reduce(product, times);
  return {product.significand, product.exponent};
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

/// The 1-norms of the shared page's columns, as it is when they are made. Each member of its team has its own.
template <class S>
class ColumnNorms {
  using T = typename S::T;
  using R = Real<T>;
  static constexpr int count = S::many_warps ? 1 : S::rows;

 public:
  __device__ explicit ColumnNorms(const SharedPage<S>& page)
      : ColumnNorms(page, [](T x) { return element::magnitude(x); }) {}

  template <class Measure>
  __device__ ColumnNorms(const SharedPage<S>& page, Measure measure) {
    const int rows = S::many_warps && page.warp * warp_size >= page.n ? 0 : page.n;
#pragma unroll(element::is_complex<T> ? 1 : 4)
    for (int i = 0; i < rows; ++i) {
#pragma unroll
      for (int c = 0; c < count; ++c) sums_[c] += measure(page(i, min(column(c), page.n - 1)));
    }
    // Where nothing can grow the largest serves for all, and takes fewer registers.
    if constexpr (!S::can_grow) {
      const R largest = own_largest();
#pragma unroll
      for (R& sum : sums_) sum = largest;
    }
  }

  /// The page's 1-norm, or NaN.
  __device__ R largest() const {
    return S::Team::reduce(own_largest(), [](R a, R b) { return larger(a, b); });
  }

  /// After the page's elimination.
  __device__ Pivots<R> with_pivots(const SharedPage<S>& page) const {
    Pivots<R> pivots;
#pragma unroll
    for (int c = 0; c < count; ++c) {
      if (column(c) < page.n) pivots = Pivots<R>::merge(pivots, Pivots<R>::of(page.pivot(column(c)), sums_[c]));
    }
    return S::Team::reduce(pivots, [](Pivots<R> p, Pivots<R> q) { return Pivots<R>::merge(p, q); });
  }

 private:
  __device__ static int column(int c) { return S::Team::rank() + c * S::lanes; }

  /// The keys put NaN above infinity.
  __device__ static R larger(R a, R b) { return pivot_key(a) > pivot_key(b) ? a : b; }

  __device__ R own_largest() const {
    R largest = sums_[0];
#pragma unroll
    for (int c = 1; c < count; ++c) largest = larger(largest, sums_[c]);
    return largest;
  }

  R sums_[count] = {};
};

/// Random right-hand sides, whose solutions bound ‖A⁻¹‖₁. Some sum of the rows of A⁻¹, with signs, has an entry of that
/// size, so a solution is shorter than δ times it with a probability of at most √2·δ (K. Ball, "Cube slicing in Rⁿ",
/// 1986). All of them are with a probability below 10⁻¹².
template <class T>
struct Probes {
  static constexpr bool is_single = element::is_same<Real<T>, float>;
  static constexpr int count = is_single ? 8 : 2;
  static constexpr Real<T> inverse_delta = is_single ? 0x1p6 : 0x1p21;

  __device__ static T entry(int row, int probe) {
    return T(2 * element::unit_interval<float>(element::philox(0, probe, row).first) - 1);
  }
};

template <class T>
struct Solved {
  bool is_finite;         ///< Of this thread's entries of X.
  Real<T> longest_probe;  ///< In the 1-norm, of its warp's.
};

/// Solves with the kept factors, each warp its own columns: the product of the inverse and B would leave a large
/// residual.
template <class S, int ProbeCount = 0>
__device__ Solved<typename S::T> substitute(const SharedPage<S>& lu, const FusedSolve& call, Index page, bool exists) {
  using T = typename S::T;
  Solved<T> solved{true, 0};
  if (lu.warp >= call.columns + ProbeCount) return solved;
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

#pragma unroll 1
  for (int col = lu.warp; col < call.columns + ProbeCount; col += blockDim.x / warp_size) {
    const bool is_probe = ProbeCount > 0 && col >= call.columns;
    T y[S::rows];
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      y[r] = is_probe ? Probes<T>::entry(lu.row(r), col - static_cast<int>(call.columns))
             : exists ? b(source[r], col)
                      : T(0);
    }
#pragma unroll
    for (int q = 0; q < S::rows; ++q) {
#pragma unroll 4
      for (int j = q * S::lanes; j < min(n, (q + 1) * S::lanes); ++j) {
        const T known = from_lane<S::lanes>(y[q], j);
#pragma unroll
        for (int r = q; r < S::rows; ++r) {
          const T next = multiply_add(lu(source[r], j), known, y[r]);
          if (r > q || lu.row(r) > j) y[r] = next;
        }
      }
    }
#pragma unroll
    for (int q = S::rows - 1; q >= 0; --q) {
#pragma unroll 4
      for (int j = min(n, (q + 1) * S::lanes) - 1; j >= q * S::lanes; --j) {
        const T known = from_lane<S::lanes>(y[q] * inverse_pivot[q], j);
#pragma unroll
        for (int r = 0; r <= q; ++r) {
          const T next = multiply_add(-lu(source[r], j), known, y[r]);
          if (r < q || lu.row(r) < j) y[r] = next;
        }
      }
    }
    Real<T> length = 0;
#pragma unroll
    for (int r = 0; r < S::rows; ++r) {
      if (!exists || lu.row(r) >= n) continue;
      const T entry = y[r] * inverse_pivot[r];
      if (is_probe) {
        length += element::magnitude(entry);
      } else {
        x(lu.row(r), col) = entry;
        solved.is_finite &= element::is_finite(entry);
      }
    }
    if (is_probe) {
      length = merge_neighbours(length, S::lanes, Plus());
      solved.longest_probe = element::larger(solved.longest_probe, length);
    }
  }
  return solved;
}

}  // namespace cayley::detail::cuda::small
