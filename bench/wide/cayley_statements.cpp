// Every public operation of Cayley. A statement with several results gives the one that is unique.
#include "statement.hpp"

#include <array>

namespace wide {
namespace {

using cy::Axis;
using cy::Layout;

template <class Out>
auto computed(Out&& out) {
  using T = typename Out::value_type;
  if constexpr (std::same_as<Out, cy::Expr<T>>) {
    return cy::Matrix<T>(out);
  } else {
    return std::forward<Out>(out);
  }
}

template <class T>
class Statements {
  using In = const Operands<T>&;
  using Mat = cy::Matrix<T>;
  using Real = cy::Real<T>;

 public:
  Statements() {
    add_arithmetic();
    add_functions();
    add_rearrangements();
    add_reductions();
    add_products();
    add_solvers();
    add_decompositions();
    add_transfers();
    if constexpr (cy::RealElement<T>) {
      add_real_functions();
      add_real_reductions();
    }
  }

  std::vector<CayleyStatement<T>> all;

 private:
  template <class Out>
  void add_pointer(const char* name, Out (*statement)(In)) {
    all.push_back({name, family_, [=](In in) { (void)computed(statement(in)); },
                   [=](In in) -> Result {
                     return cy::cast<std::complex<double>>(cy::Matrix<typename Out::value_type>(statement(in)));
                   }});
  }
  template <class Statement>
  void add(const char* name, Statement statement) {
    add_pointer(name, +statement);
  }

  // clang-format off
  void add_arithmetic() {
    family_ = Family::entrywise;
    add("zeros", [](In in) { return Mat::zeros(in.a.shape()); });
    add("uniform", [](In in) { return Mat::uniform(in.a.shape(), 1); });
    add("normal", [](In in) { return Mat::normal(in.a.shape(), 1); });
    add("copy", [](In in) { return Mat(in.a); });
    add("assign", [](In in) { return in.c = +in.a; });
    add("fill", [](In in) { return in.c = 2; });
    add("cast", [](In in) {
      using Other = std::conditional_t<std::same_as<Real, float>, double, float>;
      return cy::cast<std::conditional_t<cy::ComplexElement<T>, std::complex<Other>, Other>>(in.a);
    });
    add("negate", [](In in) { return -in.a; });
    add("add", [](In in) { return in.a + in.b; });
    add("subtract", [](In in) { return in.a - 3 * in.b; });
    add("add-number", [](In in) { return in.a + 1; });
    add("add-eye", [](In in) { return in.a + 0.5 * cy::eye; });
    add("scale", [](In in) { return 2.5 * in.a; });
    add("divide", [](In in) { return in.a / 3; });
    add("hadamard", [](In in) { return hadamard(in.a, in.b); });
    add("quotient", [](In in) { return quotient(in.a, in.b); });
    add("map", [](In in) { return cy::map([](auto a, auto b) { return a * b + exp(-a); }, in.a, in.b); });
  }

  void add_functions() {
    add("abs", [](In in) { return abs(in.a); });
    add("square", [](In in) { return square(in.a); });
    add("sqrt", [](In in) { return sqrt(in.a); });
    add("exp", [](In in) { return exp(in.a); });
    add("expm1", [](In in) { return expm1(in.a); });
    add("log", [](In in) { return log(in.a); });
    add("log1p", [](In in) { return log1p(in.a); });
    add("sin", [](In in) { return sin(in.a); });
    add("cos", [](In in) { return cos(in.a); });
    add("tan", [](In in) { return tan(in.a); });
    add("sinh", [](In in) { return sinh(in.a); });
    add("cosh", [](In in) { return cosh(in.a); });
    add("tanh", [](In in) { return tanh(in.a); });
    add("sigmoid", [](In in) { return sigmoid(in.a); });
    add("sigmoid-gradient", [](In in) { return sigmoid_gradient(in.a); });
    add("pow", [](In in) { return pow(in.a, in.b); });
    add("pow-3", [](In in) { return pow(in.a, 3); });
    add("pow-half", [](In in) { return pow(in.a, 0.5); });
    add("pow-number", [](In in) { return pow(in.a, 1.7); });
    if constexpr (cy::ComplexElement<T>) {
      add("real", [](In in) { return real(in.a); });
      add("imag", [](In in) { return imag(in.a); });
      add("arg", [](In in) { return arg(in.a); });
      add("conj", [](In in) { return conj(in.a); });
    }
  }

