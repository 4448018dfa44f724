// Sizes on both sides of each threshold of the CPU's loops. Whole numbers make most results exact.
#include <cmath>
#include <numbers>
#include <utility>

#include "support/families.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

// Around the shortest line that is read in place, the rounds of a fold, and the largest block.
constexpr std::array<Shape, 12> shapes{{
    {15, 3},
    {16, 3},
    {15, 140},
    {31, 5, 2},
    {32, 35},
    {63, 33},
    {2047, 2},
    {2049, 2},
    {7, 5, 61},
    {3, 40, 19},
    {17, 3, 43},
    {1, 2, 1025},
}};

}  // namespace

CAYLEY_TEST_ALL("a formula may overwrite its operand, dense or in a view", "[cpu_paths]") {
  using T = TestType;
  for (const Shape& shape : shapes) {
    CAPTURE(shape);
    const Reference a = whole(shape, 1, field_of<T>);
    const Reference row = whole({1, shape.cols}, 2, field_of<T>);
    Matrix<T> dense = upload<T>(a);
    for (View<T> x : {View<T>(dense), embedded<T>(a)}) {
      x = hadamard(square(x) + broadcast(upload<T>(row), shape), x) - x;
      CHECK(same(x, hadamard(square(a) + broadcast(row, shape), a) - a));
    }
  }
}

CAYLEY_TEST_ALL("joins, triangles and identities hold across the edges of blocks", "[cpu_paths]") {
  using T = TestType;
  for (const Shape& shape : shapes) {
    CAPTURE(shape);
    const Reference a = whole(shape, 1, field_of<T>);
    const Reference b = whole(shape, 2, field_of<T>);
    const View<T> x = embedded<T>(a);
    const Matrix<T> y = upload<T>(b);
    const auto nested = [](const auto& p, const auto& q) {
      return add_bias(hconcat(vconcat(p, square(q)), vconcat(lower_triangle(q), upper_triangle(p))), Edge::top);
    };
    CHECK(same(nested(x, y), nested(a, b)));
    CHECK(same(square(transpose(nested(x, y))), square(transpose(nested(a, b)))));
    for (const Axis axis : all_axes) CHECK(same(sum(nested(x, y), axis), sum(nested(a, b), axis)));
    const Reference ones = Reference::generate(shape, [](Index i, Index j, Index) { return i == j ? 1.0 : 0.0; });
    CHECK(same(vconcat(y, x + eye), vconcat(b, a + ones)));
  }
}

CAYLEY_TEST_COMPLEX("quotients and magnitudes do not depend on the entries beside them", "[cpu_paths]") {
  using T = TestType;
  const double big = std::numeric_limits<Real<T>>::max();
  const std::array parts{0.0, 1.0, -3.0, std::ldexp(big, -1), big, infinite, not_a_number};
  constexpr Index count = 49;
  const Reference a = Reference::generate(
      {count, 1}, [&](Index i, Index, Index) { return Complex(parts[i % parts.size()], parts[i / parts.size()]); });
  const Matrix<T> x = upload<T>(a);
  CHECK(close_each(abs(x), each(a, [](Complex z) { return std::abs(T(z)); }), 2));
  for (Index k = 0; k < count; ++k) {
    // The divisors may all be real, but for the last.
    const Reference divisors = vconcat(Reference::constant({count, 1}, a(k, 0)), Rows{{Complex(1, 1)}});
    const Matrix<T> y = upload<T>(divisors);
    const Matrix<T> mixed = quotient(upload<T>(vconcat(a, Rows{{1}})), y);
    CHECK(same(quotient(x, y.block(0, 0, count, 1)), mixed.block(0, 0, count, 1)));
  }
}

