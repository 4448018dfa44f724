// expm, matrix_power and kron.
#include "support/determinants.hpp"
#include "support/families.hpp"
#include "support/spectra.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

/// Of the worst page.
double relative_error(const Values& got, const Reference& expected) {
  return largest(each(norm(got.entries - expected, Norm::one), norm(expected, Norm::one), std::divides<>()));
}

Reference with_norm(const Reference& a, double size) { return size / largest(norm(a, Norm::one)) * a; }

}  // namespace

CAYLEY_TEST_ALL("expm matches Eigen at every norm, on matrices that are not normal too", "[expm]") {
  using T = TestType;
  const bool is_single = epsilon<T> > epsilon<double>;
  for (const Index n : {1, 2, 9, 60}) {
    const Reference dense = gaussian({n, n}, 1, field_of<T>);
    const Reference rates = uniform({n, n}, 2, 0, 1);
    const Reference generator = rates.with_diagonal(rates.diagonal() - sum(rates, Axis::each_row) + -0.01);
    for (const double size : {1e-9, 0.008, 0.08, 0.2, 0.7, 1.0, 5.0, is_single ? 40.0 : 500.0}) {
      for (const Reference& values : {dense, upper_triangle(dense), dense - adjoint(dense) + 0.01, generator}) {
        CAPTURE(n, size, values(0, n - 1));
        const auto a = upload<T>(with_norm(values, size));
        const double limit = std::min(32 * epsilon<T> * std::max(size, 1.0), is_single ? 1 : 1e-11);
        CHECK(relative_error(expm(a), expm(host(a))) < limit);
      }
    }
  }
}

TEST_CASE("expm scales each page as that page needs", "[expm]") {
  const Reference sizes = reshape(Reference{{0, 1e-3, 1, 30, 200}}, {1, 1, 5});
  const Reference values = hadamard(gaussian({4, 4, 5}, 1, Field::real), broadcast(sizes, {4, 4, 5}));
  const Mat x = expm(embedded<double>(values));
  CHECK(relative_error(x, expm(values)) < 1e-11);
  CHECK(same(x.page(0), Mat::identity(4)));
}

TEST_CASE("expm does not square more than the powers of A call for", "[expm]") {
  const double e = std::exp(1.0);
  // The 40 squarings that its norm asks for would leave four digits.
  CHECK(relative_error(expm(Mat{{1, 1e12}, {0, -1}}), {{e, 1e12 * std::sinh(1.0)}, {0, 1 / e}}) < 1e-11);
  CHECK(same(expm(Mat{{-1e300}}), 0.0));
}

TEST_CASE("expm refuses what has no finite answer", "[expm]") {
  Mat a = Mat::ones({2, 2, 3});
  a.set(0, 0, 800, 2);
  CHECK_REFUSED(expm(a), NumericalError, "expm", "page 2", "overflows");
  for (const double bad : {not_a_number, infinite}) {
    a.set(1, 0, bad, 1);
    CHECK_REFUSED(expm(a), NumericalError, "expm", "page 1", "holds NaN or infinity");
  }
  CHECK_REFUSED(expm(Mat{{0, 1e17}, {-1e17, 0}}), NumericalError, "expm", "no digit");
  CHECK_REFUSED(expm(Matrix<float>{{-1e8, 1e8}, {2e8, -2e8}}), NumericalError, "expm", "no digit");
  CHECK_REFUSED(expm(Mat::ones({2, 3})), ShapeError, "expm", "2x3", "square");
  CHECK(expm(Mat()).shape() == Shape(0, 0));
}

