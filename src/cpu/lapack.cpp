// Factorizations on LAPACKE. Its _work routines neither scan for NaN nor allocate.
#include "backend/types.hpp"
#include "backend/vendor.hpp"
#include "cpu/calls.hpp"

#include <complex>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

namespace cayley::detail::cpu {
namespace {

int check(const char* routine, int info) {
  if (info < 0) throw DeviceError(std::string(routine) + " refused its argument " + std::to_string(-info));
  return info;
}

}  // namespace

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