TEST_CASE("the CPU's magnitude of a complex double is exact where it can be, at every scale", "[cpu_paths]") {
  const OnDevice scope(Device::cpu());
  const auto at_every_scale = [](Complex z) {
    return Reference::generate({2080, 1},
                               [=](Index i, Index, Index) { return z * std::ldexp(1.0, static_cast<int>(i) - 1074); });
  };
  for (const auto& [x, y, length] : {std::array{0.0, 0.0, 0.0}, {3, -4, 5}, {-20, 21, 29}, {513, 131'584, 131'585}})
    CHECK(same(abs(upload<Complex>(at_every_scale({x, y}))), at_every_scale(length)));

  // Their squares take more bits than a double has.
  const auto roots = Reference::generate({1000, 1}, [](Index i, Index, Index) {
    return Complex(static_cast<double>(30'000'001 + i), static_cast<double>(29'989 * i));
  });
  CHECK(same(abs(upload<Complex>(hadamard(roots, roots))), each(roots, [](Complex z) { return std::norm(z); })));
}

TEST_CASE("tanh of a float is accurate at every scale", "[cpu_paths]") {
  const Reference scales = Reference::generate({2400, 1}, [](Index i, Index, Index) {
    return (i % 2 == 0 ? 1 : -1) * std::exp2(-120 + static_cast<double>(i) / 10);
  });
  const Matrix<float> x = upload<float>(
      vconcat(vconcat(scales, uniform({2000, 1}, 1, -12, 12)), Rows{{infinite}, {-infinite}, {not_a_number}}));
  CHECK(close_each(tanh(x), each(host(x), [](Complex z) { return std::tanh(z.real()); }), 3));
}

TEST_CASE("the CPU rounds a float's exponentials to a neighbour of the true value", "[cpu_paths]") {
  const OnDevice scope(Device::cpu());
  const Reference small = each(uniform({2000, 1}, 1, -100, 0), [](Complex z) { return std::exp2(z.real()); });
  const Matrix<float> x = upload<float>(vconcat(vconcat(small, -1.0 * small), uniform({20'000, 1}, 2, -87, 88)));
  const auto expected = [&](auto function) { return each(host(x), [&](Complex z) { return function(z.real()); }); };
  CHECK(close_each(exp(x), expected([](double t) { return std::exp(t); }), 0.52));
  CHECK(close_each(expm1(x), expected([](double t) { return std::expm1(t); }), 0.52));
  CHECK(close_each(sigmoid(x), expected([](double t) { return 1 / (1 + std::exp(-t)); }), 0.52));
  CHECK(close_each(tanh(x), expected([](double t) { return std::tanh(t); }), 0.52));

  const Matrix<float> far = upload<float>(Rows{{-infinite, -1e30, -104, -103, 89, 1e30, infinite, not_a_number}});
  CHECK(same(exp(far), {{0, 0, 0, 0x1p-149, infinite, infinite, infinite, not_a_number}}));
  CHECK(same(expm1(far), {{-1, -1, -1, -1, infinite, infinite, infinite, not_a_number}}));
  CHECK(same(sigmoid(far), {{0, 0, 0, 0x1p-149, 1, 1, 1, not_a_number}}));
  CHECK(std::signbit(expm1(Matrix<float>{{-0.0F}}).at(0, 0)));
}

TEST_CASE("the CPU rounds a float's logarithms to a neighbour of the true value", "[cpu_paths]") {
  const OnDevice scope(Device::cpu());
  const Reference scales = each(uniform({20'000, 1}, 1, -149, 127), [](Complex z) { return std::exp2(z.real()); });
  const Reference special = Rows{{0}, {1}, {-1}, {infinite}, {-infinite}, {not_a_number}};
  const Matrix<float> x =
      upload<float>(vconcat(vconcat(scales, -1.0 * scales), vconcat(uniform({5000, 1}, 2, -1, 2), special)));
  const auto expected = [&](auto function) { return each(host(x), [&](Complex z) { return function(z.real()); }); };
  CHECK(close_each(log(x), expected([](double t) { return std::log(t); }), 0.52));
  CHECK(close_each(log2(x), expected([](double t) { return std::log2(t); }), 0.52));
  CHECK(close_each(log10(x), expected([](double t) { return std::log10(t); }), 0.52));
  CHECK(close_each(log1p(x), expected([](double t) { return std::log1p(t); }), 0.52));
  CHECK(std::signbit(log1p(Matrix<float>{{-0.0F}}).at(0, 0)));
}

TEST_CASE("the CPU's sine and cosine of a float hold near their zeros, and for huge angles in place", "[cpu_paths]") {
  const OnDevice scope(Device::cpu());
  const Reference zeros = Reference::generate(
      {20'000, 1}, [](Index i, Index, Index) { return static_cast<double>(37 * i) * std::numbers::pi / 2; });
  const Reference scales = each(uniform({5000, 1}, 1, -100, 127), [](Complex z) { return -std::exp2(z.real()); });
  const Reference angles = host(upload<float>(vconcat(vconcat(zeros, scales), Rows{{infinite}, {not_a_number}})));
  Matrix<float> x = upload<float>(angles);
  CHECK(close_each(cos(x), each(angles, [](Complex z) { return std::cos(z.real()); }), 0.57));
  x = sin(x);
  CHECK(close_each(x, each(angles, [](Complex z) { return std::sin(z.real()); }), 0.57));
  CHECK(std::signbit(sin(Matrix<float>{{-0.0F}}).at(0, 0)));
}

CAYLEY_TEST_REAL("the first extreme wins, and before it the first NaN, wherever they lie", "[cpu_paths]") {
  using T = TestType;
  for (const Shape& shape : shapes) {
    CAPTURE(shape);
    // No entry of `a` reaches 10, so the tens in `marked` are where the NaN are in `spoiled`.
    const Reference a = whole(shape, 1, Field::real);
    const Reference marks = uniform(shape, 2, 0, 1);
    const auto with_marks = [&](double mark) {
      return each(a, marks, [&](Complex x, Complex chance) { return chance.real() < 0.03 ? mark : x; });
    };
    const Reference marked = with_marks(10);
    const View<T> plain = embedded<T>(a);
    const View<T> spoiled = embedded<T>(with_marks(not_a_number));
    CHECK(same(argmin(plain), argmin(a)));
    CHECK(same(argmax(transpose(spoiled)), argmax(transpose(marked))));
    for (const Axis axis : all_axes) {
      CAPTURE(axis);
      CHECK(same(argmin(plain, axis), argmin(a, axis)));
      CHECK(same(argmax(spoiled, axis), argmax(marked, axis)));
      const auto ten_is_nan = [](Complex x) { return x == 10.0 ? not_a_number : x; };
      CHECK(same(max(spoiled, axis), each(max(marked, axis), ten_is_nan)));
    }
  }
}

CAYLEY_TEST_ALL("tiny products are right with every flag", "[cpu_paths]") {
  using T = TestType;
  constexpr Index pages = 3;
  for (const auto& [m, n, k] :
       {std::array<Index, 3>{5, 5, 5}, {5, 5, 6}, {7, 3, 2}, {1, 2, 97}, {1, 2, 98}, {37, 3, 1}}) {
    for (const Op op_a : all_ops) {
      for (const Op op_b : all_ops) {
        CAPTURE(m, n, k, op_a, op_b);
        const Reference a = whole({m, k, pages}, 1, field_of<T>);
        const Reference b = whole({k, n}, 2, field_of<T>);
        const Reference c = whole({m, n, pages}, 3, field_of<T>);
        const View<T> left = embedded<T>(with_op(a, op_a));
        const View<T> right = embedded<T>(with_op(b, op_b));
        const View<T> fresh = embedded<T>(Reference::constant(c.shape(), not_a_number));
        const View<T> added = embedded<T>(c);
        gemm(T(1), left, op_a, right, op_b, T(0), fresh);
        gemm(number<T>(2, 1), left, op_a, right, op_b, T(-3), added);
        CHECK(same(fresh, a * b));
        CHECK(same(added, Complex(number<T>(2, 1)) * (a * b) - 3.0 * c));
      }
    }
  }
  for (const Index k : {7, 8}) {
    const Reference a = whole({k, 7, pages}, 4, field_of<T>);
    const View<T> x = embedded<T>(a);
    CHECK(same(adjoint(x) * x, adjoint(a) * a));
    CHECK(same(x * transpose(x), a * transpose(a)));
  }
}

CAYLEY_TEST_ALL("few right-hand sides are solved as well as many", "[cpu_paths]") {
  using T = TestType;
  for (const auto& [n, columns] : {std::pair<Index, Index>{3, 1}, {8, 32}, {8, 33}, {45, 1}, {46, 1}, {46, 2}}) {
    CAPTURE(n, columns);
    const Reference a = well_conditioned(n, 2, 1, field_of<T>);
    const Reference x = whole({n, columns, 2}, 2, field_of<T>);
    const auto limit = static_cast<double>(4 * n);
    CHECK(close(solve(upload<T>(a), upload<T>(a * x)), x, limit));

    const Reference l = lower_triangle(0.25 * a) + Reference::identity(n);
    const View<T> t = embedded<T>(l);
    CHECK(close(solve_triangular(t, upload<T>(l * x), Triangle::lower), x, limit));
    CHECK(close(solve_triangular(adjoint(t), upload<T>(adjoint(l) * x), Triangle::upper), x, limit));
  }
}

CAYLEY_TEST_ALL("a NaN in a triangle is refused even where it meets only zeros", "[cpu_paths]") {
  using T = TestType;
  for (const Index n : {3, 70}) {
    Reference l = Reference::identity(n);
    l(n - 1, 0) = not_a_number;
    const Matrix<T> t = upload<T>(l);
    const Matrix<T> b = Matrix<T>::zeros({n, 1});
    CHECK_THROWS_AS(solve_triangular(t, b, Triangle::lower), NumericalError);
    CHECK_THROWS_AS(solve_triangular(transpose(t), b, Triangle::upper), NumericalError);
  }
}

CAYLEY_TEST_ALL("a determinant is NaN if any one entry is infinite", "[cpu_paths]") {
  using T = TestType;
  constexpr Index n = 19;
  for (const auto& [i, j] : {std::pair<Index, Index>{0, n - 1}, {n - 1, 0}, {n - 2, n - 1}}) {
    Reference a = Reference::identity(n);
    a(i, j) = field_of<T> == Field::real ? Complex(infinite) : Complex(0, infinite);
    CHECK(all_nan(det(upload<T>(a))));
    CHECK(all_nan(det(embedded<T>(a))));
  }
}

}  // namespace cayley::test
