// Value semantics: copies, moves, addresses, and what goes stale.
#include <utility>

#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("a copy is independent", "[value]") {
  auto a = whole<TestType>({3, 4}, 1);
  const Reference before = host(a);
  const auto constructed = a;
  const Matrix<TestType> from_view = a.block(0, 0, 3, 4);
  const auto evaluated = eval(a);
  auto assigned = Matrix<TestType>::ones({7, 1, 2});
  assigned = a;
  a.fill(0);
  CHECK(same(constructed, before));
  CHECK(same(from_view, before));
  CHECK(same(evaluated, before));
  CHECK(same(assigned, before));
}

TEST_CASE("a matrix can be assigned itself or a part of itself", "[value][aliasing]") {
  Mat a{{1, 2, 3}, {4, 5, 6}};
  Mat& alias = a;
  a = alias;
  a = std::move(alias);
  CHECK(same(a, {{1, 2, 3}, {4, 5, 6}}));
  a = a.block(0, 1, 2, 2);
  a = vconcat(a, a.row(0));
  CHECK(same(a, {{2, 3}, {5, 6}, {2, 3}}));
  a = Mat();
  CHECK(a.shape() == Shape{0, 0});
}

TEST_CASE("a move is free when nothing refers to the destination", "[value]") {
  STATIC_REQUIRE(std::is_nothrow_move_constructible_v<Mat>);
  Mat source{{1, 2}};
  Mat destination{{0, 0}};
  const double* address = source.data();
  CHECK(allocations_in([&] { destination = Mat(std::move(source)); }) == 0);
  CHECK(destination.data() == address);
  source = -destination;
  CHECK(same(source, {{-1, -2}}));
}

TEST_CASE("assigning the same shape keeps an address that something refers to", "[value]") {
  Mat a{{1, 2}, {3, 4}};
  SECTION("a pointer") {
    const double* address = a.data();
    a = a * a;
    a = inverse(a);
    a = Mat::ones({2, 2});
    CHECK(a.data() == address);
  }
  SECTION("a view") {
    const View<double> row = a.row(1);
    a = a * a;
    CHECK(same(row, {{15, 22}}));
    a = Mat{{5, 6}, {7, 8}};
    CHECK(same(row, {{7, 8}}));
  }
  SECTION("a graph") {
    const Graph doubles = record([&] { a *= 2; });
    a = Mat{{5, 6}, {7, 8}};
    doubles.run();
    CHECK(same(a, {{10, 12}, {14, 16}}));
  }
}

TEST_CASE("after a change of shape, old views throw", "[value]") {
  Mat a = Mat::ones({2, 2});
  View<double> row = a.row(0);
  a = Mat::zeros({3, 3});
  CHECK_THROWS_AS(row.at(0, 0), StaleExpression);
  CHECK_THROWS_AS(row.fill(1), StaleExpression);
  CHECK_THROWS_AS(row.data(), StaleExpression);
  CHECK_THROWS_AS(sum(row), StaleExpression);
  CHECK(same(a, Reference::constant({3, 3}, 0)));
}

TEST_CASE("swapping matrices exchanges their storage, and views go with the entries", "[value]") {
  Mat a{{1, 2}};
  Mat b{{3}, {4}, {5}};
  const View<double> of_a = a;
  CHECK(allocations_in([&] { swap(a, b); }) == 0);
  CHECK(same(a, {{3}, {4}, {5}}));
  b.set(0, 0, 9);
  CHECK(same(of_a, {{9, 2}}));
  std::swap(a, b);
  CHECK(same(a, {{9, 2}}));
  CHECK(same(b, {{3}, {4}, {5}}));
}

TEST_CASE("an expression keeps its operands alive, and can be used many times", "[value]") {
  const Expr<double> e = Mat{{1, 2}} + Mat{{10, 20}};
  const Mat reuses_freed_memory = Mat::zeros({1, 2});
  CHECK(same(e, {{11, 22}}));
  CHECK(same(e * transpose(e), {{605}}));
}

TEST_CASE("an expression is stale once an operand was written", "[value]") {
  const std::vector<double> values{5, 6, 7, 8};
  const Mat other = Mat::ones({2, 2});
  const std::vector<std::function<void(Mat&)>> writes{
      [](Mat& a) { a.set(0, 0, 9); },
      [](Mat& a) { a.row(1).fill(9); },
      [](Mat& a) { a *= 2; },
      [](Mat& a) { a = a * a; },
      [](Mat& a) { a = Mat::zeros({2, 2}); },
      [](Mat& a) { a = Mat::zeros({3, 3}); },
      [](Mat& a) { swap(a.row(0), a.row(1)); },
      [&](Mat& a) { a = other; },
      [&](Mat& a) { a.copy_from(values, Layout::row_major); },
      [&](Mat& a) { gemm(1, other, Op::none, other, Op::none, 0, a); },
      [&](Mat& a) { record([&] { a += other; }).run(); },
  };
  for (std::size_t write = 0; write < writes.size(); ++write) {
    CAPTURE(write);
    Mat a{{1, 2}, {3, 4}};
    Mat destination = other;
    const Expr<double> e = a + other;
    writes[write](a);
    CHECK_THROWS_AS(destination = e, StaleExpression);
    CHECK_THROWS_AS(sum(e), StaleExpression);
    CHECK_THROWS_AS(det(e), StaleExpression);
    CHECK(same(destination, other));
  }
}

TEST_CASE("an expression is stale once its Scalar was written", "[value]") {
  Scalar<double> factor = 2;
  const Expr<double> e = factor * Mat::ones({2, 2});
  factor = 3;
  CHECK_THROWS_AS(eval(e), StaleExpression);
}

}  // namespace cayley::test
