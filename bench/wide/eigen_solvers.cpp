// Eigen's solvers and decompositions.
#include "eigen_pages.hpp"

#include <Eigen/Dense>
#include <unsupported/Eigen/MatrixFunctions>

namespace wide {
namespace {

template <class T>
using Lu = Eigen::PartialPivLU<Dense<T>>;
template <class T>
using Llt = Eigen::LLT<Dense<T>>;
template <class T>
using Svd = Eigen::BDCSVD<Dense<T>>;
template <class T>
using Eigh = Eigen::SelfAdjointEigenSolver<Dense<T>>;
template <class T>
using Eig =
    std::conditional_t<cy::ComplexElement<T>, Eigen::ComplexEigenSolver<Dense<T>>, Eigen::EigenSolver<Dense<T>>>;

template <class T>
struct Factored : Page<T> {
  Factored(const Operands<T>& in, Index k) : Page<T>(in, k), lu(this->a), llt(this->p) {}

  Lu<T> lu;
  Llt<T> llt;
};

}  // namespace

// clang-format off
template <cy::Element T>
void add_eigen_solvers(EigenStatements<T>& statements) {
  using In = const Page<T>&;
  using Kept = const Factored<T>&;
  using Y = Out<T>;
  using R = Out<cy::Real<T>>;
  using Z = Out<std::complex<cy::Real<T>>>;
  constexpr int thin = Eigen::ComputeThinU | Eigen::ComputeThinV;
  const auto add = [&](const char* name, auto statement) { add_eigen<T>(statements, name, +statement); };

  add("inverse", [](In in, Y y) { y = Lu<T>(in.a).inverse(); });
  add("solve", [](In in, Y y) { y.col(0) = Lu<T>(in.a).solve(in.v); });
  add("solve-square", [](In in, Y y) { y = Lu<T>(in.a).solve(in.b); });
  add("det", [](In in, Y y) { y(0) = Lu<T>(in.a).determinant(); });
  add("adjugate", [](In in, Y y) { const Lu<T> lu(in.a); y = lu.inverse(); y *= lu.determinant(); });
  add("lu-solve", [](Kept in, Y y) { y.col(0) = in.lu.solve(in.v); });
  add("lu-solve-square", [](Kept in, Y y) { y = in.lu.solve(in.b); });
  add("lu-inverse", [](Kept in, Y y) { y = in.lu.inverse(); });
  add("lu-det", [](Kept in, Y y) { y(0) = in.lu.determinant(); });
  add("cholesky", [](In in, Y y) { y = Llt<T>(in.p).matrixL(); });
  add("cholesky-solve", [](Kept in, Y y) { y.col(0) = in.llt.solve(in.v); });
  add("cholesky-solve-square", [](Kept in, Y y) { y = in.llt.solve(in.b); });
  add("cholesky-inverse", [](Kept in, Y y) { in.llt.solveInPlace(y.setIdentity()); });
  add("triangular", [](In in, Y y) { y.col(0) = in.l.template triangularView<Eigen::Lower>().solve(in.v); });
  add("triangular-square", [](In in, Y y) { y = in.l.template triangularView<Eigen::Lower>().solve(in.b); });
  add("expm", [](In in, Y y) { y = Dense<T>(Dense<T>(in.a).exp()); });
  add("qr", [](In in, Y y) {
    const Eigen::HouseholderQR<Dense<T>> qr(in.a);
    Dense<T> q = Dense<T>::Identity(in.a.rows(), y.rows());
    q.applyOnTheLeft(qr.householderQ());
    y = qr.matrixQR().topRows(y.rows()).template triangularView<Eigen::Upper>();
  });
  add("svd", [](In in, R y) { y = Svd<T>(in.a, thin).singularValues(); });
  add("svdvals", [](In in, R y) { y = Svd<T>(in.a).singularValues(); });
  add("eigh", [](In in, R y) { y = Eigh<T>(Dense<T>(in.p)).eigenvalues(); });
  add("eigvalsh", [](In in, R y) { y = Eigh<T>(Dense<T>(in.p), Eigen::EigenvaluesOnly).eigenvalues(); });
  add("eig", [](In in, Z y) { y = Eig<T>(Dense<T>(in.a.topRows(y.rows()))).eigenvalues(); });
  add("eigvals", [](In in, Z y) { y = Eig<T>(Dense<T>(in.a.topRows(y.rows())), false).eigenvalues(); });
  add("lstsq", [](In in, Y y) { y.col(0) = Eigen::CompleteOrthogonalDecomposition<Dense<T>>(in.a).solve(in.v); });
}
// clang-format on

template void add_eigen_solvers(EigenStatements<float>&);
template void add_eigen_solvers(EigenStatements<double>&);
template void add_eigen_solvers(EigenStatements<std::complex<float>>&);
template void add_eigen_solvers(EigenStatements<std::complex<double>>&);

}  // namespace wide
