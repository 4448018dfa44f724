// The solvers and products again, on many small pages, with the targets for batches.
#include <cayley/cayley.hpp>

#include <algorithm>
#include <array>
#include <format>

#include "baselines/baseline.hpp"
#include "catalog.hpp"

namespace bench {
namespace {

/// 2²⁵ entries, which no cache holds, or else 2²⁰ pages.
Index pages_of_full_batch(Index n) { return std::clamp<Index>((Index{1} << 25) / (n * n), 1, 1 << 20); }

/// A size that is one number N stands for a full batch. N is repeated for each of the `sides` before the pages.
Case with_pages(Case c, int sides) {
  if (c.size.text().contains('x')) return c;
  const Index n = c.size.extent(0);
  std::string text;
  for (int side = 0; side < sides; ++side) text += std::format("{}x", n);
  c.size = Size(std::format("{}{}{}", text, pages_of_full_batch(n), c.size.is_block() ? ":block" : ""));
  return c;
}

/// How many times as fast as cuBLAS each call is to be, for a full batch of pages up to a size.
struct Band {
  Index largest;
  double inverse, det, solve;
};

constexpr std::array<Band, 5> bands{
    {{2, 1.6, 1.5, 3}, {7, 2.8, 2, 3}, {32, 4.5, 2, 3}, {64, 4.5, 2, 2}, {128, 3, 2, 2}}};

template <class T>
Runner batch_solver(const Runner& solver, double Band::* ratio) {
  return [=](const Case& given) {
    const Case c = with_pages(given, 2);
    const Shape a = c.size.shape();
    Measurement m = solver(c);
    const auto band = std::ranges::find_if(bands, [&](const Band& b) { return a.rows <= b.largest; });
    if (band == bands.end() || a.pages == 1 || cy::current_route() == cy::Route::vendor) return m;
    const bool is_in_table = a.pages >= pages_of_full_batch(a.rows) && a.rows >= (std::is_same_v<T, double> ? 2 : 3);
    m.target = at_least((*band).*ratio, c.has_targets && is_in_table);
    return m;
  };
}

/// Of a copy that reads and writes that many bytes in all, back to back as the products are.
double copy_seconds(std::size_t bytes, int calls) {
  const auto from = cy::Matrix<float>::uniform({std::max<std::size_t>(1, bytes / (2 * sizeof(float))), 1}, 1);
  cy::Matrix<float> to = from;
  const Call copy = baseline<float>().copy(from, to);
  return median({sample(copy, calls), sample(copy, calls), sample(copy, calls)});
}

/// Adds the product's bandwidth, as a fraction of that of a copy which moves as many bytes.
template <class T>
void add_bandwidth(Measurement& m, const Case& c, Index entries_per_page, Index pages, Index longest_side) {
  const double copy = copy_seconds(bytes_of<T>({entries_per_page, 1, pages}), m.timing.calls_per_sample);
  const bool applies =
      c.has_targets && std::is_same_v<T, double> && longest_side <= 16 && pages >= pages_of_full_batch(longest_side);
  m.figures.push_back({"of_copy", copy / m.timing.seconds, at_least(0.8, applies)});
}

/// `passes_over_c` is 2 for a product that is added to C.
template <class T>
Runner batch_product(const Runner& product, Index passes_over_c) {
  return [=](const Case& given) {
    const Case c = with_pages(given, 3);
    const Index rows = c.size.extent(0);
    const Index cols = c.size.extent(1);
    const Index inner = c.size.extent(2);
    Measurement m = product(c);
    add_bandwidth<T>(m, c, (rows + cols) * inner + passes_over_c * rows * cols, c.size.pages(3),
                     std::max({rows, cols, inner}));
    return m;
  };
}

template <class T>
Runner batch_vector_product(const Runner& product) {
  return [=](const Case& given) {
    const Case c = with_pages(given, 2);
    const auto [rows, cols, pages] = c.size.shape();
    Measurement m = product(c);
    add_bandwidth<T>(m, c, rows * cols + rows + cols, pages, std::max(rows, cols));
    return m;
  };
}

template <class T>
Measurement measure_one_against_many(const Case& given) {
  const Case c = with_pages(given, 3);
  Inputs<T> inputs(c);
  const Input<T> a = inputs.random({c.size.extent(0), c.size.extent(2)});
  const Input<T> b = inputs.random({c.size.extent(2), c.size.extent(1), c.size.pages(3)});
  cy::Matrix<T> result = a.view * b.view;
  const std::size_t bytes = bytes_of<T>(b.host.shape) + bytes_of<T>(result.shape());
  const Timing timing = time_beside_copy({[&] { result = a.view * b.view; }}, bytes, Pace::back_to_back, c.seconds);
  const auto left = [&](Index row, Index col, Index /*page*/) { return a.host(row, col, 0); };
  return {timing, bytes_moved(bytes), product_residual(result_of(result), 1, left, b.host, a.view.cols(), 0, b.host)};
}

}  // namespace

void add_batches(Catalog& catalog) {
  const Plan solvers{"batches",
                     {"2", "3", "4", "8", "16", "32", "64", "128"},
                     {"8x8x1000"},
                     {"5x5x7"},
                     InTargets::in_float_and_double};
  const Plan products{
      "batches", {"2", "3", "4", "8", "16"}, {"8x8x8x1000"}, {"3x4x5x7"}, InTargets::in_float_and_double};
  Plan vector_products = products;
  vector_products.cpu_sizes = solvers.cpu_sizes;
  vector_products.tiny_sizes = solvers.tiny_sizes;

  for_each_type([&]<class T>(T) {
    const auto add = [&](const Plan& plan, const std::string& name, const auto& adapt, auto... arguments) {
      const Operation single = *catalog.select({name}).front();
      catalog.add<T>(plan, ("batch-" + name).c_str(), single.statement.c_str(),
                     adapt(single.runners[type_index<T>], arguments...));
    };
    add(solvers, "inverse", batch_solver<T>, &Band::inverse);
    add(solvers, "det", batch_solver<T>, &Band::det);
    add(solvers, "solve", batch_solver<T>, &Band::solve);
    add(products, "gemm", batch_product<T>, 1);
    add(products, "gemm-t", batch_product<T>, 2);
    add(vector_products, "gemv", batch_vector_product<T>);
    catalog.add<T>(products, "batch-gemm-one", "c = a * b, where a has one page", measure_one_against_many<T>);
  });
}

}  // namespace bench