  void add_real_functions() {
    family_ = Family::entrywise;
    add("log2", [](In in) { return log2(in.a); });
    add("log10", [](In in) { return log10(in.a); });
    add("asin", [](In in) { return asin(in.a); });
    add("acos", [](In in) { return acos(in.a); });
    add("atan", [](In in) { return atan(in.a); });
    add("erf", [](In in) { return erf(in.a); });
    add("floor", [](In in) { return floor(in.a); });
    add("ceil", [](In in) { return ceil(in.a); });
    add("round", [](In in) { return round(in.a); });
    add("isnan", [](In in) { return isnan(in.a); });
    add("isinf", [](In in) { return isinf(in.a); });
    add("isfinite", [](In in) { return isfinite(in.a); });
    add("atan2", [](In in) { return atan2(in.a, in.b); });
    add("hypot", [](In in) { return hypot(in.a, in.b); });
    add("minimum", [](In in) { return min(in.a, in.b); });
    add("maximum", [](In in) { return max(in.a, 0.5); });
    add("fmin", [](In in) { return fmin(in.a, in.b); });
    add("fmax", [](In in) { return fmax(in.a, in.b); });
    add("select", [](In in) { return cy::map([](auto a, auto b) { return select(a < b, a, -b); }, in.a, in.b); });
    add("cross-entropy", [](In in) { return sigmoid_cross_entropy(in.a, in.b); });
    family_ = Family::rearranging;
    add("one-hot", [](In in) { return one_hot(in.labels, in.a.cols()); });
  }

  void add_rearrangements() {
    family_ = Family::rearranging;
    add("transpose", [](In in) { return transpose(in.a); });
    add("adjoint", [](In in) { return adjoint(in.a); });
    add("reshape", [](In in) { return reshape(in.a, {in.a.cols(), in.a.rows(), in.a.pages()}); });
    add("broadcast-column", [](In in) { return broadcast(in.v, in.a.shape()); });
    add("broadcast-row", [](In in) { return broadcast(transpose(in.x), in.a.shape()); });
    add("add-column", [](In in) { return in.a + broadcast(in.v, in.a.shape()); });
    add("add-row", [](In in) { return in.a + broadcast(transpose(in.x), in.a.shape()); });
    add("hconcat", [](In in) { return hconcat(in.a, in.b); });
    add("vconcat", [](In in) { return vconcat(in.a, in.b); });
    add("from-pages", [](In in) { return from_pages(in.a, Layout::col_major); });
    add("from-pages-rows", [](In in) { return from_pages(in.a, Layout::row_major); });
    add("to-pages", [](In in) { return to_pages(in.a.page(0), 1, in.a.cols(), Layout::row_major); });
    add("add-bias", [](In in) { return add_bias(in.a, cy::Edge::top); });
    add("remove-bias", [](In in) { return remove_bias(in.a, cy::Edge::top); });
    add("zero-bias", [](In in) { return zero_bias(in.a); });
    add("lower-triangle", [](In in) { return lower_triangle(in.a); });
    add("upper-triangle", [](In in) { return upper_triangle(in.a); });
    add("row", [](In in) { return Mat(in.a.row(1)); });
    add("diagonal", [](In in) { return Mat(in.a.diagonal()); });
    add("map-vector", [](In in) { return cy::map_vector([](auto a) { return std::array{a, a * a}; }, in.a); });
  }

  void add_reductions() {
    family_ = Family::reducing;
    add("sum", [](In in) { return sum(in.a); });
    add("sum-columns", [](In in) { return sum(in.a, Axis::each_column); });
    add("sum-rows", [](In in) { return sum(in.a, Axis::each_row); });
    add("sum-pages", [](In in) { return sum(in.a, Axis::across_pages); });
    add("mean", [](In in) { return mean(in.a); });
    add("mean-rows", [](In in) { return mean(in.a, Axis::each_row); });
    add("dot", [](In in) { return dot(in.a, in.b); });
    add("norm", [](In in) { return norm(in.a); });
    add("norm-columns", [](In in) { return norm(in.a, Axis::each_column); });
    add("norm-one", [](In in) { return norm(in.a, cy::Norm::one); });
    add("norm-infinity", [](In in) { return norm(in.a, cy::Norm::infinity); });
  }

  void add_real_reductions() {
    family_ = Family::reducing;
    add("min", [](In in) { return min(in.a); });
    add("max", [](In in) { return max(in.a); });
    add("max-columns", [](In in) { return max(in.a, Axis::each_column); });
    add("min-rows", [](In in) { return min(in.a, Axis::each_row); });
    add("max-pages", [](In in) { return max(in.a, Axis::across_pages); });
    add("argmin", [](In in) { return argmin(in.a); });
    add("argmax-columns", [](In in) { return argmax(in.a, Axis::each_column); });
    add("argmax-rows", [](In in) { return argmax(in.a, Axis::each_row); });
    add("logsumexp", [](In in) { return logsumexp(in.a); });
    add("logsumexp-columns", [](In in) { return logsumexp(in.a, Axis::each_column); });
    add("logsumexp-rows", [](In in) { return logsumexp(in.a, Axis::each_row); });
    add("softmax-columns", [](In in) { return softmax(in.a, Axis::each_column); });
    add("softmax-rows", [](In in) { return softmax(in.a, Axis::each_row); });
    add("softmax-pages", [](In in) { return softmax(in.a, Axis::across_pages); });
  }

