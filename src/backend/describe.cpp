// Calls and shapes as text.
#include "backend/calls.hpp"
#include "support/text.hpp"

namespace cayley::detail {
namespace {

char letter(const BlasMatrix& matrix) {
  if (matrix.op == Op::none) return 'N';
  return matrix.op == Op::transpose ? 'T' : 'C';
}

std::string text(const Number& number) {
  return number.im == 0 ? formatted("{}", number.re) : formatted("({},{})", number.re, number.im);
}

template <class BlasCall>
std::string factors(const BlasCall& call) {
  return formatted("alpha={} beta={}", text(call.alpha), text(call.beta));
}

std::string squares(const char* name, Index n, Index pages) {
  return formatted("{} {}", name, describe(Shape(n, n, pages)));
}

std::string text(const Gemm& call) {
  constexpr std::array names{"gemm", "syrk", "herk"};
  return formatted("{} {}{} {}x{}x{} {}{}", names[static_cast<std::size_t>(call.symmetry)], letter(call.a),
                   letter(call.b), call.m, call.n, call.k, factors(call),
                   call.pages == 1 ? "" : formatted(" pages={}", call.pages));
}
std::string text(const Gemv& call) {
  return formatted("gemv {} {}x{} {}", letter(call.a), call.rows, call.cols, factors(call));
}
std::string text(const Geam& call) {
  return formatted("geam {}{} {} {}", letter(call.a), letter(call.b), describe(call.shape), factors(call));
}
std::string text(const Program& call) {
  return formatted("{} {} {}", call.reduction ? "reduce" : "map", describe(call.shape),
                   call.is_single() ? "single" : "fused");
}
std::string text(const Softmax& call) { return "softmax " + describe(call.shape); }
std::string text(const Random& call) { return "random " + describe(call.shape); }
std::string text(const Getrf& call) { return squares("getrf", call.factors.n, call.factors.pages); }
std::string text(const Getrs& call) {
  return "getrs " + describe(Shape(call.factors.n, call.columns, call.factors.pages));
}
std::string text(const Getri& call) { return squares("getri", call.factors.n, call.factors.pages); }
std::string text(const pagewise::Refactor& call) { return squares("refactor", call.rows, call.pages); }
std::string text(const pagewise::Inspect& call) { return squares("inspect", call.rows, call.pages); }
std::string text(const pagewise::Judge& call) { return squares("judge", call.rows, call.pages); }
std::string text(const pagewise::Determinant& call) { return squares("determinant", call.rows, call.pages); }
std::string text(const pagewise::Adjugate& call) { return squares("adjugate", call.rows, call.pages); }
std::string text(const FusedSolve& call) {
  constexpr std::array names{"small determinant", "small inverse", "small solve", "small adjugate"};
  return squares(names[static_cast<std::size_t>(call.goal)], call.n, call.pages);
}

std::string named(const char* name, const pagewise::Pages& call) {
  return formatted("{} {}", name, describe(Shape(call.rows, call.cols, call.pages)));
}
std::string text(const pagewise::Seal& call) { return named("seal", call); }
std::string text(const pagewise::Decompose& call) {
  constexpr std::array names{"small cholesky", "small qr", "small svd", "small eigh", "small eig", "small lstsq"};
  return named(names[static_cast<std::size_t>(call.method)], call);
}
std::string text(const pagewise::Lapack& call) {
  constexpr std::array names{"potrf", "geqrf", "gesvd", "heev", "geev", "gels"};
  return named(names[static_cast<std::size_t>(call.method)], call);
}
std::string text(const pagewise::Stage& call) { return named("stage", call); }
std::string text(const pagewise::StageCholesky& call) { return named("stage strips", call); }
std::string text(const pagewise::FinishCholesky& call) { return named("finish strips", call); }
std::string text(const pagewise::FormQ& call) { return named("ungqr", call); }
std::string text(const pagewise::Finish& call) { return named("finish", call); }
std::string text(const pagewise::Vet& call) { return named("vet", call); }
std::string text(const pagewise::Trsm& call) { return named("trsm", call); }
std::string text(const pagewise::JoinPairs& call) { return named("join pairs", call); }
std::string text(const pagewise::MovePages& call) { return named("move pages", call); }
std::string text(const pagewise::Kron& call) {
  return "kron " + describe(Shape(call.a_rows * call.b_rows, call.a_cols * call.b_cols, call.pages));
}

}  // namespace

std::string describe(const Call& call) {
  return std::visit([](const auto& alternative) { return text(alternative); }, call);
}

std::string describe(const Shape& shape) {
  if (shape.pages == 1) return formatted("{}x{}", shape.rows, shape.cols);
  return formatted("{}x{}x{}", shape.rows, shape.cols, shape.pages);
}

}  // namespace cayley::detail
