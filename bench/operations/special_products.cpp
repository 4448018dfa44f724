// The products that have a faster way than the plain BLAS call, beside that call.
#include <cayley/cayley.hpp>

#include "baselines/baseline.hpp"
#include "catalog.hpp"

#include <algorithm>
#include <random>

namespace bench {
namespace {

using cy::Op;

/// C = op(A)·op(B), where C is m×n and the inner dimension is k.
template <class T>
struct Product {
  Product(const Input<T>& left, Op left_op, const Input<T>& right, Op right_op)
      : a(left),
        b(right),
        op_a(left_op),
        op_b(right_op),
        k(apply(op_a, a.host.shape).cols),
        c(cy::Matrix<T>::zeros({apply(op_a, a.host.shape).rows, apply(op_b, b.host.shape).cols})) {}

  static Product random(const Case& c, Index m, Index n, Index k, Op op_a, Op op_b, Range range = {}) {
    Inputs<T> inputs(c);
    const Input<T> a = inputs.random(apply(op_a, Shape(m, k)), range);
    return {a, op_a, inputs.random(apply(op_b, Shape(k, n)), range), op_b};
  }
  static Product random(const Case& c, Op op_a = Op::none, Op op_b = Op::none, Range range = {}) {
    return random(c, c.size.extent(0), c.size.extent(1), c.size.extent(2), op_a, op_b, range);
  }

  [[nodiscard]] static cy::Expr<T> operand(Op op, const Input<T>& input) {
    return op == Op::none ? cy::Expr<T>(input.view) : transpose(input.view);
  }
  [[nodiscard]] Call ours() {
    return {[this] { c = operand(op_a, a) * operand(op_b, b); }};
  }
  [[nodiscard]] Call direct() { return baseline<T>().product(1, a.view, op_a, b.view, op_b, 0, c); }

  [[nodiscard]] Residual residual() {
    sample(ours());
    return product_residual(result_of(c), 1, apply(op_a, a.host), apply(op_b, b.host), k, 0, a.host);
  }

  [[nodiscard]] Measurement measure(const Case& bench_case, std::optional<Target> target) {
    return {time_calls(ours(), direct(), Pace::back_to_back, bench_case.seconds),
            multiply_adds<T>(static_cast<double>(entry_count(c.shape())) * static_cast<double>(k)), residual(), target};
  }

