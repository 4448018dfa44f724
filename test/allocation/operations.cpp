#include "operations.hpp"

#include <sstream>

namespace cayley::test {
namespace {

constexpr Device cpu = Device::cpu();

template <class S>
using MatOf = typename std::remove_reference_t<S>::Mat;

template <class Action>
void expect_singular(const Action& action) {
  try {
    (void)action();
  } catch (const SingularMatrix&) {
    return;
  }
  throw std::logic_error("a singular matrix was accepted");
}

/// The text's bytes, as a row.
template <class A>
Matrix<double> printed(const A& a) {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);
  out << a;
  const std::string text = out.str();
  return Matrix<double>::from_rows({{text.begin(), text.end()}});
}

template <class T>
Expr<T> many_products(const Matrix<T>& a) {
  Expr<T> product = a;
  for (int i = 0; i < 8; ++i) product = product * a;
  return product;
}

/// Into the scene's host values, by rows. A is conjugated, for which each of its pages is copied.
template <class T>
void multiply_on_host(Scene<T>& s) {
  const Matrix<T> a = s.b.to(cpu);
  const View<T> c = view_of(s.values.data(), s.shape, Layout::row_major, {}, cpu);
  host_gemm(1, a, Op::adjoint, a, Op::none, 1, c, {cpu});
}

}  // namespace

