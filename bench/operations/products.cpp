// Products and sums through the operators, beside the one BLAS call that each should be.
#include <cayley/cayley.hpp>

#include "baselines/baseline.hpp"
#include "catalog.hpp"

namespace bench {
namespace {

using cy::Op;

template <class T>
using Statement = void (*)(const cy::ConstView<T>& a, const cy::ConstView<T>& b, cy::Matrix<T>& c);

/// What a statement must lower to: C = α·op(A)·B + β·C for a product, and C = α·A + β·op(B) for a sum.
struct Form {
  double alpha;
  Op op;
  double beta;
};

/// Checks one run of each call, times them, and sets the targets that the size of A calls for.
Measurement compare(const Case& c, const Shape& a, const Call& ours, const Call& direct, const Work& work,
                    const std::function<void()>& reset, const std::function<Residual()>& residual) {
  constexpr Index large_side = 2048;
  constexpr Index small_side = 64;
  const auto run_and_check = [&](const Call& call) {
    reset();
    sample(call);
    return residual();
  };
  require_right_baseline(direct.name, run_and_check(direct));
  const Residual checked = run_and_check(ours);

  Measurement m{time_calls(ours, direct, Pace::back_to_back, c.seconds), work, checked,
                at_least(0.97, c.has_targets && std::min(a.rows, a.cols) >= large_side)};
  if (entry_count(a) <= small_side * small_side) {
    const double added = m.timing.seconds - m.timing.baseline_seconds.value_or(0);
    m.figures.push_back({"added_us", 1e6 * added, at_most(2, c.has_targets)});
    m.add_steady_state(c);
  }
  return m;
}

template <class T>
Measurement product(const Case& c, const Shape& a_shape, Index cols, Form form, Statement<T> statement) {
  Inputs<T> inputs(c);
  const Input<T> a = inputs.file_or_random(a_shape);
  const Shape left = apply(form.op, a.host.shape);
  const Input<T> b = inputs.random({left.cols, cols, left.pages});
  const Input<T> before = inputs.random({left.rows, cols, left.pages});
  cy::Matrix<T> result = before.view;

  const Work work = cols == 1 ? bytes_moved(bytes_of<T>(left))
                              : multiply_adds<T>(static_cast<double>(entry_count(left)) * static_cast<double>(cols));
  return compare(
      c, left, {[&] { statement(a.view, b.view, result); }},
      baseline<T>().product(T(form.alpha), a.view, form.op, b.view, Op::none, T(form.beta), result), work,
      [&] { result = before.view; },
      [&] {
        return product_residual(result_of(result), form.alpha, apply(form.op, a.host), b.host, left.cols, form.beta,
                                before.host);
      });
}

template <class T>
Runner matrix_product(Form form, Statement<T> statement) {
  return [=](const Case& c) {
    const Shape left{c.size.extent(0), c.size.extent(2), c.size.pages(3)};
    return product<T>(c, apply(form.op, left), c.size.extent(1), form, statement);
  };
}

template <class T>
Runner vector_product(Form form, Statement<T> statement) {
  return [=](const Case& c) { return product<T>(c, c.size.shape(), 1, form, statement); };
}

template <class T>
Runner scaled_sum(Form form, Statement<T> statement) {
  return [=](const Case& c) {
    Inputs<T> inputs(c);
    const Input<T> a = inputs.file_or_random(c.size.shape());
    const Shape shape = a.host.shape;
    const Input<T> b = inputs.random(apply(form.op, shape));
    auto result = cy::Matrix<T>::zeros(shape);

    const auto expected = [&, right = apply(form.op, b.host)](Index row, Index col, Index page) {
      return form.alpha * a.host(row, col, page) + form.beta * right(row, col, page);
    };
    return compare(
        c, shape, {[&] { statement(a.view, b.view, result); }},
        baseline<T>().sum(T(form.alpha), a.view, T(form.beta), b.view, form.op, result),
        bytes_moved(3 * bytes_of<T>(shape)), [&] { result.fill(T(0)); },
        [&] { return entry_residual(result_of(result), expected); });
  };
}

}  // namespace

void add_products(Catalog& catalog) {
  const Plan gemm{
      "products", {"16", "1000", "4096", "8192"}, {"16", "400"}, {"7x5x19", "3x4x2:block"}, InTargets::in_double, true};
  const Plan level2{"products", {"16", "8191x8193"}, {"16", "1001x1003"}, {"7x19", "4x3x2:block"}, InTargets::in_double,
                    true};

  for_each_type([&]<class T>(T) {
    catalog.add<T>(gemm, "gemm", "c = a * b",
                   matrix_product<T>({1, Op::none, 0}, [](auto& a, auto& b, auto& c) { c = a * b; }));
    catalog.add<T>(
        gemm, "gemm-t", "c = 2 * transpose(a) * b + c",
        matrix_product<T>({2, Op::transpose, 1}, [](auto& a, auto& b, auto& c) { c = 2 * transpose(a) * b + c; }));
    catalog.add<T>(level2, "gemv", "y = a * x",
                   vector_product<T>({1, Op::none, 0}, [](auto& a, auto& x, auto& y) { y = a * x; }));
    catalog.add<T>(level2, "gemv-t", "y = transpose(a) * x",
                   vector_product<T>({1, Op::transpose, 0}, [](auto& a, auto& x, auto& y) { y = transpose(a) * x; }));
    catalog.add<T>(level2, "geam", "c = 2 * a + 3 * b",
                   scaled_sum<T>({2, Op::none, 3}, [](auto& a, auto& b, auto& c) { c = 2 * a + 3 * b; }));
    catalog.add<T>(level2, "geam-t", "c = a - 3 * transpose(b)",
                   scaled_sum<T>({1, Op::transpose, -3}, [](auto& a, auto& b, auto& c) { c = a - 3 * transpose(b); }));
  });
}

}  // namespace bench
