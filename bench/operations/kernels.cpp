// Element functions, rearrangements, reductions and formulas. Each is its statement on the operands v, and its
// reference at a point p.
#include "operations/cross_entropy.hpp"
#include "operations/kernel.hpp"

namespace bench {
namespace {

using cy::Axis;
using cy::Edge;
using enum Role;
using P = const Point&;

constexpr double bandwidth_target = 0.85;

Family ahead_of_time(const char* group) {
  return {
      {group, {"8191x8193", "8191x8193:block"}, {"701x703"}, {"37x19", "5x7x3:block"}, InTargets::in_float_and_double},
      bandwidth_target};
}

Family formulas() {
  return {{"formulas", {"8191x8193"}, {"701x703"}, {"37x19"}, InTargets::in_float_and_double}, bandwidth_target};
}

Value cross_entropy_at(P p) {
  const double z = p[0].real();
  return std::log1p(std::exp(z)) - p[1].real() * z;
}

/// The entry here over the sum of a line of `count` entries, of which `entry(i)` is one.
Value softmax_at(P p, Index count, const std::function<Value(Index)>& entry) {
  double total = 0;
  for (Index i = 0; i < count; ++i) total += std::exp(entry(i).real());
  return std::exp(p[0].real()) / total;
}

template <class T>
class Kernels {
  using V = Views<T>;

 public:
  explicit Kernels(Catalog& catalog) : catalog_(catalog) {}

  void add_all() {
    add_element_functions();
    add_rearrangements();
    add_reductions();
    add_formulas();
    if constexpr (cy::RealElement<T>) add_network_functions();
  }

 private:
  template <class Statement>
  void add(const Family& family, const Kernel& kernel, Statement statement, Reference reference) {
    add_kernel<T>(catalog_, family, kernel, +statement, reference);
  }

  // clang-format off
  void add_element_functions() {
    const Family cheap = ahead_of_time("elementwise");
    add(cheap, {"negate", "c = -a", {full}},
        [](V v) { return -v[0]; }, [](P p) { return -p[0]; });
    add(cheap, {"one-minus", "c = 1 - a", {full}},
        [](V v) { return 1 - v[0]; }, [](P p) { return 1.0 - p[0]; });
    add(cheap, {"hadamard", "c = hadamard(a, b)", {full, full}},
        [](V v) { return hadamard(v[0], v[1]); }, [](P p) { return p[0] * p[1]; });

    const Family costly{.plan = cheap.plan, .range = {0.01, 1}};
    add(costly, {"sigmoid", "c = sigmoid(a)", {full}},
        [](V v) { return sigmoid(v[0]); }, [](P p) { return 1.0 / (1.0 + std::exp(-p[0])); });
    add(costly, {"log", "c = log(a)", {full}},
        [](V v) { return log(v[0]); }, [](P p) { return std::log(p[0]); });
  }

