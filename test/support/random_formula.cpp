#include "support/random_formula.hpp"

#include <cayley/cayley.hpp>

#include <array>
#include <random>

namespace cayley::test {

namespace {

/// Grows a tree from its root: each rule is given the shape to produce, and chooses the shapes of its operands.
template <Element T>
class Grower {
 public:
  explicit Grower(unsigned seed) : engine_(seed) {}

  RandomFormula<T> formula() {
    const Shape shape{extent(), extent(), pick(3) == 0 ? batch_pages : 1};
    Term root = grow(shape, 2 + pick(3));
    return {root.expr, std::move(root.value), root.error + 1, std::move(root.text), std::move(shared_)};
  }

 private:
  static constexpr Index batch_pages = 3;
  static constexpr std::array<Index, 8> extents{1, 2, 3, 5, 8, 17, 33, 67};
  static constexpr Index shared_extent = 76;  // Each level of the tree may add a bias edge.

  struct Term {
    Expr<T> expr;
    Reference value;
    double error = 0;  ///< A bound on each entry's, in epsilons.
    std::string text;
  };

  Index pick(Index count) { return static_cast<Index>(engine_() % static_cast<std::uint64_t>(count)); }
  unsigned next_seed() { return static_cast<unsigned>(engine_()); }
  Index extent() { return extents.at(pick(extents.size())); }
  Shape maybe_one_page(const Shape& shape) { return {shape.rows, shape.cols, pick(3) == 0 ? 1 : shape.pages}; }

  Term grow(const Shape& shape, Index depth) {
    static constexpr std::array rules{&Grower::unary,      &Grower::binary,  &Grower::binary,   &Grower::scaled,
                                      &Grower::transposed, &Grower::cut,     &Grower::repeated, &Grower::joined,
                                      &Grower::bias,       &Grower::product, &Grower::reduced,  &Grower::reused};
    return depth == 0 ? leaf(shape) : (this->*rules.at(pick(rules.size())))(shape, depth - 1);
  }

  Term leaf(const Shape& shape) {
    if (pick(4) == 0) {
      const Matrix<T> own = gaussian<T>(shape, next_seed());
      return {own, host(own), 0, "matrix"};
    }
    // Half of the views start in the corner, so that some coincide with the destination.
    const bool in_corner = pick(2) == 0;
    const Index row = in_corner ? 0 : pick(shared_extent - shape.rows + 1);
    const Index col = in_corner ? 0 : pick(shared_extent - shape.cols + 1);
    const ConstView<T> pages = shared_.page_range(pick(batch_pages - shape.pages + 1), shape.pages);
    const ConstView<T> view = shape.cols == 1 && pick(3) == 0 ? pages.diagonal().block(row, 0, shape.rows, 1)
                                                              : pages.block(row, col, shape.rows, shape.cols);
    return {view, host(view), 0, "view"};
  }

  /// An operation that rounds nothing.
  template <class F>
  static Term exactly(const char* name, const Term& a, const F& function) {
    return {function(a.expr), function(a.value), a.error, name + ("(" + a.text + ")")};
  }

  /// An operation that magnifies its operands' errors to `inherited`, and rounds its result.
  static Term rounded(const Expr<T>& expr, const Reference& value, double inherited, const std::string& text) {
    return {expr, value, inherited + 4 * largest(value), text};
  }

  static double product_error(const Term& a, const Term& b) {
    return a.error * largest(b.value) + b.error * largest(a.value) + a.error * b.error * epsilon<T>;
  }

  Term unary(const Shape& shape, Index depth) {
    const Term a = grow(shape, depth);
    switch (pick(6)) {
      case 0:
        return exactly("-", a, [](const auto& x) { return -x; });
      case 1:
        return exactly("conj", a, [](const auto& x) { return conj(x); });
      case 2:
        return exactly("lower_triangle", a, [](const auto& x) { return lower_triangle(x); });
      case 3:
        return rounded(square(a.expr), square(a.value), product_error(a, a), "square(" + a.text + ")");
      case 4:
        return rounded(1 - a.expr, 1 - a.value, a.error, "(1 - " + a.text + ")");
      default:  // On the real line the sigmoid shrinks errors; off it, it has poles.
        return rounded(cast<T>(sigmoid(abs(a.expr))), sigmoid(abs(a.value)), a.error + 4, "sigmoid|" + a.text + "|");
    }
  }

  Term combined(const Term& a, const Term& b) {
    const auto text = [&](const char* sign) { return "(" + a.text + sign + b.text + ")"; };
    switch (pick(3)) {
      case 0:
        return rounded(a.expr + b.expr, a.value + b.value, a.error + b.error, text(" + "));
      case 1:
        return rounded(a.expr - b.expr, a.value - b.value, a.error + b.error, text(" - "));
      default:
        return rounded(hadamard(a.expr, b.expr), hadamard(a.value, b.value), product_error(a, b), text(" .* "));
    }
  }

  Term binary(const Shape& shape, Index depth) {
    const Term a = grow(shape, depth);
    const Term b = grow(maybe_one_page(shape), depth);
    return pick(2) == 0 ? combined(a, b) : combined(b, a);
  }

