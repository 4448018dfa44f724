// Bad input: a typed error that names the operation and the values, and nothing changed.
#include "support/suite.hpp"

namespace cayley::test {

TEST_CASE("every error is a cayley::Error", "[errors]") {
  STATIC_REQUIRE(std::derived_from<Error, std::runtime_error>);
  STATIC_REQUIRE(std::derived_from<SingularMatrix, NumericalError>);
  STATIC_REQUIRE(std::derived_from<ShapeError, Error> && std::derived_from<NumericalError, Error> &&
                 std::derived_from<StaleExpression, Error> && std::derived_from<OutOfMemory, Error> &&
                 std::derived_from<DeviceError, Error> && std::derived_from<FileError, Error> &&
                 std::derived_from<RecordingError, Error>);
}

TEST_CASE("mismatched shapes are refused", "[errors]") {
  const Mat a = whole<double>({3, 4}, 1);
  const Mat b = whole<double>({5, 2}, 2);
  Mat c = whole<double>({3, 3}, 3);
  const Reference before = host(c);

  CHECK_REFUSED(a + b, ShapeError, "operator+", "3x4", "5x2");
  CHECK_REFUSED(a - a.row(0), ShapeError, "operator-", "3x4", "1x4");
  CHECK_REFUSED(a + Mat::ones({1, 1}), ShapeError, "operator+", "3x4", "1x1");
  CHECK_REFUSED(Mat::ones({3, 4, 2}) + Mat::ones({3, 4, 3}), ShapeError, "operator+", "3x4x2", "3x4x3");
  CHECK_REFUSED(Mat::ones({3, 4, 2}) * Mat::ones({4, 4, 3}), ShapeError, "operator*", "3x4x2", "4x4x3");
  CHECK_REFUSED(c = a * b, ShapeError, "operator*", "3x4", "5x2");
  CHECK_REFUSED(c += a, ShapeError, "operator+", "3x3", "3x4");
  CHECK_REFUSED(hadamard(a, b), ShapeError, "hadamard", "3x4", "5x2");
  CHECK_REFUSED(c.row(0) = a.row(0), ShapeError, "assignment", "1x3", "1x4");
  CHECK_REFUSED(c.row(0) = Mat::ones({1, 3, 2}), ShapeError, "assignment", "1x3", "1x3x2");
  CHECK_REFUSED(c.row(0) = sum(Mat::ones({1, 1, 2})), ShapeError, "assignment", "1x3", "1x1x2");

  CHECK_REFUSED(gemm(1, a, Op::none, b, Op::none, 0, c), ShapeError, "gemm", "3x4", "5x2");
  CHECK_REFUSED(gemm(1, a, Op::transpose, a, Op::none, 0, c), ShapeError, "gemm", "4x4", "3x3");
  CHECK_REFUSED(gemv(1, a, Op::none, b.col(0), 0, c.col(0)), ShapeError, "gemv", "3x4", "5x1");
  CHECK_REFUSED(gemv(1, a, Op::none, transpose(a), 0, c), ShapeError, "gemv", "4x3");
  CHECK_REFUSED(geam(1, c, Op::none, 1, b, Op::none, c), ShapeError, "geam", "3x3", "5x2");
  CHECK_REFUSED(geam(1, a, Op::none, 0, a, Op::none, c), ShapeError, "geam", "3x4", "3x3");

  CHECK_REFUSED(reshape(a, {5, 2}), ShapeError, "reshape", "3x4", "5x2");
  CHECK_REFUSED(broadcast(a, {6, 4}), ShapeError, "broadcast", "3x4", "6x4");
  CHECK_REFUSED(hconcat(a, b), ShapeError, "hconcat", "3x4", "5x2");
  CHECK_REFUSED(vconcat(a, b), ShapeError, "vconcat", "3x4", "5x2");
  CHECK_REFUSED(to_pages(a, 3, 2, Layout::row_major), ShapeError, "to_pages", "3x4", "3x2");
  CHECK_REFUSED(remove_bias(Mat::zeros({3, 0})), ShapeError, "remove_bias", "3x0");
  CHECK_REFUSED(zero_bias(Mat::zeros({0, 3}), Edge::top), ShapeError, "zero_bias", "0x3");
  CHECK_REFUSED(dot(a, b), ShapeError, "dot", "3x4", "5x2");
  CHECK_REFUSED(trace(a), ShapeError, "trace", "3x4");
  CHECK_REFUSED(Mat::ones({2, 2, 3}).to_rows(), ShapeError, "to_rows", "2x2x3");

  CHECK(same(c, before));
  CHECK(same(c = a * transpose(a), host(a) * transpose(host(a))));
}

TEST_CASE("solvers refuse a matrix that is not square, or a right-hand side that does not fit", "[errors]") {
  const Mat a = Mat::ones({3, 4});
  const Mat regular = Mat::identity(5);
  CHECK_REFUSED(inverse(a), ShapeError, "inverse", "3x4", "square");
  CHECK_REFUSED(try_inverse(a), ShapeError, "try_inverse", "3x4");
  CHECK_REFUSED(solve(a, a), ShapeError, "solve", "3x4", "square");
  CHECK_REFUSED(solve(regular, a), ShapeError, "solve", "5x5", "3x4");
  CHECK_REFUSED(solve(Mat::identity({3, 3, 2}), Mat::ones({3, 1, 5})), ShapeError, "solve", "3x3x2", "3x1x5");
  CHECK_REFUSED(try_solve(regular, a), ShapeError, "try_solve", "5x5", "3x4");
  CHECK_REFUSED(right_divide(a, regular), ShapeError, "right_divide", "5x5", "3x4");
  CHECK_REFUSED(right_divide(a, a), ShapeError, "right_divide", "3x4");
  CHECK_REFUSED(lu(a), ShapeError, "lu", "3x4");
  CHECK_REFUSED(lu(regular).solve(a), ShapeError, "solve", "5x5", "3x4");
  CHECK_REFUSED(det(a), ShapeError, "det", "3x4");
  CHECK_REFUSED(slogdet(a), ShapeError, "slogdet", "3x4");
  CHECK_REFUSED(rcond(a), ShapeError, "rcond", "3x4");
  CHECK_REFUSED(cofactors(a), ShapeError, "cofactors", "3x4");
  CHECK_REFUSED(minors(a), ShapeError, "minors", "3x4");
  CHECK_REFUSED(adjugate(a), ShapeError, "adjugate", "3x4");
  CHECK(same(inverse(regular), regular));
}

TEST_CASE("an index or a block out of range is refused", "[errors]") {
  constexpr Index huge = std::numeric_limits<Index>::max();
  Mat a = whole<double>({3, 4, 2}, 1);
  const Reference before = host(a);
  CHECK_REFUSED(a.at(7, 0), ShapeError, "at", "7", "3x4x2");
  CHECK_REFUSED(a.at(0, -1), ShapeError, "at", "-1", "3x4x2");
  CHECK_REFUSED(a.at(0, 0, 2), ShapeError, "at", "3x4x2");
  CHECK_REFUSED(a.set(0, 4, 1), ShapeError, "set", "3x4x2");
  CHECK_REFUSED(a.set(0, 0, 1, -1), ShapeError, "set", "-1", "3x4x2");
  CHECK_REFUSED(a.row(3), ShapeError, "row", "3x4x2");
  CHECK_REFUSED(a.col(-5), ShapeError, "col", "-5", "3x4x2");
  CHECK_REFUSED(a.page(9), ShapeError, "page", "9", "3x4x2");
  CHECK_REFUSED(a.page_range(1, 2), ShapeError, "page_range", "3x4x2");
  CHECK_REFUSED(a.page_range(1, huge), ShapeError, "page_range", "3x4x2");
  CHECK_REFUSED(a.block(1, 1, 3, 1), ShapeError, "block", "3x4x2");
  CHECK_REFUSED(a.block(1, 1, -1, 1), ShapeError, "block", "-1", "3x4x2");
  CHECK_REFUSED(a.block(2, 0, huge, 1), ShapeError, "block", "3x4x2");
  CHECK_REFUSED(a.block(0, 0, 2, 2).at(2, 0), ShapeError, "at", "2x2x2");
  CHECK_REFUSED(transpose(a).block(0, 0, 3, 4), ShapeError, "block", "4x3x2");
  CHECK_REFUSED((-a).at(3, 0), ShapeError, "at", "3x4x2");
  CHECK_REFUSED(Mat().at(0, 0), ShapeError, "at", "0x0");
  CHECK(same(a, before));
}

TEST_CASE("a span of the wrong length and ragged rows are refused", "[errors]") {
  Mat a = Mat::ones({3, 4});
  for (const std::size_t length : {11, 13}) {
    std::vector<double> values(length, 7);
    const std::string count = std::to_string(length);
    CHECK_REFUSED(Mat::from_host(values, {3, 4}, Layout::row_major), ShapeError, "from_host", count, "3x4");
    CHECK_REFUSED(a.copy_from(values, Layout::col_major), ShapeError, "copy_from", count, "3x4");
    CHECK_REFUSED(a.copy_to(values, Layout::col_major), ShapeError, "copy_to", count, "3x4");
    CHECK_REFUSED(a.copy_to(values, Layout::row_major, 5), ShapeError, "copy_to", count, "3x4");
    CHECK_REFUSED(a.copy_from(values, Layout::col_major, 2), ShapeError, "copy_from", "leading dimension", "2");
    CHECK_REFUSED(a.copy_from(values, Layout::col_major, Index{1} << 62), ShapeError, "copy_from");
    CHECK(values == std::vector<double>(length, 7));
  }
  CHECK_REFUSED((Mat{{1, 2, 3}, {4, 5}}), ShapeError, "Matrix", "row 1", "2", "3");
  CHECK_REFUSED(Mat::from_rows({{1}, {2}, {3, 4, 5, 6}}), ShapeError, "from_rows", "row 2", "4", "1");
  CHECK(same(a, Reference::constant({3, 4}, 1)));
}

TEST_CASE("a size that is negative or overflows is refused", "[errors]") {
  constexpr Index big = Index{1} << 32;
  const Mat one = Mat::ones({1, 1});
  CHECK_REFUSED(Mat::zeros({-2, 3}), ShapeError, "zeros", "-2x3");
  CHECK_REFUSED(Mat::ones({2, 3, -1}), ShapeError, "ones", "2x3x-1");
  CHECK_REFUSED(Mat::identity(-4), ShapeError, "identity", "-4");
  CHECK_REFUSED(Mat::uniform({3, -1}, 1), ShapeError, "uniform", "3x-1");
  CHECK_REFUSED(reshape(one, {-1, -1}), ShapeError, "reshape", "-1x-1");
  CHECK_REFUSED(Mat::zeros({big, big}), ShapeError, "zeros", "4294967296x4294967296");
  CHECK_REFUSED(Mat::normal({big, 2, big}, 1), ShapeError, "normal", "4294967296x2x4294967296");
  CHECK_REFUSED(Mat::zeros({big, big / 8}), ShapeError, "zeros", "4294967296");  // Only its bytes overflow.
  CHECK_REFUSED(Mat::from_host(std::span<const double>(), {big, big}, Layout::col_major), ShapeError, "from_host");
  CHECK_REFUSED(broadcast(one, {big, 1}) * broadcast(one, {1, big}), ShapeError, "operator*", "4294967296");
  CHECK(same(one + one, {{2}}));
}

TEST_CASE("too little memory is refused, and the next call works", "[errors][provokes-errors]") {
  constexpr Index n = 10'000'000;  // n × n is 800 TB, more than an address space holds.
  const Mat column = Mat::ones({n, 1});
  Mat a{{1, 2}, {3, 4}};
  const View<double> still_valid = a;
  const std::size_t in_use = memory_stats().bytes_in_use;
  CHECK_REFUSED(a = Mat::zeros({n, n}), OutOfMemory, "800000000000000");
  CHECK_REFUSED(a = column * transpose(column), OutOfMemory, "800000000000000");
  CHECK(memory_stats().bytes_in_use == in_use);
  CHECK(same(still_valid * a, {{7, 10}, {15, 22}}));
}

}  // namespace cayley::test
