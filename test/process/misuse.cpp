// Each macro turns on one mistake, which the compiler must refuse with advice.
#include <cayley/cayley.hpp>

namespace cy = cayley;

cy::Matrix<double> misuse(const cy::Matrix<double>& a) {
#if defined(BRANCH_ON_SYMBOL)
  return cy::map([](auto x) { return x > 0 ? x : -x; }, a);
#elif defined(DIVIDE_MATRICES)
  return a / a;
#elif defined(MIX_PRECISIONS)
  return a + cy::cast<float>(a);
#elif defined(ASSIGN_TO_EXPRESSION)
  return transpose(a) = a;
#else
  return cy::map([](auto x) { return select(x > 0, x, -x); }, quotient(a, a)) + cy::cast<double>(cy::cast<float>(a));
#endif
}
