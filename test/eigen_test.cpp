// The bridge to Eigen.
#include <cayley/eigen.hpp>

#include "support/suite.hpp"

namespace cayley::test {

using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

CAYLEY_TEST_ALL("Eigen matrices go to the device and back", "[eigen]") {
  using Dense = Eigen::Matrix<TestType, Eigen::Dynamic, Eigen::Dynamic>;
  const auto a = whole<TestType>({5, 4}, 1);
  const Dense m = to_eigen(a);
  REQUIRE(m.rows() == 5);
  REQUIRE(m.cols() == 4);
  CHECK(m(3, 1) == a.at(3, 1));
  CHECK(same(from_eigen(m), a));
  CHECK(same(from_eigen(to_eigen(transpose(a.block(1, 1, 3, 2)))), transpose(a.block(1, 1, 3, 2))));
}

TEST_CASE("from_eigen takes any layout, block or expression", "[eigen]") {
  const Mat a = whole<double>({5, 4}, 1);
  const Eigen::MatrixXd m = to_eigen(a);
  const Eigen::Matrix<double, 5, 4, Eigen::RowMajor> by_rows = m;
  CHECK(same(from_eigen(by_rows), a));
  CHECK(same(from_eigen(m.transpose()), transpose(a)));
  CHECK(same(from_eigen(m.block(2, 1, 3, 3)), a.block(2, 1, 3, 3)));
  CHECK(same(from_eigen(by_rows.col(3)), a.col(3)));
  CHECK(same(from_eigen(m.row(4)), a.row(4)));
  CHECK(same(from_eigen(m.diagonal()), a.diagonal()));
  CHECK(same(from_eigen(m.array() * m.array()), square(a)));
  CHECK(from_eigen(Eigen::MatrixXd(0, 3)).shape() == Shape{0, 3});
  CHECK(to_eigen(Mat::zeros({0, 3})).cols() == 3);
  CHECK_REFUSED(to_eigen(Mat::ones({2, 2, 3})), ShapeError, "to_eigen", "2x2x3");
}

TEST_CASE("strided slices are read and written", "[eigen]") {
  Eigen::MatrixXd m{{1, 2}, {3, 4}, {5, 6}};
  CHECK(same(from_eigen(m(Eigen::seq(0, 2, 2), Eigen::all)), Mat{{1, 2}, {5, 6}}));
  CHECK(same(from_eigen(m(Eigen::seq(2, 1, -1), Eigen::all)), Mat{{5, 6}, {3, 4}}));
  to_eigen(Mat{{7, 8}, {9, 0}}, m(Eigen::seq(0, 2, 2), Eigen::all));
  CHECK(same(from_eigen(m), Mat{{7, 8}, {3, 4}, {9, 0}}));
}

TEST_CASE("from_eigen takes maps with any strides", "[eigen]") {
  using Strided = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
  const std::array<double, 9> values{0, 1, 2, 3, 4, 5, 6, 7, 8};
  CHECK(same(from_eigen(Strided(values.data(), 2, 2, {6, 2})), Rows{{0, 6}, {2, 8}}));
  CHECK(same(from_eigen(Strided(values.data(), 2, 2, {0, 1})), Rows{{0, 0}, {1, 1}}));
  CHECK(same(from_eigen(Strided(&values[6], 2, 2, {-3, 1})), Rows{{6, 3}, {7, 4}}));

  Mat a = Mat::zeros({3, 3});
  from_eigen(Strided(values.data(), 2, 2, {3, 1}), a.block(1, 0, 2, 2));
  CHECK(same(a, Rows{{0, 0, 0}, {0, 3, 0}, {1, 4, 0}}));
  CHECK_REFUSED(from_eigen(Strided(values.data(), 1, 9, {1, 1}), a), ShapeError, "from_eigen", "3x3", "1x9");
}

TEMPLATE_TEST_CASE("to_eigen writes a block or a map, and nothing around it", "[eigen]", Eigen::MatrixXd, ByRows) {
  const Mat a{{1, 2}, {3, 4}};
  TestType m = TestType::Zero(4, 3);
  to_eigen(a, m.block(1, 1, 2, 2));
  to_eigen(a.col(0), m.col(0).head(2));
  to_eigen(2 * a.row(1), m.row(3).tail(2).reverse());
  CHECK(same(from_eigen(m), Rows{{1, 0, 0}, {3, 1, 2}, {0, 3, 4}, {0, 8, 6}}));
  CHECK_REFUSED(to_eigen(a, m), ShapeError, "to_eigen", "2x2", "4x3");

  std::array<double, 7> values{};
  to_eigen(a, Eigen::Map<Eigen::ArrayXXd, 0, Eigen::Stride<4, 2>>(values.data(), 2, 2));
  CHECK(values == std::array<double, 7>{1, 0, 3, 0, 2, 0, 4});
}

TEMPLATE_TEST_CASE("a view of an Eigen matrix is its memory", "[eigen]", Eigen::MatrixXd, ByRows) {
  TestType m = to_eigen(whole<double>({4, 5}, 1));
  const Mat before = from_eigen(m);
  static_assert(std::same_as<decltype(view_of(std::as_const(m).col(0))), ConstView<double>>);
  CHECK(view_of(m).data() == m.data());
  CHECK(same(view_of(m.row(2).tail(3)), before.block(2, 2, 1, 3)));
  CHECK(same(view_of(m.diagonal()), before.diagonal()));
  CHECK(same(view_of(m.transpose()), transpose(before)));

  view_of(m.leftCols(4)) = view_of(m.rightCols(4)) * view_of(m.leftCols(4));
  CHECK(same(from_eigen(m.leftCols(4)), before.block(0, 1, 4, 4) * before.block(0, 0, 4, 4)));

  const Mat top = from_eigen(m.topRows(3));
  to_eigen(view_of(m.topRows(3)), m.bottomRows(3));
  CHECK(same(from_eigen(m.bottomRows(3)), top));
}

TEST_CASE("an Eigen map of a matrix on the CPU is its memory", "[eigen]") {
  Mat a = Mat{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}.to(Device::cpu());
  CHECK(as_eigen(std::as_const(a)).data() == a.data());
  as_eigen(a.block(1, 1, 2, 2)) *= 10;
  as_eigen<Eigen::RowMajor>(a.diagonal()).array() += 1;
  as_eigen(a.row(0))(0, 2) = 0;
  CHECK(same(a, Rows{{2, 2, 0}, {4, 51, 60}, {7, 80, 91}}));
  CHECK_REFUSED(as_eigen(a.diagonal()), ShapeError, "as_eigen", "not column-major");

  Mat batch = Mat::ones({2, 2, 3});
  CHECK_REFUSED(as_eigen(batch), ShapeError, "as_eigen", "2x2x3");
  if (current_device().is_gpu()) CHECK_REFUSED(as_eigen(batch.page(0)), DeviceError, "as_eigen", "cuda:");
}

}  // namespace cayley::test
