// Eigen's element functions, rearrangements, reductions and products.
#include "eigen_pages.hpp"

namespace wide {
namespace {

template <class T>
class Entries {
  using In = const Page<T>&;
  using Y = Out<T>;
  using Real = cy::Real<T>;
  using R = Out<Real>;

 public:
  explicit Entries(EigenStatements<T>& statements) : statements_(statements) {
    add_arithmetic();
    add_functions();
    add_rearrangements();
    add_reductions();
    add_products();
    if constexpr (cy::RealElement<T>) add_real_only();
  }

 private:
  template <class Statement>
  void add(const char* name, Statement statement) {
    add_eigen<T>(statements_, name, +statement);
  }

  // clang-format off
  void add_arithmetic() {
    add("zeros", [](In, Y y) { y.setZero(); });
    add("uniform", [](In, Y y) { y.setRandom(); });
    add("copy", [](In in, Y y) { y = in.a; });
    add("negate", [](In in, Y y) { y = -in.a; });
    add("add", [](In in, Y y) { y = in.a + in.b; });
    add("subtract", [](In in, Y y) { y = in.a - Real(3) * in.b; });
    add("add-number", [](In in, Y y) { y = in.a.array() + T(1); });
    add("add-eye", [](In in, Y y) { y = in.a; y.diagonal().array() += T(0.5); });
    add("scale", [](In in, Y y) { y = Real(2.5) * in.a; });
    add("divide", [](In in, Y y) { y = in.a / Real(3); });
    add("hadamard", [](In in, Y y) { y = in.a.cwiseProduct(in.b); });
    add("quotient", [](In in, Y y) { y = in.a.cwiseQuotient(in.b); });
    add("map", [](In in, Y y) { y = in.a.array() * in.b.array() + (-in.a).array().exp(); });
  }

  void add_functions() {
    add("abs", [](In in, R y) { y = in.a.cwiseAbs(); });
    add("square", [](In in, Y y) { y = in.a.array().square(); });
    add("sqrt", [](In in, Y y) { y = in.a.array().sqrt(); });
    add("exp", [](In in, Y y) { y = in.a.array().exp(); });
    add("expm1", [](In in, Y y) { y = in.a.array().expm1(); });
    add("log", [](In in, Y y) { y = in.a.array().log(); });
    add("log1p", [](In in, Y y) { y = in.a.array().log1p(); });
    add("sin", [](In in, Y y) { y = in.a.array().sin(); });
    add("cos", [](In in, Y y) { y = in.a.array().cos(); });
    add("tan", [](In in, Y y) { y = in.a.array().tan(); });
    add("sinh", [](In in, Y y) { y = in.a.array().sinh(); });
    add("cosh", [](In in, Y y) { y = in.a.array().cosh(); });
    add("tanh", [](In in, Y y) { y = in.a.array().tanh(); });
    add("sigmoid", [](In in, Y y) { y = in.a.array().logistic(); });
    add("pow", [](In in, Y y) { y = in.a.array().pow(in.b.array()); });
    add("pow-3", [](In in, Y y) { y = in.a.array().pow(T(3)); });
    add("pow-half", [](In in, Y y) { y = in.a.array().pow(T(0.5)); });
    add("pow-number", [](In in, Y y) { y = in.a.array().pow(T(Real(1.7))); });
    add("real", [](In in, R y) { y = in.a.real(); });
    add("imag", [](In in, R y) { y = in.a.imag(); });
    add("arg", [](In in, R y) { y = in.a.array().arg(); });
    add("conj", [](In in, Y y) { y = in.a.conjugate(); });
  }

  void add_real_only() {
    add("log2", [](In in, Y y) { y = in.a.array().log2(); });
    add("log10", [](In in, Y y) { y = in.a.array().log10(); });
    add("asin", [](In in, Y y) { y = in.a.array().asin(); });
    add("acos", [](In in, Y y) { y = in.a.array().acos(); });
    add("atan", [](In in, Y y) { y = in.a.array().atan(); });
    add("floor", [](In in, Y y) { y = in.a.array().floor(); });
    add("ceil", [](In in, Y y) { y = in.a.array().ceil(); });
    add("round", [](In in, Y y) { y = in.a.array().round(); });
    add("isnan", [](In in, Y y) { y = in.a.array().isNaN().template cast<T>(); });
    add("isinf", [](In in, Y y) { y = in.a.array().isInf().template cast<T>(); });
    add("isfinite", [](In in, Y y) { y = in.a.array().isFinite().template cast<T>(); });
    add("minimum", [](In in, Y y) { y = in.a.cwiseMin(in.b); });
    add("maximum", [](In in, Y y) { y = in.a.cwiseMax(T(0.5)); });
    add("select", [](In in, Y y) { y = (in.a.array() < in.b.array()).select(in.a, -in.b); });
    add("min", [](In in, Y y) { y(0) = in.a.template minCoeff<Eigen::PropagateNaN>(); });
    add("max", [](In in, Y y) { y(0) = in.a.template maxCoeff<Eigen::PropagateNaN>(); });
    add("max-columns", [](In in, Y y) { y = in.a.colwise().maxCoeff(); });
    add("min-rows", [](In in, Y y) { y = in.a.rowwise().minCoeff(); });
    add("argmin", [](In in, Out<Index> y) { Index j = 0; in.a.minCoeff(y.data(), &j); y(0) += j * in.a.rows(); });
    add("argmax-columns", [](In in, Out<Index> y) { for (Index j = 0; j < y.size(); ++j) in.a.col(j).maxCoeff(&y(j)); });
    add("argmax-rows", [](In in, Out<Index> y) { for (Index i = 0; i < y.size(); ++i) in.a.row(i).maxCoeff(&y(i)); });
    add("logsumexp", [](In in, Y y) {
      const T top = in.a.maxCoeff();
      y(0) = top + std::log((in.a.array() - top).exp().sum());
    });
    add("softmax-columns", [](In in, Y y) {
      for (Index j = 0; j < y.cols(); ++j) {
        y.col(j) = (in.a.col(j).array() - in.a.col(j).maxCoeff()).exp();
        y.col(j) /= y.col(j).sum();
      }
    });
  }

