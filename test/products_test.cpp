// The products that do not go to the plain gemm: Gram matrices, chains, traces, thin shapes and split floats.
#include <random>

#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

template <class T>
Expr<T> apply(Op op, const ConstView<T>& a) {
  if (op == Op::none) return a;
  return op == Op::transpose ? transpose(a) : adjoint(a);
}

/// A matrix that `op` turns into these values, at an odd offset and with NaN around it.
template <class T>
View<T> stored_for(Op op, const Matrix<T>& values) {
  const Expr<T> stored = apply<T>(op, values);
  auto frame = Matrix<T>::constant({stored.rows() + 3, stored.cols() + 2}, T(Real<T>(not_a_number)));
  View<T> view = frame.block(1, 1, stored.rows(), stored.cols());
  view = stored;
  return view;
}

template <class T>
Matrix<T> by_vendor(const Expr<T>& formula) {
  const OnRoute route(Route::vendor);
  return formula;
}

/// The root mean square and the largest of the errors, in units of |A|·|B|.
std::pair<double, double> errors(const Matrix<float>& c, const Matrix<float>& a, const Matrix<float>& b) {
  const Mat wide_a = cast<double>(a);
  const Mat wide_b = cast<double>(b);
  const Mat relative = quotient(cast<double>(c) - wide_a * wide_b, abs(wide_a) * abs(wide_b));
  return {norm(relative), max(abs(relative))};
}

}  // namespace

