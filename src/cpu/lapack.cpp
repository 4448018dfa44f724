// Factorizations on LAPACKE. Its _work routines neither scan for NaN nor allocate, so they serve where NaN may come.
#include "backend/types.hpp"
#include "backend/vendor.hpp"
#include "cpu/calls.hpp"

#include <complex>
#include <vector>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

namespace cayley::detail::cpu {
namespace {

int check(const char* routine, int info) {
  if (info == LAPACK_WORK_MEMORY_ERROR) throw OutOfMemory(std::string(routine) + ": no memory for its workspace");
  if (info < 0) throw DeviceError(std::string(routine) + " refused its argument " + std::to_string(-info));
  return info;
}

template <class T>
int eig(int n, T* a, element::Complex<element::Real<T>>* values, T* vectors) {
  const char job = vectors == nullptr ? 'N' : 'V';
  const auto geev = for_type<T>(LAPACKE_sgeev, LAPACKE_dgeev, LAPACKE_cgeev, LAPACKE_zgeev);
  if constexpr (element::is_complex<T>) {
    return geev(LAPACK_COL_MAJOR, 'N', job, n, AnyPointer(a), n, AnyPointer(values), nullptr, 1, AnyPointer(vectors),
                n);
  } else {
    std::vector<T> re(n);
    std::vector<T> im(n);
    const int info = geev(LAPACK_COL_MAJOR, 'N', job, n, a, n, re.data(), im.data(), nullptr, 1, vectors, n);
    for (int i = 0; i < n; ++i) values[i] = {re[i], im[i]};
    return info;
  }
}

template <class T>
int decompose_page(const pagewise::Lapack& call, Index page) {
  using pagewise::Method;
  using Real = element::Real<T>;
  const int m = narrow(call.rows);
  const int n = narrow(call.cols);
  const Index k = std::min(m, n);
  const AnyPointer a = advance<T>(call.a, page * m * n);
  const auto vectors = [&](void* pages, Index entries) {
    return call.wants_vectors ? advance<T>(pages, page * entries) : AnyPointer(nullptr);
  };
  if (call.method == Method::cholesky) {
    const auto potrf = for_type<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work, LAPACKE_zpotrf_work);
    return check("potrf", potrf(LAPACK_COL_MAJOR, 'L', n, a, n));
  }
  if (call.method == Method::qr) {
    const auto geqrf = for_type<T>(LAPACKE_sgeqrf, LAPACKE_dgeqrf, LAPACKE_cgeqrf, LAPACKE_zgeqrf);
    return check("geqrf", geqrf(LAPACK_COL_MAJOR, m, n, a, m, advance<T>(call.values, page * k)));
  }
  if (call.method == Method::svd) {
    const auto gesdd = for_type<T>(LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd);
    return check("gesdd", gesdd(LAPACK_COL_MAJOR, call.wants_vectors ? 'S' : 'N', m, n, a, m,
                                advance<Real>(call.values, page * k), vectors(call.left, m * k), m,
                                vectors(call.right, k * n), n));
  }
  if (call.method == Method::eigh) {
    const auto heevd = for_type<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
    return check("heevd", heevd(LAPACK_COL_MAJOR, call.wants_vectors ? 'V' : 'N', 'L', n, a, n,
                                advance<Real>(call.values, page * k)));
  }
  return check("geev", eig<T>(n, a, advance<element::Complex<Real>>(call.values, page * k), vectors(call.left, k * n)));
}

}  // namespace

void run(const pagewise::Lapack& call) {
  visit_floating(call.type, [&]<class T> {
    for (Index page = 0; page < call.pages; ++page) call.info[page] = decompose_page<T>(call, page);
  });
}

void run(const pagewise::FormQ& call) {
  const int m = narrow(call.rows);
  const int k = narrow(std::min(call.rows, call.cols));
  visit_floating(call.type, [&]<class T> {
    const auto ungqr = for_type<T>(LAPACKE_sorgqr, LAPACKE_dorgqr, LAPACKE_cungqr, LAPACKE_zungqr);
    for (Index page = 0; page < call.pages; ++page) {
      check("ungqr", ungqr(LAPACK_COL_MAJOR, m, k, k, advance<T>(call.a, page * m * call.cols), m,
                           advance<T>(call.values, page * k)));
    }
  });
}

void run(const Getrf& call) {
  const LuFactors& factors = call.factors;
  const int n = narrow(factors.n);
  visit_floating(factors.type, [&]<class T> {
    const auto getrf = for_type<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, LAPACKE_cgetrf_work, LAPACKE_zgetrf_work);
    for (Index page = 0; page < factors.pages; ++page) {
      call.info[page] = check(
          "getrf", getrf(LAPACK_COL_MAJOR, n, n, advance<T>(factors.lu, page * n * n), n, factors.pivots + page * n));
    }
  });
}

void run(const Getrs& call) {
  const LuFactors& factors = call.factors;
  const int n = narrow(factors.n);
  visit_floating(factors.type, [&]<class T> {
    const auto getrs = for_type<T>(LAPACKE_sgetrs_work, LAPACKE_dgetrs_work, LAPACKE_cgetrs_work, LAPACKE_zgetrs_work);
    for (Index page = 0; page < factors.pages; ++page) {
      check("getrs", getrs(LAPACK_COL_MAJOR, 'N', n, narrow(call.columns), advance<T>(factors.lu, page * n * n), n,
                           factors.pivots + page * n, advance<T>(call.b, page * n * call.columns), n));
    }
  });
}

}  // namespace cayley::detail::cpu
