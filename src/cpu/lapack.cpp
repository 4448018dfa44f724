// Factorizations on LAPACKE's _work routines, which neither scan for NaN nor allocate.
//
// Workspaces have the sizes that LAPACK documents. Its queries overflow unnoticed, and answer in floats, which from 2²⁴
// on may fall short of what it then demands.
#include "backend/types.hpp"
#include "backend/vendor.hpp"
#include "cpu/calls.hpp"

#include <algorithm>
#include <complex>
#include <memory>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

namespace cayley::detail::cpu {
namespace {

using element::Complex, element::Real;

int check(const char* routine, int info) {
  if (info < 0) throw DeviceError(std::string(routine) + " refused its argument " + std::to_string(-info));
  return info;
}

/// Uninitialised, so that what a routine leaves alone costs nothing.
template <class T>
class Work {
 public:
  explicit Work(Index entries) : size_(narrow(entries)), entries_(new (std::nothrow) T[size_]) {
    if (!entries_) {
      throw OutOfMemory("cannot allocate " + std::to_string(size_ * sizeof(T)) + " bytes of work memory on cpu");
    }
  }

  [[nodiscard]] AnyPointer data() const { return entries_.get(); }
  [[nodiscard]] int size() const { return size_; }

 private:
  int size_;
  std::unique_ptr<T[]> entries_;  // NOLINT(*-avoid-c-arrays)
};

/// Some n×n matrices, and room for the vectors and the panels of LAPACK's blocked forms.
Index room_for(Index squares, int n) { return (squares * n + 160) * n + 8192; }

/// A panel of the reflections of a QR.
Index room_for_reflections(Index rows, Index cols) { return cols * std::min<Index>({rows, cols, 64}); }

template <class T>
int qr(int m, int n, AnyPointer a, AnyPointer reflections) {
  const auto geqrf = for_type<T>(LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, LAPACKE_cgeqrf_work, LAPACKE_zgeqrf_work);
  const Work<T> work(room_for_reflections(m, n));
  return check("geqrf", geqrf(LAPACK_COL_MAJOR, m, n, a, m, reflections, work.data(), work.size()));
}

template <class T>
int svd(bool wants_vectors, int m, int n, AnyPointer a, AnyPointer values, AnyPointer u, AnyPointer vh) {
  const auto gesdd = for_type<T>(LAPACKE_sgesdd_work, LAPACKE_dgesdd_work, LAPACKE_cgesdd_work, LAPACKE_zgesdd_work);
  const Work<T> work(room_for(!wants_vectors ? 0 : element::is_complex<T> ? 1 : 4, n));
  const Work<int> integers(Index{8} * n);
  const auto run = [&](auto... reals) {
    return check("gesdd", gesdd(LAPACK_COL_MAJOR, wants_vectors ? 'S' : 'N', m, n, a, m, values, u, m, vh, n,
                                work.data(), work.size(), reals..., integers.data()));
  };
  if constexpr (element::is_complex<T>) {
    return run(Work<Real<T>>(room_for(wants_vectors ? 6 : 0, n)).data());
  } else {
    return run();
  }
}

template <class T>
int eigh(bool wants_vectors, int n, AnyPointer a, AnyPointer values) {
  const auto heevd = for_type<T>(LAPACKE_ssyevd_work, LAPACKE_dsyevd_work, LAPACKE_cheevd_work, LAPACKE_zheevd_work);
  const Work<Real<T>> reals(room_for(wants_vectors ? 2 : 0, n));
  const Work<int> integers(Index{5} * n + 3);
  const auto run = [&](auto... work) {
    return check("heevd", heevd(LAPACK_COL_MAJOR, wants_vectors ? 'V' : 'N', 'L', n, a, n, values, work...,
                                reals.data(), reals.size(), integers.data(), integers.size()));
  };
  if constexpr (element::is_complex<T>) {
    const Work<T> work(room_for(wants_vectors ? 1 : 0, n));
    return run(work.data(), work.size());
  } else {
    return run();
  }
}

template <class T>
int eig(bool wants_vectors, int n, AnyPointer a, Complex<Real<T>>* values, AnyPointer vectors) {
  const auto geev = for_type<T>(LAPACKE_sgeev_work, LAPACKE_dgeev_work, LAPACKE_cgeev_work, LAPACKE_zgeev_work);
  const char job = wants_vectors ? 'V' : 'N';
  const Work<T> work(room_for(0, n));
  const Work<Real<T>> reals(Index{2} * n);
  if constexpr (element::is_complex<T>) {
    return check("geev", geev(LAPACK_COL_MAJOR, 'N', job, n, a, n, AnyPointer(values), nullptr, 1, vectors, n,
                              work.data(), work.size(), reals.data()));
  } else {
    T* const parts = reals.data();
    const int info = check("geev", geev(LAPACK_COL_MAJOR, 'N', job, n, a, n, parts, parts + n, nullptr, 1, vectors, n,
                                        work.data(), work.size()));
    for (int i = 0; i < n; ++i) values[i] = info == 0 ? Complex<T>(parts[i], parts[n + i]) : T(0);
    return info;
  }
}

template <class T>
int decompose_page(const pagewise::Lapack& call, Index page) {
  using pagewise::Method;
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
  if (call.method == Method::qr) return qr<T>(m, n, a, advance<T>(call.values, page * k));
  if (call.method == Method::svd) {
    return svd<T>(call.wants_vectors, m, n, a, advance<Real<T>>(call.values, page * k), vectors(call.left, m * k),
                  vectors(call.right, k * n));
  }
  if (call.method == Method::eigh) return eigh<T>(call.wants_vectors, n, a, advance<Real<T>>(call.values, page * k));
  return eig<T>(call.wants_vectors, n, a, advance<Complex<Real<T>>>(call.values, page * k), vectors(call.left, k * n));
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
    const auto ungqr = for_type<T>(LAPACKE_sorgqr_work, LAPACKE_dorgqr_work, LAPACKE_cungqr_work, LAPACKE_zungqr_work);
    const Work<T> work(room_for_reflections(m, k));
    for (Index page = 0; page < call.pages; ++page) {
      check("ungqr", ungqr(LAPACK_COL_MAJOR, m, k, k, advance<T>(call.a, page * m * call.cols), m,
                           advance<T>(call.values, page * k), work.data(), work.size()));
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
  // OpenBLAS wakes its threads for any getrs with several columns.
  constexpr Index most_multiplications = 2048;
  if (factors.route == Route::fastest && call.columns <= most_multiplications / factors.n / factors.n)
    return plain_getrs(call);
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