  Input<T> a, b;
  Op op_a, op_b;
  Index k;
  cy::Matrix<T> c;
};

bool is_at_least(const Case& c, Index side) {
  return c.has_targets && std::min({c.size.extent(0), c.size.extent(1), c.size.extent(2)}) >= side;
}

template <class T>
Measurement measure_gram(const Case& c) {
  const Input<T> a = Inputs<T>(c).random(c.size.shape());
  return Product<T>(a, Op::none, a, Op::transpose).measure(c, at_least(1.6, is_at_least(c, 8192)));
}

template <class T>
Measurement measure_odd(const Case& c) {
  return Product<T>::random(c).measure(c, at_least(c.size.text() == "4097" ? 1.25 : 0.95, c.has_targets));
}

template <class T>
Measurement measure_tall(const Case& c) {
  return Product<T>::random(c).measure(c, at_least(c.size.extent(1) == 8 ? 1.7 : 0.95, c.has_targets));
}

template <class T>
Measurement measure_deep(const Case& c) {
  Product<T> p = Product<T>::random(c);
  const std::size_t bytes = bytes_of<T>(p.a.host.shape) + bytes_of<T>(p.b.host.shape);
  return {time_beside_copy(p.ours(), bytes, Pace::back_to_back, c.seconds), bytes_moved(bytes), p.residual(),
          at_least(0.7, c.has_targets)};
}

/// Also reports the error against a product in double, over that of the direct call.
Runner float_product(Op op_a, Op op_b, Range range) {
  return [=](const Case& c) {
    auto p = Product<float>::random(c, op_a, op_b, range);
    Measurement m = p.measure(c, at_least(2, is_at_least(c, 4096)));
    const cy::Matrix<double> exact =
        cast<double>(Product<float>::operand(op_a, p.a)) * cast<double>(Product<float>::operand(op_b, p.b));
    const auto error_of = [&](const Call& call) {
      sample(call);
      return norm(cast<double>(p.c) - exact).value();
    };
    m.figures.push_back({"error_ratio", error_of(p.ours()) / error_of(p.direct()), at_most(1.5, c.has_targets)});
    return m;
  };
}

Measurement measure_fallback(const Case& c) {
  const auto p = Product<float>::random(c);
  return Product<float>(Inputs<float>::scaled(p.a, 0x1p60), Op::none, p.b, Op::none)
      .measure(c, at_least(1 / 1.1, is_at_least(c, 4096)));
}

template <class T>
Measurement measure_chain(const Case& c) {
  const Index n = c.size.extent(0);
  const auto p = Product<T>::random(c, n, n, n, Op::none, Op::none);
  const Input<T> x = Inputs<T>(c).random({n, 1});
  cy::Matrix<T> y;
  const Call ours{[&] { y = p.a.view * p.b.view * x.view; }};
  const Timing timing = time_calls(ours, {[&] { y = eval(p.a.view * p.b.view) * x.view; }, "left to right"},
                                   Pace::back_to_back, c.seconds);
  sample(ours);
  const std::vector<T> inner = eval(p.b.view * x.view).to_host(cy::Layout::col_major);
  const auto bx = [&](Index row, Index /*col*/, Index /*page*/) { return Value(inner[static_cast<std::size_t>(row)]); };
  return {timing, bytes_moved(2 * bytes_of<T>({n, n})), product_residual(result_of(y), 1, p.a.host, bx, n, 0, bx),
          at_least(20, is_at_least(c, 4096))};
}

template <class T>
Measurement measure_trace(const Case& c) {
  const Index n = c.size.extent(0);
  const auto p = Product<T>::random(c, n, n, n, Op::none, Op::none);
  cy::Scalar<T> result = trace(p.a.view * p.b.view);
  const auto terms = [&](Index i, Index j, Index page) { return p.a.host(i, j, page) * p.b.host(j, i, page); };
  const Residual residual = reduction_residual(result_of<T>(result), Fold::sum, {n, n}, terms);
  return {time_calls({[&] { result = trace(p.a.view * p.b.view); }}, {[&] { result = dot(p.a.view, p.b.view); }, "dot"},
                     Pace::back_to_back, c.seconds),
          bytes_moved(2 * bytes_of<T>({n, n})), residual, at_least(0.5, is_at_least(c, 4096))};
}

/// The size is the number of shapes by the most entries in a matrix. The row is that of the shape with the worst ratio.
template <class T>
Measurement measure_random_shapes(const Case& c) {
  constexpr double allowance = 2e-6;
  const auto most_entries = static_cast<double>(c.size.extent(1));
  std::mt19937 random(type_index<T>);
  std::uniform_real_distribution<double> exponent(0, std::log(most_entries));
  std::optional<Measurement> worst;
  for (Index done = 0; done < c.size.extent(0);) {
    const double m = std::exp(exponent(random));
    const double n = std::exp(exponent(random));
    const double k = std::exp(exponent(random));
    const double largest = std::max({m * n, m * k, k * n});
    if (largest > most_entries || largest * 1000 < most_entries) continue;
    const auto op = [&] { return random() % 2 == 0 ? Op::none : Op::transpose; };
    const Op op_a = op();
    Measurement next = Product<T>::random(c, Index(m), Index(n), Index(k), op_a, op()).measure(c, {});
    const double ratio = (next.timing.baseline_seconds.value() + allowance) / next.timing.seconds;
    next.figures = {{"with_2us", ratio, at_least(0.95, c.has_targets)},
                    {"m", std::floor(m)},
                    {"n", std::floor(n)},
                    {"k", std::floor(k)}};
    if (!next.residual.is_good()) return next;
    if (!worst || ratio < worst->figures[0].value) worst = std::move(next);
    ++done;
  }
  return worst.value();
}

}  // namespace

void add_special_products(Catalog& catalog) {
  const auto plan = [](std::vector<std::string> gpu_sizes, const char* cpu_size, const char* tiny_size,
                       InTargets targets = InTargets::in_double) {
    return Plan{"special", std::move(gpu_sizes), {cpu_size}, {tiny_size}, targets};
  };
  for_each_type([&]<class T>(T) {
    catalog.add<T>(plan({"8192"}, "400", "7x19"), "gram", "c = a * transpose(a)", measure_gram<T>);
    catalog.add<T>(plan({"2049", "3001", "4097"}, "401", "19"), "gemm-odd", "c = a * b", measure_odd<T>);
    catalog.add<T>(plan({"8388608x8x8", "16x4000001x16"}, "100000x8x8", "19x3x2"), "gemm-tall", "c = a * b",
                   measure_tall<T>);
    catalog.add<T>(plan({"16x16x8388608"}, "16x16x100000", "3x2x19"), "gemm-deep", "c = a * b", measure_deep<T>);
    catalog.add<T>(plan({"4096"}, "400", "19"), "chain", "y = a * b * x", measure_chain<T>);
    catalog.add<T>(plan({"4096"}, "400", "19"), "trace", "trace(a * b)", measure_trace<T>);
    catalog.add<T>(plan({"50x30000000"}, "10x100000", "3x100", InTargets::in_float_and_double), "gemm-random",
                   "the worst of COUNTxENTRIES seeded shapes and flags", measure_random_shapes<T>);
  });
  const Plan floats = plan({"4096", "5001", "8192"}, "400", "7x5x19", InTargets::in_float_and_double);
  catalog.add<float>(floats, "sgemm", "c = a * b", float_product(Op::none, Op::none, {}));
  catalog.add<float>(floats, "sgemm-tn", "c = transpose(a) * b, all positive",
                     float_product(Op::transpose, Op::none, {0, 1}));
  catalog.add<float>(floats, "sgemm-nt", "c = a * transpose(b)", float_product(Op::none, Op::transpose, {}));
  catalog.add<float>(floats, "sgemm-tt", "c = transpose(a) * transpose(b)",
                     float_product(Op::transpose, Op::transpose, {}));
  catalog.add<float>(floats, "sgemm-fallback", "c = a * b, where a is too large to split", measure_fallback);
}

}  // namespace bench