CAYLEY_TEST_ALL("a Gram matrix is exactly symmetric or Hermitian", "[products]") {
  using T = TestType;
  for (const Shape shape : {Shape{2, 1},
                            {5, 3},
                            {33, 70},
                            {70, 300},
                            {6, 9, 4},
                            {7, 33'000},
                            {5, 1, 3},
                            {3, 3, 40},
                            {16, 17, 33},
                            {27, 29, 32},
                            {35, 67, 32},
                            {96, 5, 32},
                            {97, 5, 32},
                            {112, 5, 32},
                            {81, 33, 150},
                            {113, 5, 32},
                            {128, 35, 32},
                            {131, 3, 32}}) {
    CAPTURE(shape);
    const View<T> a = embedded<T>(gaussian(shape, 1, field_of<T>));
    const Reference r = host(a);
    const Matrix<T> symmetric = a * transpose(a);
    CHECK(is_product(symmetric, r, host(transpose(a))));
    CHECK(same(symmetric, transpose(symmetric)));
    const Matrix<T> stored = adjoint(a);
    for (const Matrix<T>& hermitian : {Matrix<T>(a * adjoint(a)), Matrix<T>(adjoint(stored) * stored)}) {
      CHECK(is_product(hermitian, r, host(stored)));
      CHECK(same(hermitian, adjoint(hermitian)));
    }
    const Matrix<T> c = gaussian<T>({shape.rows, shape.rows, shape.pages}, 2);
    const T alpha = number<T>(2, 1);
    CHECK(is_product(alpha * a * adjoint(a) - c, alpha, r, host(stored), -1, host(c)));
    CHECK(is_product(a * transpose(a) + c, 1, r, host(transpose(a)), 1, host(c)));
  }
}

CAYLEY_TEST_ALL("one page meets many, and a column meets a row", "[products]") {
  using T = TestType;
  for (const auto& [m, k, n] : {std::array{40, 30, 27}, {3, 2, 3}, {40, 1, 27}, {1, 1, 5}, {300, 1, 2}}) {
    CAPTURE(m, k, n);
    const Matrix<T> a = gaussian<T>({m, k, 5}, 1);
    const Matrix<T> b = gaussian<T>({k, n, 5}, 2);
    const Matrix<T> a_stored = adjoint(a);
    const Matrix<T> b_stored = adjoint(b);
    CHECK(is_product(a.page(1) * b, host(a.page(1)), host(b)));
    CHECK(is_product(a.page(1) * embedded<T>(host(b)), host(a.page(1)), host(b)));
    for (const Expr<T>& left : {Expr<T>(a), adjoint(a_stored)}) {
      for (const Expr<T>& right : {Expr<T>(b), adjoint(b_stored)}) CHECK(is_product(left * right, host(a), host(b)));
    }
  }
}

CAYLEY_TEST_ALL("the Gram matrix of any operand is exactly symmetric or Hermitian", "[products]") {
  using T = TestType;
  const Matrix<T> a = gaussian<T>({37, 41}, 1);
  const Expr<T> low_rank = a.block(0, 0, 37, 3) * a.block(1, 0, 3, 41);
  int turn = 0;
  for (const Expr<T>& e : {low_rank, transpose(a), adjoint(a), conj(a), Expr<T>(a.diagonal()), transpose(a.row(1)),
                           adjoint(a.row(1)), 2 * sin(a)}) {
    CAPTURE(turn++);
    const Matrix<T> symmetric = e * transpose(e);
    const Matrix<T> hermitian = e * adjoint(e);
    CHECK(same(symmetric, transpose(symmetric)));
    CHECK(same(hermitian, adjoint(hermitian)));
    CHECK(is_product(symmetric, host(e), host(transpose(e))));
    CHECK(is_product(hermitian, host(e), host(adjoint(e))));
  }
}

CAYLEY_TEST_ALL("a large Gram matrix", "[products][large]") {
  using T = TestType;
  const Index k = current_device().is_gpu() ? 1030 : 5;
  for (const Index n : {1535, 2051}) {
    const auto a = Matrix<T>::normal({n, k}, 1);
    const auto copy = Matrix<T>::normal({n, k}, 1);
    const Matrix<T> hermitian = 2 * a * adjoint(a);
    const Matrix<T> tall = transpose(a);
    const Matrix<T> symmetric = transpose(tall) * tall;
    CHECK(norm(hermitian - adjoint(hermitian)).value() == 0);
    CHECK(norm(symmetric - transpose(symmetric)).value() == 0);
    CHECK(norm(hermitian - 2 * a * adjoint(copy)).value() < 16 * epsilon<T> * norm(hermitian).value());
    CHECK(norm(symmetric - a * transpose(copy)).value() < 16 * epsilon<T> * norm(symmetric).value());
  }
}

TEST_CASE("only the very same entries make a Gram matrix", "[products][lowering]") {
  const Mat a = gaussian<double>({6, 6}, 1);
  const auto z = gaussian<std::complex<double>>({3, 4}, 1);
  const auto calls = [](const auto& formula) { return record([&] { static_cast<void>(eval(formula)); }).calls(); };
  CHECK(calls(3 * transpose(a) * a) == Calls{"syrk TN 6x6x6 alpha=3 beta=0"});
  CHECK(calls(z * adjoint(z)) == Calls{"herk NC 3x3x4 alpha=1 beta=0"});
  CHECK(calls(a * a) == Calls{"gemm NN 6x6x6 alpha=1 beta=0"});
  CHECK(calls(a.block(0, 0, 3, 4) * transpose(a.block(1, 0, 3, 4))) == Calls{"gemm NT 3x3x4 alpha=1 beta=0"});
  CHECK(calls(a.block(0, 0, 3, 4) * transpose(a.block(0, 0, 2, 4))) == Calls{"gemm NT 3x2x4 alpha=1 beta=0"});
}

TEST_CASE("a chain is multiplied in its cheapest order", "[products][lowering]") {
  const Mat a = Mat::ones({9, 8});
  const Mat b = Mat::ones({8, 7});
  const Mat x = Mat::ones({7, 1});
  const Mat square = Mat::ones({7, 7});
  const auto calls = [](const auto& formula) { return record([&] { static_cast<void>(eval(formula())); }).calls(); };
  CHECK(calls([&] { return a * b * x; }) == Calls{"gemv N 8x7 alpha=1 beta=0", "gemv N 9x8 alpha=1 beta=0"});
  CHECK(calls([&] { return -2 * (a * b) * x; }) == Calls{"gemv N 8x7 alpha=1 beta=0", "gemv N 9x8 alpha=-2 beta=0"});
  CHECK(calls([&] { return eval(a * b) * x; }) == Calls{"gemm NN 9x7x8 alpha=1 beta=0", "gemv N 9x7 alpha=1 beta=0"});
  CHECK(calls([&] { return square * (2 * square * square); }) ==
        Calls{"gemm NN 7x7x7 alpha=2 beta=0", "gemm NN 7x7x7 alpha=1 beta=0"});

  Expr<double> power = square / 7;
  for (int i = 0; i < 40; ++i) power = power * power;
  CHECK(calls([&] { return power * x; }).size() < 50);
}

CAYLEY_TEST_ALL("random chains and their traces have the value of the order as written", "[products][property]") {
  using T = TestType;
  std::mt19937 random(6);
  const auto pick = [&](int count) { return static_cast<Index>(random() % count); };
  for (unsigned trial = 0; trial < 30; ++trial) {
    CAPTURE(trial);
    // Whole numbers, so that every order gives the same bits.
    const auto link = [&](Index rows, Index cols) { return whole<T>({rows, cols, pick(3) == 0 ? 2 : 1}, random()); };
    Matrix<T> stepwise = link(1 + pick(4), pick(5));
    Expr<T> chain = Matrix<T>(stepwise);
    for (int i = 0; i < 3; ++i) {
      if (const Index change = pick(4); change < 2) {
        chain = change == 0 ? adjoint(chain) : -transpose(chain);
        stepwise = change == 0 ? adjoint(stepwise) : -transpose(stepwise);
      }
      const Matrix<T> next = link(stepwise.cols(), i == 2 ? stepwise.rows() : 1 + pick(4));
      chain = chain * next;
      stepwise = stepwise * next;
    }
    CHECK(same(chain, stepwise));
    const T factor = number<T>(2, -1);
    CHECK(same(trace(factor * adjoint(chain)), sum(factor * conj(stepwise.diagonal()))));
  }
}

TEST_CASE("the trace of a product is one reduction", "[products][lowering]") {
  const Mat a = Mat::ones({3, 5});
  const Mat b = Mat::ones({5, 3});
  CHECK(record([&] { static_cast<void>(trace(a * b)); }).calls() == Calls{"reduce 3x5 fused"});
  CHECK_REFUSED(trace(a * b.col(0)), ShapeError, "trace", "3x1");
}

CAYLEY_TEST_ALL("thin products take every flag, and never read a destination that they overwrite",
                "[products][large]") {
  using T = TestType;
  const T alpha = number<T>(2, -1);
  const T beta = number<T>(-3, 1);
  constexpr Index many = 32'771;
  std::size_t turn = 0;
  for (const auto [m, n, k] : {std::array<Index, 3>{many, 2, 1},
                               {many, 8, 8},
                               {many, 9, 3},
                               {many, 5, 17},
                               {many, 16, 16},
                               {3, many, 7},
                               {16, many, 16},
                               {8, many, 2},
                               {1, many, 4},
                               {2, 2, many},
                               {8, 5, many},
                               {16, 16, many},
                               {17, 32, many}}) {
    // Small whole numbers, so that all sums are exact.
    const Matrix<T> a = whole<T>({m, k}, 1);
    const Matrix<T> b = whole<T>({k, n}, 2);
    const Matrix<T> c = whole<T>({m, n}, 3);
    const Matrix<T> expected = by_vendor<T>(a * b);
    for (int i = 0; i < 3; ++i, ++turn) {
      const Op op_a = all_ops[turn % 3];
      const Op op_b = all_ops[(turn + turn / 3) % 3];
      CAPTURE(m, n, k, op_a, op_b);
      View<T> result = stored_for(Op::none, c);
      gemm(alpha, stored_for(op_a, a), op_a, stored_for(op_b, b), op_b, beta, result);
      CHECK(norm(result - alpha * expected - beta * c).value() == 0);
      result.fill(T(Real<T>(not_a_number)));
      result = apply<T>(op_a, stored_for(op_a, a)) * b;
      CHECK(norm(result - expected).value() == 0);
    }
  }
}

TEST_CASE("infinity and NaN reach the same entries of a thin product as on the vendor route", "[products]") {
  for (const auto [m, n, k] : {std::array<Index, 3>{33'000, 5, 3}, {5, 33'000, 3}, {5, 3, 33'000}}) {
    Mat a = whole<double>({m, k}, 1);
    Mat b = whole<double>({k, n}, 2);
    a.set(m - 1, k - 1, infinite);
    b.set(0, 1, not_a_number);
    CHECK(same(a * b, by_vendor<double>(a * b)));
  }
}

TEST_CASE("large products of doubles at odd addresses, with and without thin edges", "[products][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("these sizes need a GPU");
  std::size_t turn = 0;
  for (const auto [m, n, k] :
       {std::array<Index, 3>{2049, 2056, 2051}, {2041, 2049, 2048}, {2049, 2000, 1001}, {2048, 2048, 2049}}) {
    const Op op_a = all_ops[turn % 2];
    const Op op_b = all_ops[turn++ / 2];
    CAPTURE(m, n, k);
    const Mat a = round(4 * Mat::normal({m, k}, 1));
    const Mat b = round(4 * Mat::normal({k, n}, 2));
    const Mat expected = by_vendor<double>(a * b);
    View<double> c = stored_for(Op::none, Mat::constant({m, n}, not_a_number));
    c = a * b;
    CHECK(norm(c - expected).value() == 0);
    Mat sum = expected;
    gemm(2, stored_for(op_a, a), op_a, stored_for(op_b, b), op_b, -3, sum);
    CHECK(norm(sum + expected).value() == 0);
  }
}

TEST_CASE("large products of floats are as accurate as Sgemm", "[products][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("these sizes need a GPU");
  using M = Matrix<float>;
  constexpr Index m = 2307;
  constexpr Index n = 2049;
  constexpr Index k = 1055;
  const auto scales = [](Shape line, Shape shape, float decades) {
    return M(broadcast(exp(2.3F * decades * (2 * M::uniform(line, 5) - 1)), shape));
  };
  const M a = M::normal({m, k}, 1);
  const M b = M::normal({k, n}, 2);
  const std::array<std::pair<M, M>, 6> inputs{{
      {a, b},
      {M::uniform({m, k}, 3), M::uniform({k, n}, 4)},
      {M::uniform({m, k}, 3) + 100, M::uniform({k, n}, 4) + 100},
      {hadamard(a, scales({m, 1}, {m, k}, 12)), hadamard(b, scales({1, n}, {k, n}, 12))},
      {hadamard(a, scales({1, k}, {m, k}, 1)), quotient(b, scales({k, 1}, {k, n}, 1))},
      {max(a, 0.0F), b},
  }};
  std::size_t turn = 0;
  for (const auto& [left, right] : inputs) {
    const Op op_a = all_ops[turn % 2];
    const Op op_b = all_ops[turn / 2 % 2];
    CAPTURE(turn++);
    const Expr<float> product =
        apply<float>(op_a, stored_for(op_a, left)) * apply<float>(op_b, stored_for(op_b, right));
    View<float> c = stored_for(Op::none, M::constant({m, n}, static_cast<float>(not_a_number)));
    c = product;
    const auto [typical, worst] = errors(c, left, right);
    const auto [vendor_typical, vendor_worst] = errors(by_vendor(product), left, right);
    CHECK(typical <= 1.5 * vendor_typical);
    CHECK(worst <= 1.5 * vendor_worst);

    M sum = c;
    const Graph step = record([&] { sum = 3 * product - 2 * sum; });
    step.run();
    CHECK(norm(sum - c).value() <= 4 * epsilon<float> * norm(c).value());
  }
}

TEST_CASE("floats that cannot be split safely lose nothing, and spread NaN and infinity as Sgemm does",
          "[products][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("these sizes need a GPU");
  using M = Matrix<float>;
  constexpr Index n = 2048;
  const M a = M::normal({n, n}, 1);
  const M b = M::normal({n, n}, 2);
  const auto with_entry = [&](double value) {
    M changed = a;
    changed.set(n - 1, 77, static_cast<float>(value));
    return changed;
  };
  const M graded = hadamard(a, broadcast(exp(60 * M::uniform({1, n}, 3) - 30), {n, n}));
  int turn = 0;
  for (const M& left : {with_entry(not_a_number), with_entry(-infinite), with_entry(3e30), with_entry(1e12),
                        M(1e-40F * a), graded, M::identity(n)}) {
    CAPTURE(turn++);
    const auto wide = [](const M& x) { return Mat(cast<double>(x)); };
    const auto kinds = [](const M& x) {
      return M(map([](auto v) { return select(isnan(v), 2, select(isinf(v), select(v > 0, 1, -1), 0)); }, x));
    };
    const auto check = [&](const M& got, const M& vendor, const Mat& exact, const Mat& scale) {
      CHECK(norm(kinds(got) - kinds(vendor)).value() == 0);
      const auto excess = [](auto g, auto e, auto s) {
        return select(isfinite(g), abs(g - e) - 0x1p-23 * s - 0x1p-149, 0);
      };
      CHECK(max(map(excess, wide(got), exact, scale)).value() <= 0);
    };
    M c = M::constant({n, n}, static_cast<float>(not_a_number));
    c = left * b;
    const Mat exact = wide(left) * wide(b);
    check(c, by_vendor<float>(left * b), exact, abs(exact) + 1e-6 * abs(wide(left)) * abs(wide(b)));
    c = a;
    c -= transpose(b) * transpose(left);
    const Mat difference = wide(a) - transpose(exact);
    check(c, by_vendor<float>(a - transpose(b) * transpose(left)), difference,
          abs(difference) + 1e-6 * transpose(abs(wide(left)) * abs(wide(b))));
  }
  CHECK(norm(eval(M::identity(n) * b) - b).value() == 0);
}

}  // namespace cayley::test