  void add_products() {
    family_ = Family::products;
    add("product", [](In in) { return in.a * in.s; });
    add("product-adjoint", [](In in) { return in.a * adjoint(in.s); });
    add("inner-products", [](In in) { return transpose(in.a) * in.b; });
    add("gram", [](In in) { return adjoint(in.a) * in.a; });
    add("product-add", [](In in) { return 2 * in.a * in.s + in.b; });
    add("many-by-one", [](In in) { return in.a * in.s.page(0); });
    add("one-by-many", [](In in) { return in.a.page(0) * in.s; });
    add("matrix-vector", [](In in) { return in.a * in.x; });
    add("adjoint-vector", [](In in) { return adjoint(in.a) * in.v; });
    add("vector-matrix", [](In in) { return transpose(in.v) * in.a; });
    add("outer", [](In in) { return in.v * transpose(in.x); });
    add("trace", [](In in) { return trace(in.s); });
    add("identity", [](In in) { return Mat::identity(in.s.shape()); });
    add("diag", [](In in) { return diag(in.x); });
    add("kron", [](In in) { return kron(in.a, in.s.block(0, 0, 2, 2)); });
  }

  void add_solvers() {
    family_ = Family::solvers;
    add("inverse", [](In in) { return inverse(in.a); });
    add("try-inverse", [](In in) { return try_inverse(in.a).x; });
    add("solve", [](In in) { return solve(in.a, in.v); });
    add("solve-square", [](In in) { return solve(in.a, in.b); });
    add("try-solve", [](In in) { return try_solve(in.a, in.v).x; });
    add("right-divide", [](In in) { return right_divide(in.b, in.a); });
    add("det", [](In in) { return det(in.a); });
    add("slogdet", [](In in) { return slogdet(in.a).sign; });
    add("rcond", [](In in) { return rcond(in.a); });
    add("adjugate", [](In in) { return adjugate(in.a); });
    add("cofactors", [](In in) { return cofactors(in.a); });
    add("lu", [](In in) { (void)lu(in.a); return in.v; });
    add("lu-solve", [](In in) { return in.lu->solve(in.v); });
    add("lu-solve-square", [](In in) { return in.lu->solve(in.b); });
    add("lu-inverse", [](In in) { return in.lu->inverse(); });
    add("lu-det", [](In in) { return in.lu->det(); });
    add("cholesky", [](In in) { return cholesky(in.p).lower(); });
    add("try-cholesky", [](In in) { return try_cholesky(in.p).lower; });
    add("cholesky-solve", [](In in) { return in.cholesky->solve(in.v); });
    add("cholesky-solve-square", [](In in) { return in.cholesky->solve(in.b); });
    add("cholesky-inverse", [](In in) { return in.cholesky->inverse(); });
    add("triangular", [](In in) { return solve_triangular(in.l, in.v, cy::Triangle::lower); });
    add("triangular-square", [](In in) { return solve_triangular(in.l, in.b, cy::Triangle::lower); });
    add("expm", [](In in) { return expm(in.a); });
    add("matrix-power", [](In in) { return matrix_power(in.a, 10); });
  }

  void add_decompositions() {
    family_ = Family::decompositions;
    add("qr", [](In in) { return qr(in.a).r; });
    add("svd", [](In in) { return svd(in.a).s; });
    add("svdvals", [](In in) { return svdvals(in.a); });
    add("eigh", [](In in) { return eigh(in.p).values; });
    add("eigvalsh", [](In in) { return eigvalsh(in.p); });
    add("eig", [](In in) { return eig(in.a.block(0, 0, in.a.cols(), in.a.cols())).values; });
    add("eigvals", [](In in) { return eigvals(in.a.block(0, 0, in.a.cols(), in.a.cols())); });
    add("lstsq", [](In in) { return lstsq(in.a, in.v); });
    add("pinv", [](In in) { return pinv(in.a); });
    add("rank", [](In in) { return rank(in.a); });
    add("cond", [](In in) { return cond(in.a); });
  }

  void add_transfers() {
    family_ = Family::transfers;
    add("from-host", [](In in) { return Mat::from_host(in.host, in.a.shape(), Layout::col_major); });
    add("copy-to", [](In in) { in.a.copy_to(in.host, Layout::col_major); return in.a; });
    add("at", [](In in) { in.host[0] = in.a.at(0, 0); return in.a; });
    add("set", [](In in) { in.c.set(1, 1, T(2)); return in.c; });
  }
  // clang-format on

  Family family_ = {};
};

}  // namespace

template <cy::Element T>
std::vector<CayleyStatement<T>> cayley_statements() {
  return Statements<T>().all;
}

template std::vector<CayleyStatement<float>> cayley_statements();
template std::vector<CayleyStatement<double>> cayley_statements();
template std::vector<CayleyStatement<std::complex<float>>> cayley_statements();
template std::vector<CayleyStatement<std::complex<double>>> cayley_statements();

}  // namespace wide
