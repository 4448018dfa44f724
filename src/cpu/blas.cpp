// Products on OpenBLAS.
#include "backend/types.hpp"
#include "backend/vendor.hpp"
#include "cpu/calls.hpp"

#include <cblas.h>

#include <algorithm>
#include <limits>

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

/// BLAS counts in ints, and adds extents to each other. So a product goes in pieces of at most this extent.
constexpr Index longest_piece = Index{1} << 29;

/// The extent of a piece along which entries are those distances apart. One that is no int allows a single entry.
Index piece_along(Index first_distance, Index second_distance) {
  return std::in_range<int>(std::max(first_distance, second_distance)) ? longest_piece : 1;
}

/// Where a piece has a single entry, any large distance will do.
int pitch(Index distance) { return static_cast<int>(std::min<Index>(distance, std::numeric_limits<int>::max())); }

/// Calls `body(first, count)` for each piece.
template <class Body>
void cut(Index extent, Index piece, const Body& body) {
  for (Index first = 0; first < extent; first += piece) body(first, narrow(std::min(piece, extent - first)));
}

/// The address of entry (i, j) of op(matrix).
template <class T>
AnyPointer entry(const BlasMatrix& matrix, Index i, Index j, Index page) {
  const Steps steps = steps_of(matrix);
  return advance<T>(matrix.data, i * steps.row + j * steps.col + page * matrix.page_stride);
}

template <class T>
void multiply(const Gemm& call, Index page) {
  const auto gemm = for_type<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm);
  const BlasMatrix &a = call.a, &b = call.b, &c = call.c;
  const T alpha = call.alpha.as<T>();
  cut(call.n, piece_along(steps_of(b).col, c.leading_dimension), [&](Index j, int n) {
    cut(call.m, piece_along(steps_of(a).row, 1), [&](Index i, int m) {
      cut(call.k, piece_along(steps_of(a).col, steps_of(b).row), [&](Index l, int k) {
        const T beta = l == 0 ? call.beta.as<T>() : T(1);
        gemm(CblasColMajor, flag(a), flag(b), m, n, k, factor(alpha), entry<T>(a, i, l, page),
             pitch(a.leading_dimension), entry<T>(b, l, j, page), pitch(b.leading_dimension), factor(beta),
             entry<T>(c, i, j, page), pitch(c.leading_dimension));
      });
    });
  });
}

template <class T>
void multiply_lower_triangle(const Gemm& call, Index page) {
  const BlasMatrix &a = call.a, &c = call.c;
  if (std::max({call.k, a.leading_dimension, c.leading_dimension}) > longest_piece) return multiply<T>(call, page);
  const auto run = [&](auto routine, auto alpha, auto beta) {
    routine(CblasColMajor, CblasLower, flag(a), narrow(call.n), narrow(call.k), factor(alpha), entry<T>(a, 0, 0, page),
            narrow(a.leading_dimension), factor(beta), entry<T>(c, 0, 0, page), narrow(c.leading_dimension));
  };
  using Real = element::Real<T>;
  if (call.symmetry == Symmetry::hermitian) {
    run(for_type<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk), call.alpha.as<Real>(), Real(0));
  } else {
    run(for_type<T>(cblas_ssyrk, cblas_dsyrk, cblas_csyrk, cblas_zsyrk), call.alpha.as<T>(), T(0));
  }
}

/// Makes a page of C exactly symmetric or Hermitian, from its lower triangle.
template <class T>
void mirror(const Gemm& call, T* c) {
  const bool is_hermitian = call.symmetry == Symmetry::hermitian;
  const auto at = [&](Index i, Index j) -> T& { return c[i + j * call.c.leading_dimension]; };
  constexpr Index strip = 32;  // The columns that are read across stay in the cache.
  for (Index first = 0; first < call.n; first += strip) {
    for (Index j = first; j < call.n; ++j) {
      for (Index i = first; i < std::min(j, first + strip); ++i) {
        at(i, j) = is_hermitian ? element::conjugate(at(j, i)) : at(j, i);
      }
    }
  }
  for (Index i = 0; is_hermitian && i < call.n; ++i) at(i, i) = element::real_part(at(i, i));
}

