// Products on OpenBLAS.
#include "backend/types.hpp"
#include "backend/vendor.hpp"
#include "cpu/calls.hpp"

#include <cblas.h>

namespace cayley::detail::cpu {
namespace {

CBLAS_TRANSPOSE flag(const BlasMatrix& matrix) {
  if (matrix.op == Op::none) return CblasNoTrans;
  return matrix.op == Op::transpose ? CblasTrans : CblasConjTrans;
}

/// CBLAS takes a real factor by value, and a complex one by address.
template <class T>
auto factor(const T& value) {
  if constexpr (element::is_complex<T>) {
    return &value;
  } else {
    return value;
  }
}

/// Computes the lower triangle of a page, and copies it to the upper one.
template <class T>
void multiply_symmetric(const Gemm& call, AnyPointer a, T* c) {
  const bool is_hermitian = call.symmetry == Symmetry::hermitian;
  const auto run = [&](auto routine, auto alpha, auto beta) {
    routine(CblasColMajor, CblasLower, flag(call.a), narrow(call.n), narrow(call.k), factor(alpha), a,
            narrow(call.a.leading_dimension), factor(beta), AnyPointer(c), narrow(call.c.leading_dimension));
  };
  using Real = element::Real<T>;
  if (is_hermitian) {
    run(for_type<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk), call.alpha.as<Real>(), Real(0));
  } else {
    run(for_type<T>(cblas_ssyrk, cblas_dsyrk, cblas_csyrk, cblas_zsyrk), call.alpha.as<T>(), T(0));
  }
  constexpr Index strip = 32;  // The columns that are read across stay in the cache.
  for (Index first = 0; first < call.n; first += strip) {
    for (Index j = first; j < call.n; ++j) {
      for (Index i = first; i < std::min(j, first + strip); ++i) {
        const T below = c[j + i * call.c.leading_dimension];
        c[i + j * call.c.leading_dimension] = is_hermitian ? element::conjugate(below) : below;
      }
    }
  }
}

}  // namespace

void run(const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    const auto gemm = for_type<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm);
    const T alpha = call.alpha.as<T>();
    const T beta = call.beta.as<T>();
    for (Index page = 0; page < call.pages; ++page) {
      const auto data = [&](const BlasMatrix& matrix) { return advance<T>(matrix.data, page * matrix.page_stride); };
      if (call.symmetry != Symmetry::none) {
        multiply_symmetric<T>(call, data(call.a), data(call.c));
        continue;
      }
      gemm(CblasColMajor, flag(call.a), flag(call.b), narrow(call.m), narrow(call.n), narrow(call.k), factor(alpha),
           data(call.a), narrow(call.a.leading_dimension), data(call.b), narrow(call.b.leading_dimension), factor(beta),
           data(call.c), narrow(call.c.leading_dimension));
    }
  });
}

void run(const Gemv& call) {
  const int rows = narrow(call.rows);
  const int cols = narrow(call.cols);
  const int leading_dimension = narrow(call.a.leading_dimension);
  const int x_stride = narrow(call.x_stride);
  const int y_stride = narrow(call.y_stride);
  visit_floating(call.type, [&]<class T> {
    const auto gemv = for_type<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv);
    const T alpha = call.alpha.as<T>();
    const T beta = call.beta.as<T>();
    // Some releases of OpenBLAS multiply y by a β of 0, which keeps a NaN.
    if (beta == T(0)) {
      for (Index i = 0; i < (call.a.op == Op::none ? rows : cols); ++i) static_cast<T*>(call.y)[i * y_stride] = T(0);
    }
    gemv(CblasColMajor, flag(call.a), rows, cols, factor(alpha), AnyPointer(call.a.data), leading_dimension,
         AnyPointer(call.x), x_stride, factor(beta), AnyPointer(call.y), y_stride);
  });
}

void blas_trsm(const pagewise::Trsm& call) {
  const BlasTriangle t = blas_triangle(call);
  visit_floating(call.type, [&]<class T> {
    const auto trsm = for_type<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm);
    const T one = 1;
    for (Index page = 0; page < call.pages; ++page) {
      trsm(CblasColMajor, CblasLeft, t.is_upper ? CblasUpper : CblasLower, flag(t.matrix),
           call.is_unit ? CblasUnit : CblasNonUnit, narrow(call.rows), narrow(call.cols), factor(one),
           advance<T>(t.matrix.data, page * t.matrix.page_stride), narrow(t.matrix.leading_dimension),
           advance<T>(call.b, page * call.rows * call.cols), narrow(call.rows));
    }
  });
}

}  // namespace cayley::detail::cpu