  void add_rearrangements() {
    const Family family = ahead_of_time("rearrange");
    add(family, {"bias-left", "c = add_bias(a, Edge::left)", {full}},
        [](V v) { return add_bias(v[0], Edge::left); },
        [](P p) { return p.col == 0 ? 1 : p.at(0, p.row, p.col - 1); });
    add(family, {"bias-right", "c = add_bias(a, Edge::right)", {full}},
        [](V v) { return add_bias(v[0], Edge::right); }, [](P p) { return p.col == p.cols() ? 1 : p[0]; });
    add(family, {"bias-top", "c = add_bias(a, Edge::top)", {full}},
        [](V v) { return add_bias(v[0], Edge::top); },
        [](P p) { return p.row == 0 ? 1 : p.at(0, p.row - 1, p.col); });
    add(family, {"bias-bottom", "c = add_bias(a, Edge::bottom)", {full}},
        [](V v) { return add_bias(v[0], Edge::bottom); }, [](P p) { return p.row == p.rows() ? 1 : p[0]; });
    add(family, {"zero-bias", "c = zero_bias(a, Edge::top)", {full}},
        [](V v) { return zero_bias(v[0], Edge::top); }, [](P p) { return p.row == 0 ? 0 : p[0]; });
    add(family, {"hconcat", "c = hconcat(a, b)", {full, full}},
        [](V v) { return hconcat(v[0], v[1]); },
        [](P p) { return p.col < p.cols() ? p[0] : p.at(1, p.row, p.col - p.cols()); });
    add(family, {"vconcat", "c = vconcat(a, b)", {full, full}},
        [](V v) { return vconcat(v[0], v[1]); },
        [](P p) { return p.row < p.rows() ? p[0] : p.at(1, p.row - p.rows(), p.col); });
    // The second operand only carries the other extent.
    add(family, {"broadcast-col", "c = broadcast(column, shape)", {one_column, one_row}},
        [](V v) { return broadcast(v[0], {v[0].rows(), v[1].cols(), v[0].pages()}); },
        [](P p) { return p.at(0, p.row, 0); });
    add(family, {"broadcast-row", "c = broadcast(row, shape)", {one_row, one_column}},
        [](V v) { return broadcast(v[0], {v[1].rows(), v[0].cols(), v[0].pages()}); },
        [](P p) { return p.at(0, 0, p.col); });
    add(family, {"transpose", "c = transpose(a)", {full}},
        [](V v) { return transpose(v[0]); }, [](P p) { return p.at(0, p.col, p.row); });
  }

  void add_reductions() {
    Family family = ahead_of_time("reductions");
    // Terms of one sign, so that leaving some out would show in the sum.
    family.range = {0, 1};
    const Reference entry = [](P p) { return p[0]; };
    add(family, {"sum", "sum(a)", {full}, Fold::sum}, [](V v) { return sum(v[0]); }, entry);
    add(family, {"sum-cols", "sum(a, Axis::each_column)", {full}, Fold::sum},
        [](V v) { return sum(v[0], Axis::each_column); }, entry);
    add(family, {"sum-rows", "sum(a, Axis::each_row)", {full}, Fold::sum},
        [](V v) { return sum(v[0], Axis::each_row); }, entry);
    add(family, {"dot", "dot(a, b)", {full, full}, Fold::sum},
        [](V v) { return dot(v[0], v[1]); }, [](P p) { return std::conj(p[0]) * p[1]; });
    add(family, {"norm", "norm(a)", {full}, Fold::root_of_sum},
        [](V v) { return norm(v[0]); }, [](P p) { return std::conj(p[0]) * p[0]; });
    if constexpr (cy::RealElement<T>) {
      add(family, {"max", "max(a)", {full}, Fold::max}, [](V v) { return max(v[0]); }, entry);
      add(family, {"argmax", "argmax(a)", {full}, Fold::argmax}, [](V v) { return argmax(v[0]); }, entry);
    }

    family.plan = {"reductions", {"1001x1001x64", "3x3x2000000"}, {"101x101x32", "3x3x20000"}, {"5x7x3"}};
    family.target.reset();
    add(family, {"sum-pages", "sum(a, Axis::across_pages)", {full}, Fold::sum},
        [](V v) { return sum(v[0], Axis::across_pages); }, entry);
  }

