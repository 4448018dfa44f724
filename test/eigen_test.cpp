// The bridge to Eigen.
#include <cayley/eigen.hpp>

#include "support/suite.hpp"

namespace cayley::test {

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

}  // namespace cayley::test