CAYLEY_TEST_ALL("expm of a huge matrix is zero only if the true exponential is", "[expm]") {
  using M = Matrix<TestType>;
  for (int exponent = 52; exponent < 80; ++exponent) {
    CAPTURE(exponent);
    for (const double scale : {std::ldexp(1.0, exponent), std::ldexp(1.37, exponent)}) {
      CHECK_REFUSED(expm(scale * M{{0, 1}, {-1, 0}}), NumericalError, "expm", "no digit");
      CHECK_REFUSED(expm(scale * M{{-1, 1}, {2, -2}}), NumericalError, "expm", "no digit");
      CHECK(same(expm(scale * M{{-1, 1}, {1, -2}}), M::zeros({2, 2})));
    }
  }
}

CAYLEY_TEST_ALL("matrix_power is the repeated product, of the inverse for a negative power", "[power]") {
  using T = TestType;
  const auto a = well_conditioned<T>(6, 3, 1);
  for (const int sign : {1, -1}) {
    const Reference base = sign > 0 ? host(a) : inverse(host(a));
    Reference expected = broadcast(Reference::identity(6), a.shape());
    for (int k = 0; k < 14; ++k, expected = expected * base) {
      CAPTURE(sign * k);
      CHECK(close(matrix_power(a, sign * k), expected, 16 * (k + 1)));
    }
  }
}

TEST_CASE("matrix_power gives a matrix of its own, for any exponent", "[power]") {
  const Mat swap{{0, 1}, {1, 0}};
  CHECK(same(matrix_power(swap, std::numeric_limits<Index>::max()), swap));
  CHECK(same(matrix_power(swap, std::numeric_limits<Index>::min()), Mat::identity(2)));
  CHECK(same(matrix_power(swap, std::numeric_limits<std::uint64_t>::max()), swap));
  Mat first = matrix_power(swap, 1);
  first.fill(7);
  CHECK(swap.at(0, 0) == 0);
  CHECK(same(matrix_power(Mat{{1, 1}, {0, 1}}, std::uint64_t{1} << 63), Rows{{1, 0x1p63}, {0, 1}}));
  CHECK_REFUSED(matrix_power(Mat::ones({2, 2}), -2), SingularMatrix, "matrix_power", "singular");
  CHECK_REFUSED(matrix_power(Mat::ones({2, 3}), 0), ShapeError, "matrix_power", "2x3");
}

CAYLEY_TEST_ALL("kron puts each entry of A times B in its block", "[kron]") {
  using T = TestType;
  using Shapes = std::pair<Shape, Shape>;
  for (const auto& [left, right] : {Shapes{{2, 3}, {4, 5}}, Shapes{{3, 1, 7}, {1, 2}}, Shapes{{1, 1}, {2, 2, 300}},
                                    Shapes{{37, 29, 2}, {31, 19, 2}}, Shapes{{0, 2}, {3, 3}}}) {
    const Reference a = whole(left, 1, field_of<T>);
    const Reference b = whole(right, 2, field_of<T>);
    const Shape shape{a.rows() * b.rows(), a.cols() * b.cols(), std::max(a.pages(), b.pages())};
    CAPTURE(shape);
    CHECK(same(kron(embedded<T>(a), transpose(upload<T>(transpose(b)))),
               Reference::generate(shape, [&](Index i, Index j, Index k) {
                 return a(i / b.rows(), j / b.cols(), k) * b(i % b.rows(), j % b.cols(), k);
               })));
  }
  CHECK_REFUSED(kron(Matrix<T>::ones({1, 1, 2}), Matrix<T>::ones({1, 1, 3})), ShapeError, "kron", "pages");
  const auto long_and_empty = Matrix<T>::zeros({Index{1} << 40, 0});
  CHECK_REFUSED(kron(long_and_empty, long_and_empty), ShapeError, "kron", "too large");
}

TEST_CASE("kron writes more than 2^31 entries", "[kron][large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("it needs 9 GB");
  const auto a = Matrix<float>::uniform({250, 200}, 1);
  const auto b = Matrix<float>::uniform({200, 220}, 2);
  CHECK(same(kron(a, b).block(249 * 200, 199 * 220, 200, 220), a.at(249, 199) * b));
}

}  // namespace cayley::test