  void add_formulas() {
    Family family = formulas();
    family.range = {0, 1};
    add(family, {"fused-2", "f = square(a - b) + 1", {full, full}},
        [](V v) { return square(v[0] - v[1]) + 1; }, [](P p) { return (p[0] - p[1]) * (p[0] - p[1]) + 1.0; });
    add(family, {"fused-3", "f = hadamard(a, b) + 2 * c", {full, full, full}},
        [](V v) { return hadamard(v[0], v[1]) + 2 * v[2]; }, [](P p) { return p[0] * p[1] + 2.0 * p[2]; });
    add(family, {"fused-4", "f = hadamard(a + b, c - d)", {full, full, full, full}},
        [](V v) { return hadamard(v[0] + v[1], v[2] - v[3]); }, [](P p) { return (p[0] + p[1]) * (p[2] - p[3]); });
    add(family, {"fused-5", "f = hadamard(a, b) + hadamard(c, d) - e", {full, full, full, full, full}},
        [](V v) { return hadamard(v[0], v[1]) + hadamard(v[2], v[3]) - v[4]; },
        [](P p) { return p[0] * p[1] + p[2] * p[3] - p[4]; });
    add(family, {"fused-t", "f = hadamard(a, transpose(b)) + c", {full, turned, full}},
        [](V v) { return hadamard(v[0], transpose(v[1])) + v[2]; },
        [](P p) { return p[0] * p.at(1, p.col, p.row) + p[2]; });

    const Reference plain = [](P p) { return p[0] * p[1] + p[2]; };
    add(family, {"fused-cols", "sum(hadamard(a, b) + c, Axis::each_column)", {full, full, full}, Fold::sum},
        [](V v) { return sum(hadamard(v[0], v[1]) + v[2], Axis::each_column); }, plain);
    add(family, {"fused-rows", "sum(hadamard(a, b) + c, Axis::each_row)", {full, full, full}, Fold::sum},
        [](V v) { return sum(hadamard(v[0], v[1]) + v[2], Axis::each_row); }, plain);
    const Reference crossed = [](P p) { return p[0] * p.at(1, p.col, p.row); };
    add(family, {"fused-t-cols", "sum(hadamard(a, transpose(b)), Axis::each_column)", {full, turned}, Fold::sum},
        [](V v) { return sum(hadamard(v[0], transpose(v[1])), Axis::each_column); }, crossed);
    add(family, {"fused-t-rows", "sum(hadamard(a, transpose(b)), Axis::each_row)", {full, turned}, Fold::sum},
        [](V v) { return sum(hadamard(v[0], transpose(v[1])), Axis::each_row); }, crossed);

    const Family vectors{{"formulas", {"4095x4097"}, {"401x403"}, {"37x19"}}};
    add(vectors, {"map-vector", "map_vector of x, x^2, x^3 and x^4", {full}},
        [](V v) { return map_vector([](auto x) { return std::array{x, x * x, x * x * x, x * x * x * x}; }, v[0]); },
        [](P p) { return std::pow(p.operands[0](p.col, p.page % p.cols(), p.page / p.cols()), p.row + 1); });
  }

  void add_network_functions() {
    // One call and a wait, as peers.py times the other libraries.
    const Family loss{.plan = {"network", {"256", "8192"}, {"256"}, {"37x19"}, InTargets::in_double},
                      .pace = Pace::single};
    add(loss, {"xent-formula", "sum(-hadamard(y, log(h)) - hadamard(1 - y, log(1 - h))), h = sigmoid(z)",
               {full, full}, Fold::sum},
        [](V v) { return cross_entropy<T>(sigmoid(v[0]), v[1]); }, cross_entropy_at);
    add(loss, {"xent-builtin", "sum(sigmoid_cross_entropy(z, y))", {full, full}, Fold::sum},
        [](V v) { return sum(sigmoid_cross_entropy(v[0], v[1])); }, cross_entropy_at);

    const Family scores{.plan = {"network", {"60000x10", "8192"}, {"5000x10", "500"}, {"37x19"}},
                        .pace = Pace::single};
    add(scores, {"softmax-rows", "softmax(a, Axis::each_row)", {full}},
        [](V v) { return softmax(v[0], Axis::each_row); },
        [](P p) { return softmax_at(p, p.cols(), [&](Index j) { return p.at(0, p.row, j); }); });
    add(scores, {"softmax-cols", "softmax(a, Axis::each_column)", {full}},
        [](V v) { return softmax(v[0], Axis::each_column); },
        [](P p) { return softmax_at(p, p.rows(), [&](Index i) { return p.at(0, i, p.col); }); });
  }
  // clang-format on

  Catalog& catalog_;
};

}  // namespace

void add_kernels(Catalog& catalog) {
  for_each_type([&]<class T>(T) { Kernels<T>(catalog).add_all(); });
}

}  // namespace bench
