// A product whose warps read their tiles straight from memory.
#pragma once

#include "backend/calls.hpp"
#include "kernels/warp_tile.cuh"

namespace cayley::detail::cuda {

template <class T>
struct Strided {
  T* data;
  Steps steps;
  Index page_stride;
  bool is_conjugate;

  explicit Strided(const BlasMatrix& matrix)
      : data(static_cast<T*>(matrix.data)),
        steps(steps_of(matrix)),
        page_stride(matrix.page_stride),
        is_conjugate(matrix.op == Op::adjoint) {}

  [[nodiscard]] Strided transposed() const {
    Strided result = *this;
    result.steps = {steps.col, steps.row};
    return result;
  }

  __device__ __forceinline__ T& at(Index row, Index col) const { return data[row * steps.row + col * steps.col]; }
  __device__ __forceinline__ T read(Index row, Index col, bool exists) const {
    const T value = exists ? at(row, col) : T(0);
    return is_conjugate ? element::conjugate(value) : value;
  }
};

template <class T>
struct Product {
  Strided<T> a, b, c;
  Index m, n, k;
  T alpha, beta;

  explicit Product(const Gemm& call)
      : a(call.a),
        b(call.b),
        c(call.c),
        m(call.m),
        n(call.n),
        k(call.k),
        alpha(call.alpha.as<T>()),
        beta(call.beta.as<T>()) {}

  [[nodiscard]] Product transposed() const {
    Product result = *this;
    result.a = b.transposed();
    result.b = a.transposed();
    result.c = c.transposed();
    std::swap(result.m, result.n);
    return result;
  }

  /// Adds `Depth` terms, from `first` on, to the square tile of C with that corner.
  template <int Depth>
  __device__ __forceinline__ void add_terms(Tile<T, tile_rows>& sums, int first_row, int first_col, Index first) const {
    const int rows = static_cast<int>(m) - first_row;
    const int cols = static_cast<int>(n) - first_col;
    const int terms = static_cast<int>(min(k - first, Index{Depth}));
    LeftTile<T, Depth> left;
    LeftTile<T, Depth> right_transposed;
    left.load([&](int i, int l) { return a.read(first_row + i, first + l, i < rows && l < terms); });
    right_transposed.load([&](int j, int l) { return b.read(first + l, first_col + j, j < cols && l < terms); });
    sums.add_product(left, right_transposed);
  }

  __device__ __forceinline__ void finish(Index row, Index col, Wide<T> sum) const {
    Wide<T> result = widen(alpha) * sum;
    if (!(beta == T(0))) result = result + widen(beta) * widen(c.at(row, col));
    c.at(row, col) = element::convert<T>(result);
  }
};

}  // namespace cayley::detail::cuda
