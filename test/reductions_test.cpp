// What reductions mean at the edges. tiling_test.cpp runs them over many shapes.
#include <algorithm>

#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("dot, trace and norms work page by page", "[reductions]") {
  for (const Shape shape : {Shape{1, 1}, Shape{5, 3, 4}, Shape{131, 257}}) {
    CAPTURE(shape);
    const auto a = whole<TestType>(shape, 1);
    const auto b = whole<TestType>({shape.rows, shape.cols}, 2);
    const Reference r = host(a);
    const Index n = std::min(shape.rows, shape.cols);
    CHECK(same(dot(a, b), sum(hadamard(conj(r), host(b)))));
    CHECK(same(trace(a.block(0, 0, n, n)), sum(r.diagonal())));
    CHECK(close_each(norm(a.diagonal()), norm(r.diagonal())));
    for (const Norm kind : {Norm::frobenius, Norm::one, Norm::infinity})
      CHECK(close_each(norm(a, kind), norm(r, kind)));
  }
  const auto a = whole<TestType>({4, 6}, 1);
  CHECK(same(trace(a * adjoint(a)), dot(a, a)));
}

CAYLEY_TEST_ALL("sums and norms of nothing are 0, and the mean throws", "[reductions]") {
  const auto a = Matrix<TestType>::zeros({0, 3});
  CHECK(same(sum(a), 0));
  CHECK(same(sum(a, Axis::each_column), {{0, 0, 0}}));
  CHECK(sum(a, Axis::each_row).shape() == Shape{0, 1});
  CHECK(sum(Matrix<TestType>::zeros({2, 2, 0})).pages() == 0);
  CHECK(same(sum(Matrix<TestType>::zeros({1, 2, 0}), Axis::across_pages), {{0, 0}}));
  CHECK(same(dot(a, a), 0));
  CHECK(same(trace(Matrix<TestType>()), 0));
  for (const Norm kind : {Norm::frobenius, Norm::one, Norm::infinity}) CHECK(same(norm(a, kind), 0));
  CHECK_REFUSED(mean(a), ShapeError, "mean", "0x3");
}

TEST_CASE("the extremes of nothing throw", "[reductions][errors]") {
  const Mat a = Mat::zeros({0, 3});
  CHECK_REFUSED(min(a), ShapeError, "min", "0x3");
  CHECK_REFUSED(max(a, Axis::each_column), ShapeError, "max", "0x3");
  CHECK_REFUSED(argmin(a), ShapeError, "argmin", "0x3");
  CHECK_REFUSED(argmax(a, Axis::each_column), ShapeError, "argmax", "0x3");
  CHECK(max(a, Axis::each_row).shape() == Shape{0, 1});
}

CAYLEY_TEST_REAL("the first NaN wins, wherever it is", "[reductions]") {
  for (const Index n : {5, 300, 100'003}) {
    const Reference line = uniform({n, 1}, 1, -1, 1).with({{not_a_number}}, n / 2, 0).with({{not_a_number}}, n - 1, 0);
    for (const Axis axis : all_axes) {
      CAPTURE(n, axis);
      const auto extent = [&](Axis along) { return axis == along ? n : 1; };
      const auto a = upload<TestType>(
          reshape(line, {extent(Axis::each_column), extent(Axis::each_row), extent(Axis::across_pages)}));
      CHECK(all_nan(min(a, axis)));
      CHECK(all_nan(max(a, axis)));
      CHECK(all_nan(sum(a, axis)));
      CHECK(same(argmin(a, axis), n / 2));
      CHECK(same(argmax(a, axis), n / 2));
    }
    const auto a = upload<TestType>(line);
    CHECK(all_nan(min(a)));
    CHECK(argmax(a).value() == n / 2);
    for (const Norm kind : {Norm::frobenius, Norm::one, Norm::infinity}) CHECK(all_nan(norm(a, kind)));
  }
}

CAYLEY_TEST_REAL("infinities are ordinary extremes", "[reductions]") {
  const auto a = upload<TestType>(Reference::constant({70, 3}, infinite));
  CHECK(same(min(a), infinite));
  CHECK(same(sum(a), infinite));
  CHECK(same(norm(a), infinite));
  CHECK(argmin(a).value() == 0);
  CHECK(same(argmax(eval(-a), Axis::each_column), {{0, 0, 0}}));
}

CAYLEY_TEST_ALL("a norm overflows or underflows only if it must", "[reductions]") {
  const double large = std::same_as<Real<TestType>, float> ? 1e30 : 1e200;
  const Reference r = whole({300, 401}, 1, field_of<TestType>);
  for (const double scale : {large, 1 / large}) CHECK(close(norm(upload<TestType>(scale * r)), scale * norm(r)));
  CHECK(close(norm(upload<TestType>({{1 / large, 3 * large, 1, -4 * large}})), 5 * large));
}

CAYLEY_TEST_ALL("a sum is accurate, and gives the same bits each time", "[reductions]") {
  const auto a = gaussian<TestType>({1031, 517}, 1);
  const Reference r = host(a);
  CHECK(within(sum(a), sum(r), sum(abs(r)), 1));
  for (int repeat = 0; repeat < 3; ++repeat) {
    CHECK(same(sum(a), sum(a)));
    CHECK(same(sum(a, Axis::each_row), sum(a, Axis::each_row)));
  }
}

TEST_CASE("sums of floats are kept in double precision", "[reductions]") {
  CHECK(sum(Matrix<float>{{1e8F, 1, 1, 1, -1e8F}}).value() == 3);
  CHECK(mean(Matrix<float>::constant({10, 10}, 3e38F)).value() == 3e38F);
}

}  // namespace cayley::test