// clang-format off
std::vector<Operation> general_operations() {
  return {
      {"rows as written", [](auto& s) { return MatOf<decltype(s)>{{1, 2}, {3, 4}}; }},
      {"from_rows", [](auto& s) { return s.d.from_rows({s.values, s.values}); }},
      {"from_host", [](auto& s) { return s.d.from_host(s.values, s.shape, Layout::row_major); }},
      {"zeros", [](auto& s) { return s.d.zeros(s.shape); }},
      {"identity", [](auto& s) { return s.d.identity({s.n, s.n, s.pages}); }},
      {"uniform", [](auto& s) { return s.d.uniform(s.shape, 1); }},
      {"normal from an Rng", [](auto& s) { (void)s.d.normal(s.shape, s.rng); }},
      {"Rng", [](auto& s) { s.rng = Rng(9); }},
      {"copy of an Rng", [](auto& s) { return Rng(s.rng); }},

      {"copy", [](auto& s) { return eval(s.b); }},
      {"assignment", [](auto& s) { s.d = s.b; }},
      {"assignment of another shape", [](auto& s) { s.d = s.column; }},
      {"assignment in an arena", [](auto& s) { s.member = s.column; }},
      {"move that keeps an address", [](auto& s) { s.viewed = std::move(s.d); }},
      {"move into an arena", [](auto& s) { s.member = std::move(s.d); }},
      {"move between arenas", [](auto& s) { s.member = std::move(s.stranger); }},
      {"swap between arenas", [](auto& s) { swap(s.member, s.stranger); }},
      {"swap of views", [](auto& s) { swap(s.d.row(0), s.view.row(1)); }},
      {"overlapping blocks", [](auto& s) { s.d.block(0, 0, 3, 3) = s.d.block(1, 1, 3, 3); }},
      {"view of an expression", [](auto& s) { return ConstView<typename MatOf<decltype(s)>::value_type>(-s.b); }},
      {"set", [](auto& s) { s.d.set(1, 2, 3); }},
      {"fill", [](auto& s) { s.view.diagonal().fill(3); }},
      {"copy_from", [](auto& s) { s.d.copy_from(s.values, Layout::row_major); }},
      {"copy_from to a row", [](auto& s) { s.d.block(1, 0, 1, 2).page(0).copy_from({1, 2}, Layout::col_major); }},
      {"at", [](auto& s) { return (s.a * s.b).at(1, 2); }},
      {"to_host", [](auto& s) { return s.b.block(1, 1, 3, 3).to_host(Layout::row_major); }},
      {"to_rows", [](auto& s) { return s.b.page(0).to_rows(); }},
      {"to the CPU and back", [](auto& s) { return (-s.b).to(cpu).to(current_device()); }},
      {"printing", [](auto& s) { return printed(s.b.page(0).block(0, 0, 2, 2)); }},
      {"printing a Scalar", [](auto& s) { return printed(sum(s.b)); }},

      {"Scalar from a number", [](auto& s) { s.scalar = 3; }},
      {"Scalar arithmetic", [](auto& s) { s.scalar = sqrt(s.scalar); }},
      {"Scalar from a matrix", [](auto& s) { s.scalar = s.b.block(0, 0, 1, 1); }},

      {"product", [](auto& s) { s.d = s.a * s.b; }},
      {"product in place", [](auto& s) { s.d = s.d * s.d; }},
      {"product in place, under a view", [](auto& s) { s.viewed *= s.b; }},
      {"product and sum", [](auto& s) { s.d = conj(s.a) * transpose(s.b) + s.b; }},
      {"sum of products", [](auto& s) { s.d = s.a * s.b + s.b * s.d - s.b * s.b; }},
      {"many products", [](auto& s) { s.d = many_products(s.d); }},
      {"Gram matrix", [](auto& s) { s.d = adjoint(s.b) * s.b; }},
      {"gemm", [](auto& s) { gemm(s.scalar, s.a, Op::adjoint, s.b, Op::none, 2, s.d); }},
      {"gemv", [](auto& s) { gemv(2, s.b, Op::transpose, s.column, 1, s.d.col(0)); }},
      {"geam", [](auto& s) { geam(2, s.d, Op::adjoint, 3, s.b, Op::none, s.d); }},
      {"+=", [](auto& s) { s.d += s.b; }},
      {"eye", [](auto& s) { s.d += eye; }},
      {"element function", [](auto& s) { s.d = exp(s.d); }},
      {"formula", [](auto& s) { s.d = hadamard(s.a * s.b, 1 - s.d); }},
      {"cast", [](auto& s) { return cast<Complex>(s.b); }},
      {"map", [](auto& s) { s.d = map([](auto x, auto y) { return x * y + 1; }, s.b, s.d); }},
      {"map_vector", [](auto& s) { return map_vector([](auto x) { return std::vector{x, x * x}; }, s.b); }},
      {"map_on_host", [](auto& s) { return map_on_host([](auto x) { return x + x; }, s.b); }},

      {"transpose in place", [](auto& s) { s.viewed = transpose(s.viewed); }},
      {"reshape", [](auto& s) { s.d = reshape(transpose(s.d), {s.n * s.pages, s.n}); }},
      {"broadcast", [](auto& s) { s.d = broadcast(s.d.col(1), s.shape); }},
      {"hconcat", [](auto& s) { s.d = hconcat(s.d, s.column); }},
      {"vconcat", [](auto& s) { return vconcat(s.a, s.b); }},
      {"to_pages", [](auto& s) { return to_pages(s.b.page(0), 1, s.n, Layout::row_major); }},
      {"from_pages", [](auto& s) { return from_pages(s.b, Layout::row_major); }},
      {"bias", [](auto& s) { s.d = remove_bias(add_bias(s.d), Edge::left); }},
      {"zero_bias", [](auto& s) { s.d = zero_bias(s.d); }},
      {"triangles", [](auto& s) { return lower_triangle(s.a) * upper_triangle(s.b); }},

      {"sum", [](auto& s) { s.scalar = sum(s.a * s.b); }},
      {"mean", [](auto& s) { return mean(s.b, Axis::each_row); }},
      {"min", [](auto& s) { return min(s.real); }},
      {"argmax", [](auto& s) { return argmax(s.real, Axis::each_column); }},
      {"dot", [](auto& s) { return dot(s.a, s.b); }},
      {"trace", [](auto& s) { return trace(s.a * s.b); }},
      {"norm", [](auto& s) { return norm(s.b, Norm::one); }},
      {"logsumexp", [](auto& s) { return logsumexp(s.real); }},
      {"softmax", [](auto& s) { return softmax(s.real, Axis::each_row); }},
      {"one_hot", [](auto& s) { return one_hot<double>(argmin(s.real, Axis::each_row), s.n); }},

      {"data", [](auto& s) { return s.d.data(); }},
      {"view_of", [](auto& s) { view_of(s.d.data(), s.shape, Layout::row_major) = s.d; }},
      {"host_gemm", [](auto& s) { multiply_on_host(s); }},
      {"host_product", [](auto& s) { return host_product(s.b.to(cpu), s.a.to(cpu), {cpu}); }},

      {"Arena", [](auto& /*s*/) { return Arena("a name that is too long to be stored in place"); }},
      {"Arena::allocate", [](auto& s) { return s.arena.allocate(100); }},
      {"record", [](auto& s) { return record([&] { s.d = s.d * s.b + s.d.ones(s.shape); }); }},
      {"record a graph's run", [](auto& s) { return record([&] { s.step.run(); }); }},
      {"Graph::run", [](auto& s) { s.step.run(); }},
      {"Graph::calls", [](auto& s) { return s.step.calls(); }},
  };
}

