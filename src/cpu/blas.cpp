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

}  // namespace

void run(const Gemm& call) {
  visit_floating(call.type, [&]<class T> {
    const auto gemm = for_type<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm);
    const T alpha = call.alpha.as<T>();
    const T beta = call.beta.as<T>();
    for (Index page = 0; page < call.pages; ++page) {
      const auto data = [&](const BlasMatrix& matrix) { return advance<T>(matrix.data, page * matrix.page_stride); };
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

}  // namespace cayley::detail::cpu
