// A chain of products is put in its cheapest order as it is built.
#include "core/checks.hpp"
#include "formula/term.hpp"

#include <algorithm>

namespace cayley::detail {
namespace {

/// Counted with every repetition, so that a power built by squaring is never spelled out.
constexpr int most_products = 32;

NodePtr as_written(const char* operation, const NodePtr& a, const NodePtr& b) {
  const Shape shape(a->shape.rows, b->shape.cols, pair_pages(operation, a->shape, b->shape));
  return make_node(operation, Node::Kind::product, a->type, shape, std::array{a, b});
}

double multiplications(const Shape& a, const Shape& b) {
  return static_cast<double>(count(a.pages >= b.pages ? a : b)) *
         static_cast<double>(a.pages >= b.pages ? b.cols : a.rows);
}

/// Another order would lose the exact symmetry.
bool is_gram(const NodePtr& a, const NodePtr& b) {
  const Term left = peel_operand({&a}, 1);
  const Term right = peel_operand({&b}, 1);
  return *left.core == *right.core && left.transposed != right.transposed;
}

class Chain {
 public:
  Chain(const char* operation, const NodePtr& a, const NodePtr& b)
      : operation_(operation), written_cost_(multiplications(a->shape, b->shape)) {
    add({&a});
    add({&b});
  }

  /// Null if the order as written is as cheap as any.
  [[nodiscard]] NodePtr reordered() {
    const std::size_t size = links_.size();
    if (size == 2) return nullptr;
    runs_.resize(size * size);
    for (std::size_t last = 0; last < size; ++last) {
      run(last, last) = {links_[last].shape(), 0, 0};
      for (std::size_t first = last; first-- > 0;) choose_split(first, last);
    }
    return run(0, size - 1).cost < written_cost_ ? build(0, size - 1) : nullptr;
  }

 private:
  /// The cheapest way to the product of some neighbouring links: those up to `split`, times the others.
  struct Run {
    Shape shape;
    double cost;
    std::size_t split;
  };

  void add(const Term& term) {
    const Term peeled = peel_operand(term, 1);
    if (peeled.node().kind != Node::Kind::product) return links_.push_back(term);
    const auto& operands = peeled.node().slots;
    written_cost_ += multiplications(operands[0]->shape, operands[1]->shape);
    add({&operands[peeled.transposed ? 1 : 0], peeled.factor, peeled.transposed, peeled.conjugated});
    add({&operands[peeled.transposed ? 0 : 1], 1, peeled.transposed, peeled.conjugated});
  }

  Run& run(std::size_t first, std::size_t last) { return runs_[first * links_.size() + last]; }

  void choose_split(std::size_t first, std::size_t last) {
    for (std::size_t split = first; split < last; ++split) {
      const Run& left = run(first, split);
      const Run& right = run(split + 1, last);
      const double cost = left.cost + right.cost + multiplications(left.shape, right.shape);
      if (split > first && cost >= run(first, last).cost) continue;
      run(first, last) = {
          {left.shape.rows, right.shape.cols, std::max(left.shape.pages, right.shape.pages)}, cost, split};
    }
  }

  [[nodiscard]] NodePtr build(std::size_t first, std::size_t last) {
    if (first == last) return as_formula(links_[first]);
    const std::size_t split = run(first, last).split;
    return as_written(operation_, build(first, split), build(split + 1, last));
  }

  const char* operation_;
  double written_cost_;
  std::vector<Term> links_;
  std::vector<Run> runs_;
};

}  // namespace

NodePtr product(const char* operation, const NodePtr& a, const NodePtr& b) {
  if (a->shape.cols != b->shape.rows) {
    fail(operation, "cannot multiply {} by {}: the columns of the first must be as many as the rows of the second",
         a->shape, b->shape);
  }
  NodePtr written = as_written(operation, a, b);
  if (written->products == 1 || written->products > most_products || count(written->shape) == 0) return written;
  NodePtr cheaper = is_gram(a, b) ? nullptr : Chain(operation, a, b).reordered();
  return cheaper ? cheaper : written;
}

}  // namespace cayley::detail
