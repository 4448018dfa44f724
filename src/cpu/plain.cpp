// Products and substitution in plain loops, for where BLAS takes longer to pack its operands than to compute.
#include "cpu/calls.hpp"
#include "cpu/team.hpp"

#include <array>
#include <utility>

namespace cayley::detail::cpu {
namespace {

using pagewise::Page;

/// An entry as the matrix's flag has it.
template <class T>
T read(const BlasMatrix& matrix, T x) {
  return matrix.op == Op::adjoint ? element::conjugate(x) : x;
}

/// `Rows` entries of column j of C, from row i on.
template <Index Rows, class T>
void multiply_rows(const Gemm& call, Page<const T> a, Page<const T> b, Page<T> c, Index i, Index j, T alpha, T beta) {
  std::array<T, Rows> sums{};
  for (Index k = 0; k < call.k; ++k) {
    const T factor = read(call.b, b(k, j));
    for (Index r = 0; r < Rows; ++r) sums[r] = sums[r] + read(call.a, a(i + r, k)) * factor;
  }
  for (Index r = 0; r < Rows; ++r) {
    const T product = alpha == T(1) ? sums[r] : alpha * sums[r];
    c(i + r, j) = beta == T(0) ? product : product + (beta == T(1) ? c(i + r, j) : beta * c(i + r, j));
  }
}

template <class T>
Page<T> page_of(const BlasMatrix& matrix, Index page) {
  const auto [row, col] = steps_of(matrix);
  return {static_cast<T*>(matrix.data) + page * matrix.page_stride, row, col};
}

/// A column times a row. BLAS would clear C and then add to it, and an element program takes twice as long.
template <class T>
void multiply_outer(const Gemm& call, Page<const T> a, Page<const T> b, Page<T> c) {
  const Index rows = call.m;
  for (Index j = 0; j < call.n; ++j) {
    const T factor = read(call.b, b(0, j));
    T* column = &c(0, j);
    for (Index i = 0; i < rows; ++i) store(column[i], load(a.data[i]) * factor);
  }
}

/// Overwrites the packed n×columns X with T⁻¹·X. No zero is skipped, so a NaN in T always shows.
template <class T>
void substitute(const T* t, Index pitch, Index n, bool is_upper, bool is_unit, T* x, Index columns) {
  for (Index step = 0; step < n; ++step) {
    const Index k = is_upper ? n - 1 - step : step;
    const T* factors = t + k * pitch;
    const T pivot = is_unit ? T(1) : factors[k];
    for (T* column = x; column != x + n * columns; column += n) {
      const T known = is_unit ? column[k] : column[k] / pivot;
      column[k] = known;
      for (Index i = is_upper ? 0 : k + 1; i < (is_upper ? k : n); ++i)
        store(column[i], load(column[i]) - load(factors[i]) * known);
    }
  }
}

}  // namespace

void plain_gemm(const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    const T alpha = call.alpha.as<T>();
    const T beta = call.beta.as<T>();
    for (Index page = 0; page < call.pages; ++page) {
      const auto a = page_of<const T>(call.a, page);
      const auto b = page_of<const T>(call.b, page);
      const auto c = page_of<T>(call.c, page);
      for (Index j = 0; j < call.n; ++j) {
        Index i = call.symmetry == Symmetry::none ? 0 : j;
        for (; i + 4 <= call.m; i += 4) multiply_rows<4>(call, a, b, c, i, j, alpha, beta);
        for (; i + 2 <= call.m; i += 2) multiply_rows<2>(call, a, b, c, i, j, alpha, beta);
        if (i < call.m) multiply_rows<1>(call, a, b, c, i, j, alpha, beta);
      }
    }
  });
}

void plain_outer(const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    vectorised([&] {
      for (Index page = 0; page < call.pages; ++page)
        multiply_outer(call, page_of<const T>(call.a, page), page_of<const T>(call.b, page), page_of<T>(call.c, page));
    });
  });
}

void plain_trsm(const pagewise::Trsm& call) {
  visit_floating(call.type, [&]<class T> {
    vectorised([&] {
      for (Index page = 0; page < call.pages; ++page) {
        substitute(pagewise::page_of<const T>(call.t, page).data, call.t.col, call.rows, call.is_upper, call.is_unit,
                   pagewise::packed_page<T>(call.b, call, page).data, call.cols);
      }
    });
  });
}

void plain_getrs(const Getrs& call) {
  const Index n = call.factors.n;
  visit_floating(call.factors.type, [&]<class T> {
    for (Index page = 0; page < call.factors.pages; ++page) {
      const T* lu = static_cast<const T*>(call.factors.lu) + page * n * n;
      const int* pivots = call.factors.pivots + page * n;
      T* x = static_cast<T*>(call.b) + page * n * call.columns;
      share_entries(HostTeam(), n, call.columns,
                    [&](Index i, Index j) { std::swap(x[i + j * n], x[pivots[i] - 1 + j * n]); });
      substitute(lu, n, n, false, true, x, call.columns);
      substitute(lu, n, n, true, false, x, call.columns);
    }
  });
}

}  // namespace cayley::detail::cpu
