// Which back-end calls a statement makes.
#include <algorithm>

#include "support/suite.hpp"

namespace cayley::test {

/// The statement makes exactly these calls.
#define CHECK_CALLS(statement, ...) CHECK(record([&] { statement; }).calls() == Calls{__VA_ARGS__})

CAYLEY_TEST_ALL("a product is one gemm or gemv", "[lowering]") {
  using M = Matrix<TestType>;
  const M a = M::ones({3, 5});
  const M at = M::ones({5, 3});
  const M b = M::ones({5, 4});
  const M big = M::ones({9, 9});
  M c = M::ones({3, 4});
  M y = M::ones({3, 1});
  CHECK_CALLS(c = a * b, "gemm NN 3x4x5 alpha=1 beta=0");
  CHECK_CALLS(c = 2.0 * transpose(at) * b + c, "gemm TN 3x4x5 alpha=2 beta=1");
  CHECK_CALLS(c = 0.5 * c - (2 * a) * (b * 3), "gemm NN 3x4x5 alpha=-6 beta=0.5");
  CHECK_CALLS(c = transpose(transpose(b) * at), "gemm TN 3x4x5 alpha=1 beta=0");
  CHECK_CALLS(c -= big.block(1, 2, 3, 5) * transpose(big.block(4, 4, 4, 5)), "gemm NT 3x4x5 alpha=-1 beta=1");
  CHECK_CALLS(c.block(1, 1, 2, 3) = remove_bias(a, Edge::top) * remove_bias(b), "gemm NN 2x3x5 alpha=1 beta=0");
  CHECK_CALLS(gemm(2, at, Op::transpose, b, Op::none, 3, c), "gemm TN 3x4x5 alpha=2 beta=3");
  CHECK_CALLS(y = a * b.col(1), "gemv N 3x5 alpha=1 beta=0");
  CHECK_CALLS(y += 2 * transpose(at) * b.col(1), "gemv T 5x3 alpha=2 beta=1");
  CHECK_CALLS(gemv(2, a, Op::none, b.col(0), 3, y), "gemv N 3x5 alpha=2 beta=3");
}

CAYLEY_TEST_ALL("a sum of two scaled matrices is one geam", "[lowering]") {
  using M = Matrix<TestType>;
  const M a = M::ones({3, 4});
  const M b = M::ones({4, 3});
  const M big = M::ones({9, 9});
  M c = M::ones({3, 4});
  CHECK_CALLS(c = a - 3.0 * transpose(b), "geam NT 3x4 alpha=1 beta=-3");
  CHECK_CALLS(c = 2 * big.block(1, 1, 3, 4) + a * 0.5, "geam NN 3x4 alpha=2 beta=0.5");
  CHECK_CALLS(c += a, "geam NN 3x4 alpha=1 beta=1");
  CHECK_CALLS(geam(2, b, Op::transpose, 3, a, Op::none, c), "geam TN 3x4 alpha=2 beta=3");
}

CAYLEY_TEST_COMPLEX("an adjoint is a flag, and a factor may be complex", "[lowering]") {
  using M = Matrix<TestType>;
  const M a = M::ones({5, 3});
  const M b = M::ones({5, 4});
  M c = M::ones({3, 4});
  CHECK_CALLS(c = TestType(1, 2) * adjoint(a) * b, "gemm CN 3x4x5 alpha=(1,2) beta=0");
  CHECK_CALLS(c.col(0) = adjoint(a) * b.col(0), "gemv C 5x3 alpha=1 beta=0");
  CHECK_CALLS(c -= adjoint(a.block(0, 0, 4, 3)), "geam NC 3x4 alpha=1 beta=-1");
}

TEST_CASE("a batch of products is one strided call", "[lowering]") {
  const Mat a = Mat::ones({3, 5, 7});
  const Mat b = Mat::ones({4, 5, 7});
  Mat c = Mat::ones({3, 4, 7});
  CHECK_CALLS(c = a * transpose(b), "gemm NT 3x4x5 alpha=1 beta=0 pages=7");
  CHECK_CALLS(c += a * transpose(b.page(0)), "gemm NT 3x4x5 alpha=1 beta=1 pages=7");
}

TEST_CASE("pages go to the rows of a table in one pass", "[lowering]") {
  const Mat a = Mat::ones({5, 3, 4});
  Mat table = Mat::zeros({4, 12});
  for (const Layout layout : {Layout::row_major, Layout::col_major})
    CHECK(record([&] { table = from_pages(a.block(1, 0, 4, 3), layout); }).calls().size() == 1);
}

TEST_CASE("the pages of a product or a sum go to the rows of a table", "[lowering]") {
  for (const auto& [m, n] : {std::pair{3, 2}, {3, 1}, {1, 2}, {1, 1}, {30, 27}}) {
    const Mat a = whole<double>({m, 4, 5}, 1);
    const Mat b = whole<double>({4, n, 5}, 2);
    const Mat c = whole<double>({m, n, 5}, 3);
    for (const Layout layout : {Layout::row_major, Layout::col_major}) {
      CAPTURE(m, n, layout);
      for (const Expr<double>& e : {a * b, a * b + c, a.page(0) * b, a * transpose(a), c - 2 * c, sin(a * b)})
        CHECK(same(from_pages(e, layout), from_pages(eval(e), layout)));
    }
  }
}

TEST_CASE("a single operation is one kernel that was compiled ahead of time", "[lowering]") {
  const Mat a = Mat::ones({3, 4});
  const Mat b = Mat::ones({4, 3});
  Mat c = Mat::ones({3, 4});
  CHECK_CALLS(c = a, "map 3x4 single");
  CHECK_CALLS(c.fill(2), "map 3x4 single");
  CHECK_CALLS(c = transpose(b), "map 3x4 single");
  CHECK_CALLS(c = sigmoid(c), "map 3x4 single");
  CHECK_CALLS(c = 1 - a, "map 3x4 single");
  CHECK_CALLS(c = hadamard(a, c), "map 3x4 single");
  CHECK_CALLS(c = add_bias(b.block(0, 0, 3, 3), Edge::left), "map 3x4 single");
  CHECK_CALLS(c = zero_bias(a, Edge::top), "map 3x4 single");
  CHECK_CALLS(c = hconcat(a.col(0), b.block(0, 0, 3, 3)), "map 3x4 single");
  CHECK_CALLS(c = broadcast(a.row(0), c.shape()), "map 3x4 single");
  CHECK_CALLS(c.block(0, 0, 3, 3) = b.block(0, 0, 3, 3) + 2 * eye, "map 3x3 single");
  CHECK_CALLS(static_cast<void>(sum(a, Axis::each_row)), "reduce 3x4 single");
  CHECK_CALLS(static_cast<void>(Mat::normal({3, 4}, 1)), "random 3x4");
}

TEST_CASE("a connected element-wise part is one fused kernel", "[lowering]") {
  const Mat a = Mat::ones({3, 4});
  const Mat b = Mat::ones({4, 3});
  const Mat w = Mat::ones({4, 4});
  Mat c = Mat::ones({3, 4});
  CHECK_CALLS(c = hadamard(sigmoid(a) - transpose(b), broadcast(a.row(0), c.shape())) + c, "map 3x4 fused");
  CHECK_CALLS(c = add_bias(sigmoid(remove_bias(a, Edge::left))), "map 3x4 fused");
  CHECK_CALLS(c = map([](auto x, auto y) { return select(x > 0, x * y, exp(x)); }, a, c), "map 3x4 fused");
  CHECK_CALLS(static_cast<void>(sum(square(a - transpose(b)))), "reduce 3x4 fused");
  CHECK_CALLS(c = sigmoid(a * w), "gemm NN 3x4x4 alpha=1 beta=0", "map 3x4 single");

  const auto vectors = [](auto x) { return std::pair(std::array{x, x * x}, std::array{exp(x), -x, x + 1}); };
  CHECK(record([&] { static_cast<void>(map_vector(vectors, a)); }).calls().size() == 1);
}

TEST_CASE("a product that is used twice is computed once", "[lowering]") {
  const Mat a = Mat::ones({3, 3});
  Mat c = Mat::ones({3, 3});
  const Expr<double> z = a * a;
  CHECK_CALLS(c = hadamard(z, sigmoid(z)), "gemm NN 3x3x3 alpha=1 beta=0", "map 3x3 fused");
}

TEST_CASE("only real overlap costs a copy", "[lowering][aliasing]") {
  Mat a = Mat::ones({4, 4});
  CHECK_CALLS(a = a * a, "gemm NN 4x4x4 alpha=1 beta=0", "map 4x4 single");
  CHECK_CALLS(a = a + transpose(a), "geam NT 4x4 alpha=1 beta=1", "map 4x4 single");
  CHECK_CALLS(a.col(0) = a.col(1), "map 4x1 single");
  CHECK_CALLS(a.row(0) = a.row(1), "map 1x4 single");
  CHECK_CALLS(a.block(0, 0, 0, 4) = sigmoid(a.block(1, 0, 0, 4)), Calls());
}

TEST_CASE("a solver factors once, whatever the number of pages", "[lowering]") {
  for (const Mat& a : {Mat::identity(3), Mat::identity({3, 3, 7})}) {
    const auto factorizations = [](const Graph& step) {
      return std::ranges::count_if(
          step.calls(), [](const std::string& call) { return call.starts_with("getrf") || call.starts_with("small"); });
    };
    CHECK(factorizations(record([&] { static_cast<void>(try_inverse(a)); })) == 1);
    CHECK(factorizations(record([&] { static_cast<void>(try_solve(a, a)); })) == 1);
    CHECK(factorizations(record([&] { static_cast<void>(slogdet(a)); })) == 1);
  }
}

}  // namespace cayley::test