std::vector<Operation> solver_operations() {
  return {
      {"inverse", [](auto& s) { s.viewed = inverse(s.b); }},
      {"inverse of a singular matrix", [](auto& s) { expect_singular([&] { return inverse(s.singular); }); }},
      {"solve", [](auto& s) { return solve(s.b, s.column); }},
      {"solve with a singular matrix", [](auto& s) { expect_singular([&] { return solve(s.singular, s.a); }); }},
      {"right_divide", [](auto& s) { return right_divide(s.a, s.b); }},
      {"try_inverse", [](auto& s) { return try_inverse(s.b).x; }},
      {"try_solve", [](auto& s) { return try_solve(s.b, s.column).x; }},
      {"det", [](auto& s) { return det(s.b / (2 * s.n)); }},
      {"slogdet", [](auto& s) { return slogdet(s.b).log_abs; }},
      {"rcond", [](auto& s) { return rcond(s.b); }},
      {"adjugate", [](auto& s) { return adjugate(s.b / (2 * s.n)); }},
      {"cofactors", [](auto& s) { return cofactors(s.b / (2 * s.n)); }},
      {"minors", [](auto& s) { return minors(s.b / (2 * s.n)); }},
      {"lu", [](auto& s) { return lu(s.a).upper(); }},
      {"Lu::solve", [](auto& s) { return s.factors.solve(s.column); }},
      {"Lu::inverse", [](auto& s) { return s.factors.inverse(); }},
      {"Lu::slogdet", [](auto& s) { return s.factors.slogdet().log_abs; }},
      {"Lu::rcond", [](auto& s) { return s.factors.rcond(); }},
      {"Lu::lower", [](auto& s) { return s.factors.lower(); }},
      {"Lu::row_order", [](auto& s) { return s.factors.row_order(); }},
      {"solve_triangular", [](auto& s) { return solve_triangular(s.b, s.column, Triangle::upper); }},
      {"Cholesky::solve", [](auto& s) { return cholesky(s.a).solve(s.column); }},
      {"Cholesky::inverse", [](auto& s) { return cholesky(s.a).inverse(); }},
      {"try_cholesky", [](auto& s) { return try_cholesky(s.a).slogdet().log_abs; }},
      {"qr", [](auto& s) { return qr(s.b.block(0, 0, s.n, 3), Basis::full).q; }},
      {"svd", [](auto& s) { return svd(s.b).s; }},
      {"eigh", [](auto& s) { return eigh(s.a).values; }},
      {"eig", [](auto& s) { return sum(eig(s.b).values); }},
      {"lstsq", [](auto& s) { return lstsq(s.b.block(0, 0, s.n, 3), s.column); }},
      {"pinv", [](auto& s) { return pinv(s.b.block(0, 0, 3, s.n)); }},
      {"rank", [](auto& s) { return rank(s.singular); }},
      {"cond", [](auto& s) { return cond(s.b); }},
      {"expm", [](auto& s) { return expm(s.b / s.n); }},
      {"matrix_power", [](auto& s) { return matrix_power(s.b, -3); }},
      {"kron", [](auto& s) { return kron(s.b, s.b.block(0, 0, 2, 1)); }},
      {"record solvers side by side", [](auto& s) { return record([&] { s.d = try_inverse(s.a).x * det(s.b); }); }},
  };
}
// clang-format on

}  // namespace cayley::test