  Term reused(const Shape& shape, Index depth) {
    const Term a = grow(shape, depth);
    return combined(combined(a, leaf(shape)), a);
  }

  Term scaled(const Shape& shape, Index depth) {
    const Term a = grow(shape, depth);
    const T factor = number<T>(0.5 * static_cast<double>(pick(7) - 3), 0.5);
    const Complex wide(factor);
    return rounded(factor * a.expr, wide * a.value, std::abs(wide) * a.error, "s * " + a.text);
  }

  Term transposed(const Shape& shape, Index depth) {
    const Term a = grow({shape.cols, shape.rows, shape.pages}, depth);
    switch (pick(4)) {
      case 0:
        return exactly("adjoint", a, [](const auto& x) { return adjoint(x); });
      case 1:
        return exactly("reshape", a, [&](const auto& x) { return reshape(x, shape); });
      default:
        return exactly("transpose", a, [](const auto& x) { return transpose(x); });
    }
  }

  Term cut(const Shape& shape, Index depth) {
    const Term a = grow({shape.rows + 1, shape.cols + 1, shape.pages}, depth);
    const Index row = pick(2);
    const Index col = pick(2);
    return exactly("block", a, [&](const auto& x) { return x.block(row, col, shape.rows, shape.cols); });
  }

  Term repeated(const Shape& shape, Index depth) {
    const Term a =
        grow(maybe_one_page({pick(2) == 0 ? 1 : shape.rows, pick(2) == 0 ? 1 : shape.cols, shape.pages}), depth);
    return exactly("broadcast", a, [&](const auto& x) { return broadcast(x, shape); });
  }

  Term joined(const Shape& shape, Index depth) {
    const bool sideways = pick(2) == 0;
    const Index length = sideways ? shape.cols : shape.rows;
    if (length == 1) return binary(shape, depth);
    const auto part = [&](Index n) {
      return sideways ? Shape{shape.rows, n, shape.pages} : Shape{n, shape.cols, shape.pages};
    };
    const Index split = 1 + pick(length - 1);
    const Term a = grow(part(split), depth);
    const Term b = grow(maybe_one_page(part(length - split)), depth);
    const auto join = [&](const auto& x, const auto& y) { return sideways ? hconcat(x, y) : vconcat(x, y); };
    return {join(a.expr, b.expr), join(a.value, b.value), std::max(a.error, b.error),
            "[" + a.text + (sideways ? ", " : "; ") + b.text + "]"};
  }

  Term bias(const Shape& shape, Index depth) {
    const Edge edge = std::array{Edge::left, Edge::right, Edge::top, Edge::bottom}.at(pick(4));
    const bool is_column = edge == Edge::left || edge == Edge::right;
    const auto operand = [&](Index change) {
      return grow({shape.rows + (is_column ? 0 : change), shape.cols + (is_column ? change : 0), shape.pages}, depth);
    };
    const Index choice = pick(3);
    if (choice == 0 && (is_column ? shape.cols : shape.rows) > 1) {
      return exactly("add_bias", operand(-1), [&](const auto& x) { return add_bias(x, edge); });
    }
    if (choice == 1) return exactly("remove_bias", operand(1), [&](const auto& x) { return remove_bias(x, edge); });
    return exactly("zero_bias", operand(0), [&](const auto& x) { return zero_bias(x, edge); });
  }

  Term product(const Shape& shape, Index depth) {
    const Index inner = extent();
    const Term a = grow({shape.rows, inner, shape.pages}, depth);
    const Term b = grow(maybe_one_page({inner, shape.cols, shape.pages}), depth);
    const double error = static_cast<double>(inner) * product_error(a, b) + 16 * largest(abs(a.value) * abs(b.value));
    return {a.expr * b.expr, a.value * b.value, error, "(" + a.text + " * " + b.text + ")"};
  }

  Term reduced(const Shape& shape, Index depth) {
    const Axis axis = std::array{Axis::each_column, Axis::each_row, Axis::across_pages}.at(pick(3));
    const Term a =
        grow({axis == Axis::each_column ? extent() : shape.rows, axis == Axis::each_row ? extent() : shape.cols,
              axis == Axis::across_pages ? batch_pages : shape.pages},
             depth);
    const bool of_each_page = axis != Axis::across_pages && pick(3) == 0;
    const double error = a.error + 16 * largest(a.value);
    if (of_each_page) {
      return {broadcast(mean(a.expr), shape), broadcast(mean(a.value), shape), error, "mean(" + a.text + ")"};
    }
    return {broadcast(mean(a.expr, axis), shape), broadcast(mean(a.value, axis), shape), error,
            "mean(" + a.text + ", axis)"};
  }

  std::mt19937_64 engine_;
  Matrix<T> shared_ = gaussian<T>({shared_extent, shared_extent, batch_pages}, next_seed());
};

}  // namespace

template <Element T>
RandomFormula<T> random_formula(unsigned seed) {
  return Grower<T>(seed).formula();
}

template RandomFormula<float> random_formula(unsigned);
template RandomFormula<double> random_formula(unsigned);
template RandomFormula<std::complex<float>> random_formula(unsigned);
template RandomFormula<Complex> random_formula(unsigned);

}  // namespace cayley::test
