// Making, reading and printing matrices.
#include <iomanip>
#include <sstream>

#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("a matrix has the rows as written", "[matrix]") {
  using T = TestType;
  Matrix<T> a{{1, 2, 3}, {4, 5, 6}};
  CHECK(a.shape() == Shape{2, 3});
  CHECK(a.size() == 6);
  CHECK(a.device() == current_device());
  CHECK(a.leading_dimension() >= 2);
  CHECK(a.at(1, 0) == T(4));
  CHECK(a.to_host(Layout::row_major) == std::vector<T>{1, 2, 3, 4, 5, 6});
  CHECK(a.to_host(Layout::col_major) == std::vector<T>{1, 4, 2, 5, 3, 6});
  CHECK(a.to_rows() == std::vector<std::vector<T>>{{1, 2, 3}, {4, 5, 6}});
  CHECK(same(Matrix<T>::from_rows(a.to_rows()), a));
  CHECK(same(Matrix<T>::from_host({1, 4, 2, 5, 3, 6}, {2, 3}, Layout::col_major), a));
  CHECK(transpose(a).at(2, 1) == T(6));
}

CAYLEY_TEST_ALL("factories fill every page", "[matrix]") {
  using M = Matrix<TestType>;
  const auto value = number<TestType>(2.5, -1);
  for (const Shape shape : {Shape{3, 4}, Shape{1, 1}, Shape{67, 5, 3}, Shape{0, 4}, Shape{4, 0}, Shape{2, 2, 0}}) {
    CAPTURE(shape);
    CHECK(same(M::zeros(shape), Reference::constant(shape, 0)));
    CHECK(same(M::ones(shape), Reference::constant(shape, 1)));
    CHECK(same(M::constant(shape, value), Reference::constant(shape, value)));
  }
  for (const Index n : {0, 1, 3, 130}) {
    CHECK(same(M::identity(n), Reference::identity(n)));
    CHECK(same(M::identity({n, n + 2}), hconcat(Reference::identity(n), Reference::constant({n, 2}, 0))));
    CHECK(same(M::identity({n, n, 3}), broadcast(Reference::identity(n), {n, n, 3})));
  }
}

CAYLEY_TEST_ALL("set and fill write only their entries", "[matrix]") {
  auto a = whole<TestType>({3, 4, 2}, 1);
  const Reference before = host(a);
  const auto value = number<TestType>(20, 30);
  a.set(2, 1, value, 1);
  CHECK(a.at(2, 1, 1) == value);
  a.page(0).row(1).fill(40);
  CHECK(same(a, before.with({{value}}, 2, 1, 1).with({{40, 40, 40, 40}}, 1, 0)));
}

TEST_CASE("a default matrix is empty and takes no memory", "[matrix]") {
  CHECK(allocations_in([] { CHECK(Mat().shape() == Shape{0, 0}); }) == 0);
  CHECK(Mat().to_host(Layout::row_major).empty());
  CHECK(Mat::from_rows({}).shape() == Shape{0, 0});
  CHECK(Mat::zeros({2, 0}).to_rows() == std::vector<std::vector<double>>(2));
  CHECK(Mat::zeros({std::size_t{2}, short{3}, 4U}).shape() == Shape{2, 3, 4});
}

namespace {

template <class Printable>
std::string printed(const Printable& value, int precision = 6) {
  std::ostringstream out;
  out << std::setprecision(precision) << value;
  return out.str();
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::istringstream in(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(in, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

}  // namespace

TEST_CASE("printing gives aligned rows with the stream's precision", "[matrix]") {
  const Mat a{{1, -200.5, 3}, {4000, 5, 6.25}};
  const std::vector<std::string> lines = split(printed(a), '\n');
  REQUIRE(lines.size() == 2);
  CHECK(split(lines[0], ' ') == std::vector<std::string>{"1", "-200.5", "3"});
  CHECK(split(lines[1], ' ') == std::vector<std::string>{"4000", "5", "6.25"});
  CHECK(lines[0].size() == lines[1].size());

  CHECK(printed(transpose(a)) == printed(eval(transpose(a))));
  CHECK(printed(a.row(1)) == printed(Mat{{4000, 5, 6.25}}));
  CHECK(split(printed(Mat{{1.0 / 3}}, 3), '\n') == std::vector<std::string>{"0.333"});
  CHECK(printed(Matrix<Complex>{{Complex(1.5, -2.5)}}).contains("-2.5"));
  CHECK(printed(Mat::from_host({11, 22}, {1, 1, 2}, Layout::col_major)).contains("22"));
}

TEST_CASE("shapes and scalars print", "[matrix]") {
  CHECK(printed(Shape{3, 4}) == "3x4");
  CHECK(printed(Shape{3, 4, 10}) == "3x4x10");
  CHECK(printed(Scalar<double>(2.5)) == "2.5");
  CHECK(printed(sum(Mat::from_host({11, 22}, {1, 1, 2}, Layout::col_major))) == "[11 22]");
}

TEST_CASE("enumerators are extents, a braced list is values, and a temporary Rng draws", "[matrix]") {
  enum { rows = 1, cols = 2 };
  Mat a = Mat::zeros({rows, cols});
  a.copy_from({3, 4}, Layout::row_major);
  CHECK(same(a, {{3, 4}}));
  CHECK(same(Mat::uniform({2, 3}, Rng(1)), Mat::uniform({2, 3}, 1)));
  CHECK(same(Mat::normal({2, 3}, Rng(1)), Mat::normal({2, 3}, 1)));
  STATIC_REQUIRE(!std::is_constructible_v<Shape, Layout, int>);
}

}  // namespace cayley::test