  void add_rearrangements() {
    add("transpose", [](In in, Y y) { y = in.a.transpose(); });
    add("adjoint", [](In in, Y y) { y = in.a.adjoint(); });
    add("broadcast-column", [](In in, Y y) { y.colwise() = in.v; });
    add("broadcast-row", [](In in, Y y) { y.rowwise() = in.x.transpose(); });
    add("add-column", [](In in, Y y) { y = in.a.colwise() + in.v; });
    add("add-row", [](In in, Y y) { y = in.a.rowwise() + in.x.transpose(); });
    add("hconcat", [](In in, Y y) { y << in.a, in.b; });
    add("vconcat", [](In in, Y y) { y << in.a, in.b; });
    add("add-bias", [](In in, Y y) { y << Dense<T>::Ones(1, y.cols()), in.a; });
    add("remove-bias", [](In in, Y y) { y = in.a.bottomRows(y.rows()); });
    add("zero-bias", [](In in, Y y) { y = in.a; y.rightCols(1).setZero(); });
    add("lower-triangle", [](In in, Y y) { y = in.a.template triangularView<Eigen::Lower>(); });
    add("upper-triangle", [](In in, Y y) { y = in.a.template triangularView<Eigen::Upper>(); });
    add("row", [](In in, Y y) { y = in.a.row(1); });
    add("diagonal", [](In in, Y y) { y = in.a.diagonal(); });
  }

  void add_reductions() {
    add("sum", [](In in, Y y) { y(0) = in.a.sum(); });
    add("sum-columns", [](In in, Y y) { y = in.a.colwise().sum(); });
    add("sum-rows", [](In in, Y y) { y = in.a.rowwise().sum(); });
    add("mean", [](In in, Y y) { y(0) = in.a.mean(); });
    add("mean-rows", [](In in, Y y) { y = in.a.rowwise().mean(); });
    add("dot", [](In in, Y y) { y(0) = in.a.conjugate().cwiseProduct(in.b).sum(); });
    add("norm", [](In in, R y) { y(0) = in.a.blueNorm(); });
    add("norm-columns", [](In in, R y) { y = in.a.colwise().blueNorm(); });
    add("norm-one", [](In in, R y) { y(0) = in.a.cwiseAbs().colwise().sum().maxCoeff(); });
    add("norm-infinity", [](In in, R y) { y(0) = in.a.cwiseAbs().rowwise().sum().maxCoeff(); });
  }

  void add_products() {
    add("product", [](In in, Y y) { y.noalias() = in.a * in.s; });
    add("product-adjoint", [](In in, Y y) { y.noalias() = in.a * in.s.adjoint(); });
    add("inner-products", [](In in, Y y) { y.noalias() = in.a.transpose() * in.b; });
    add("gram", [](In in, Y y) { y.noalias() = in.a.adjoint() * in.a; });
    add("product-add", [](In in, Y y) { y = in.b; y.noalias() += T(2) * in.a * in.s; });
    add("many-by-one", [](In in, Y y) { y.noalias() = in.a * in.first_s; });
    add("one-by-many", [](In in, Y y) { y.noalias() = in.first_a * in.s; });
    add("matrix-vector", [](In in, Y y) { y.col(0).noalias() = in.a * in.x; });
    add("adjoint-vector", [](In in, Y y) { y.col(0).noalias() = in.a.adjoint() * in.v; });
    add("outer", [](In in, Y y) { y.noalias() = in.v * in.x.transpose(); });
    add("trace", [](In in, Y y) { y(0) = in.s.trace(); });
    add("identity", [](In, Y y) { y.setIdentity(); });
    add("diag", [](In in, Y y) { y = in.x.asDiagonal(); });
  }
  // clang-format on

  EigenStatements<T>& statements_;
};

}  // namespace

template <cy::Element T>
void add_eigen_entries(EigenStatements<T>& statements) {
  const Entries<T> entries(statements);
}

template void add_eigen_entries(EigenStatements<float>&);
template void add_eigen_entries(EigenStatements<double>&);
template void add_eigen_entries(EigenStatements<std::complex<float>>&);
template void add_eigen_entries(EigenStatements<std::complex<double>>&);

}  // namespace wide
