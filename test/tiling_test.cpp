// Maps and reductions on shapes that a GPU tiles in different ways. Whole numbers make every result exact.
#include "support/suite.hpp"

namespace cayley::test {

namespace {

// clang-format off
constexpr std::array<Shape, 36> shapes{{
    {1, 1}, {2, 3}, {64, 64}, {256, 32},                         // tiny, and whole tiles
    {70'001, 1}, {20'011, 3}, {1025, 9},                         // long columns
    {1, 70'001}, {2, 9001}, {3, 10'007}, {7, 1031}, {31, 517},   // one row, and few rows
    {15, 15}, {17, 15}, {16, 130}, {130, 17}, {63, 65},          // around 16 and 64 a side, for transposes
    {65, 63, 3}, {129, 131}, {301, 257},
    {1, 1, 70'001}, {2, 2, 5003}, {3, 5, 1031}, {1, 9, 301},     // tiny pages, and more of them than a grid has rows
    {2, 1, 65'536}, {17, 19, 33}, {33, 1, 77},
    {5003, 2, 3}, {2, 5003, 3},                                  // long lines in a few pages
    {49'151, 3}, {49'153, 3}, {7, 2, 4700},                      // short folds, from 16,384 results for each term
    {135, 301}, {271, 283},                                      // columns that would leave warps half empty
    {37, 2051},                                                  // a transpose with long columns
    {200, 1, 1500},                                              // more blocks for a result than one merge takes
}};
// clang-format on

/// Runs `check` on every shape, with a dense operand and with a misaligned view.
template <class T>
void on_every_shape(const std::function<void(const ConstView<T>&, const Reference&)>& check) {
  for (const Shape& shape : shapes) {
    CAPTURE(shape);
    const Reference values = whole(shape, 1, field_of<T>);
    for (const ConstView<T>& a : {ConstView<T>(upload<T>(values)), ConstView<T>(embedded<T>(values))}) {
      CAPTURE(a.leading_dimension());
      check(a, values);
    }
  }
}

}  // namespace

CAYLEY_TEST_ALL("single maps on every tiling", "[tiling]") {
  using T = TestType;
  on_every_shape<T>([](const ConstView<T>& a, const Reference& r) {
    CHECK(same(-a, -r));
    CHECK(same(transpose(a), transpose(r)));
    CHECK(same(adjoint(a), conj(transpose(r))));
    CHECK(same(a.col(0) * adjoint(a.col(0).block(0, 0, 1, 1)), r.col(0) * conj(r.block(0, 0, 1, 1))));
    CHECK(same(hadamard(a, a.page(0)), hadamard(r, r.page(0))));
    CHECK(same(broadcast(a.row(0), a.shape()), broadcast(r.row(0), r.shape())));
    CHECK(same(broadcast(a.col(0), a.shape()), broadcast(r.col(0), r.shape())));
    CHECK(same(hconcat(a, a.col(0)), hconcat(r, r.col(0))));
    CHECK(same(add_bias(a, Edge::top), add_bias(r, Edge::top)));

    auto outer = Matrix<T>::zeros({r.cols() + 1, r.rows() + 1, r.pages()});
    outer.block(1, 0, r.cols(), r.rows()) = transpose(a);
    CHECK(same(outer, Reference::constant(outer.shape(), 0).with(transpose(r), 1, 0)));
  });
}

CAYLEY_TEST_ALL("fused maps on every tiling", "[tiling]") {
  using T = TestType;
  const auto mixed = [](const auto& x, const auto& flipped) {
    return hadamard(x, transpose(flipped)) - hadamard(broadcast(x.row(0), x.shape()), broadcast(x.col(0), x.shape()));
  };
  const auto joined = [](const auto& x) { return add_bias(vconcat(square(x), -x.row(0)), Edge::left); };
  on_every_shape<T>([&](const ConstView<T>& a, const Reference& r) {
    const Reference flipped = whole({r.cols(), r.rows(), r.pages()}, 2, field_of<T>);
    CHECK(same(mixed(a, upload<T>(flipped)), mixed(r, flipped)));
    CHECK(same(joined(a), joined(r)));
  });
}

CAYLEY_TEST_ALL("sums on every tiling", "[tiling]") {
  using T = TestType;
  on_every_shape<T>([](const ConstView<T>& a, const Reference& r) {
    CHECK(same(sum(a), sum(r)));
    CHECK(close_each(mean(a), mean(r), 2));
    CHECK(close_each(norm(a), norm(r), 4));
    for (const Axis axis : all_axes) {
      CAPTURE(axis);
      CHECK(same(sum(a, axis), sum(r, axis)));
      CHECK(close_each(mean(a, axis), mean(r, axis), 2));
      CHECK(close_each(square(norm(a, axis)), sum(hadamard(r, conj(r)), axis), 8));
    }
    CHECK(same(sum(transpose(a), Axis::each_row), transpose(sum(r, Axis::each_column))));
  });
}

CAYLEY_TEST_REAL("folds of many columns or of many tiny pages agree with those of the transpose", "[tiling]") {
  using M = Matrix<TestType>;
  for (const Shape shape : {Shape{1501, 2049}, Shape{513, 8193}, Shape{517, 3, 2741}, Shape{11, 8, 12'001},
                            Shape{67, 37, 701}, Shape{131, 35, 503}}) {
    CAPTURE(shape);
    const M a = floor(1000 * M::uniform(shape, 1));
    const M flipped = transpose(a);
    for (const auto& [axis, across] :
         {std::pair{Axis::each_column, Axis::each_row}, {Axis::each_row, Axis::each_column}}) {
      CHECK(same(sum(a, axis), transpose(sum(flipped, across))));
      CHECK(same(min(a, axis), transpose(min(flipped, across))));
      CHECK(same(argmax(a, axis), transpose(argmax(flipped, across))));
    }
  }
}

CAYLEY_TEST_ALL("fused sums on every tiling", "[tiling]") {
  using T = TestType;
  on_every_shape<T>([](const ConstView<T>& a, const Reference& r) {
    const Reference flipped = whole({r.cols(), r.rows(), r.pages()}, 2, field_of<T>);
    const Expr<T> formula = hadamard(a, transpose(upload<T>(flipped))) - a;
    const Reference expected = hadamard(r, transpose(flipped)) - r;
    CHECK(same(sum(formula), sum(expected)));
    for (const Axis axis : all_axes) {
      CAPTURE(axis);
      CHECK(same(sum(formula, axis), sum(expected, axis)));
    }
  });
}

CAYLEY_TEST_REAL("extremes on every tiling", "[tiling]") {
  using T = TestType;
  const auto check = [](const Expr<T>& a, const Reference& r) {
    CHECK(same(min(a), min(r)));
    CHECK(same(max(a), max(r)));
    CHECK(same(argmin(a), argmin(r)));
    CHECK(same(argmax(a), argmax(r)));
    for (const Axis axis : all_axes) {
      CAPTURE(axis);
      CHECK(same(min(a, axis), min(r, axis)));
      CHECK(same(max(a, axis), max(r, axis)));
      CHECK(same(argmin(a, axis), argmin(r, axis)));
      CHECK(same(argmax(a, axis), argmax(r, axis)));
    }
  };
  // Whole numbers tie, so the first must win. Distinct ones put the winner anywhere.
  on_every_shape<T>(check);
  for (const Shape& shape : shapes) {
    CAPTURE(shape);
    const auto a = gaussian<T>(shape, 2);
    check(a, host(a));
    CHECK(same(argmax(transpose(a)), argmax(transpose(host(a)))));
  }
}

}  // namespace cayley::test