/// Whether plain loops are done before BLAS has begun. Storing an entry takes them as long as three multiplications.
bool suits_plain_loops(const Gemm& call) {
  if (call.route != Route::fastest || (call.alpha.re == 0 && call.alpha.im == 0)) return false;
  const Index most = call.symmetry == Symmetry::none ? 200 : 512;
  return call.k + 3 <= most / call.m / call.n;
}

}  // namespace

void run(const Gemm& call) {
  const bool is_symmetric = call.symmetry != Symmetry::none;
  visit_floating(call.type, [&]<class T> {
    if (call.route == Route::fastest && is_outer_product(call) && call.a.op == Op::none) {
      plain_outer(call);
    } else if (suits_plain_loops(call)) {
      plain_gemm(call);
    } else {
      for (Index page = 0; page < call.pages; ++page)
        (is_symmetric ? multiply_lower_triangle<T> : multiply<T>)(call, page);
    }
    for (Index page = 0; is_symmetric && page < call.pages; ++page) mirror<T>(call, entry<T>(call.c, 0, 0, page));
  });
}

void run(const Gemv& call) {
  const BlasMatrix& a = call.a;
  const bool is_plain = a.op == Op::none;
  visit_floating(call.type, [&]<class T> {
    const auto gemv = for_type<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv);
    const T alpha = call.alpha.as<T>();
    cut(is_plain ? call.rows : call.cols, piece_along(steps_of(a).row, call.y_stride), [&](Index i, int m) {
      T* const y = advance<T>(call.y, i * call.y_stride);
      // Some releases of OpenBLAS multiply y by a β of 0, which keeps a NaN.
      if (call.beta.as<T>() == T(0)) {
        for (Index row = 0; row < m; ++row) y[row * call.y_stride] = T(0);
      }
      cut(is_plain ? call.cols : call.rows, piece_along(steps_of(a).col, call.x_stride), [&](Index l, int k) {
        const T beta = l == 0 ? call.beta.as<T>() : T(1);
        gemv(CblasColMajor, flag(a), is_plain ? m : k, is_plain ? k : m, factor(alpha), entry<T>(a, i, l, 0),
             pitch(a.leading_dimension), advance<T>(call.x, l * call.x_stride), pitch(call.x_stride), factor(beta),
             AnyPointer(y), pitch(call.y_stride));
      });
    });
  });
}

void blas_trsm(const pagewise::Trsm& call) {
  const BlasTriangle t = blas_triangle(call);
  visit_floating(call.type, [&]<class T> {
    const auto trsm = for_type<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm);
    const auto trsv = for_type<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv);
    const T one = 1;
    const CBLAS_UPLO half = t.is_upper ? CblasUpper : CblasLower;
    const CBLAS_DIAG diagonal = call.is_unit ? CblasUnit : CblasNonUnit;
    const int n = narrow(call.rows);
    const int leading_dimension = narrow(t.matrix.leading_dimension);
    for (Index page = 0; page < call.pages; ++page) {
      const AnyPointer triangle = entry<T>(t.matrix, 0, 0, page);
      const AnyPointer b = advance<T>(call.b, page * call.rows * call.cols);
      // Without a transpose, trsv may skip a zero of X, and so miss a NaN in the triangle.
      if (call.cols == 1 && call.is_transposed) {
        trsv(CblasColMajor, half, flag(t.matrix), diagonal, n, triangle, leading_dimension, b, 1);
      } else {
        trsm(CblasColMajor, CblasLeft, half, flag(t.matrix), diagonal, n, narrow(call.cols), factor(one), triangle,
             leading_dimension, b, n);
      }
    }
  });
}

}  // namespace cayley::detail::cpu
