// lstsq, pinv and rank.
#include <fstream>
#include <iterator>
#include <sstream>

#include "support/data.hpp"
#include "support/spectra.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

/// A regression of NIST's Statistical Reference Datasets: its certified parameters, and rows of y and the predictors.
struct Certified {
  explicit Certified(const std::string& path) {
    std::ifstream file(path);
    std::vector<std::vector<double>> rows;
    int number = 1;
    for (std::string line; std::getline(file, line); ++number) {
      std::istringstream words(line);
      std::string name;
      double value = 0;
      if (number > 60) {
        const std::vector<double> row(std::istream_iterator<double>(words), {});
        if (!row.empty()) rows.push_back(row);
      } else if (number > 30 && words >> name >> value && name[0] == 'B') {
        parameters.push_back(value);
      }
    }
    table = Mat::from_rows(rows);
  }

  /// Of the worst parameter.
  [[nodiscard]] double digits(const Mat& design) const {
    const Mat expected = Mat::from_host(parameters, {parameters.size(), 1}, Layout::col_major);
    return -std::log10(max(abs(quotient(lstsq(design, table.col(0)) - expected, expected))).value());
  }

  std::vector<double> parameters;
  Mat table;
};

}  // namespace

CAYLEY_TEST_ALL("lstsq and pinv give the answer of least norm at any rank", "[lstsq]") {
  using T = TestType;
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    for (const Shape shape : {Shape(7, 4, 3), Shape(4, 7, 2), Shape(5, 1), Shape(60, 25), Shape(25, 60)}) {
      const Index k = std::min(shape.rows, shape.cols);
      for (const Index known : {k, k / 2}) {
        CAPTURE(route, shape, known);
        const auto a = known == k ? gaussian<T>(shape, 1) : upload<T>(of_rank(shape, known, 1, field_of<T>));
        const auto b = gaussian<T>({shape.rows, 2, shape.pages}, 3);
        CHECK(rank(a).to_host() == std::vector<Index>(shape.pages, known));
        CHECK(is_pinv(a, pinv(a)));
        CHECK(close(lstsq(embedded<T>(host(a)), embedded<T>(host(b))), pinv(host(a), known) * host(b), 300));
      }
    }
  }
}

CAYLEY_TEST_ALL("lstsq solves large systems, of full rank or not", "[lstsq]") {
  using T = TestType;
  for (const Shape shape : {Shape(3000, 40), Shape(300, 280, 2), Shape(40, 3000)}) {
    const Index k = std::min(shape.rows, shape.cols);
    for (const Index known : {k, Index{11}}) {
      CAPTURE(shape, known);
      const auto a = known == k ? gaussian<T>(shape, 1) : upload<T>(of_rank(shape, known, 1, field_of<T>));
      // The shortest solution is the one in the span of the rows.
      const Matrix<T> x = adjoint(a) * gaussian<T>({shape.rows, 2, shape.pages}, 2);
      CHECK(close(lstsq(a, upload<T>(host(a) * host(x))), x, 1000));
    }
  }
}

CAYLEY_TEST_ALL("lstsq pairs one page with many, and a page's rank does not touch its neighbours", "[lstsq]") {
  using T = TestType;
  for (const Index m : {6, 40}) {
    CAPTURE(m);
    auto a = gaussian<T>({m, 4, 5}, 1);
    const auto b = gaussian<T>({m, 2, 5}, 2);
    CHECK(close(lstsq(a.page(0), b), pinv(host(a.page(0)), 4) * host(b), 300));
    const Matrix<T> before = lstsq(a, b.page(0));
    CHECK(close(before, pinv(host(a), 4) * host(b.page(0)), 300));

    a.page(3).col(2) = a.page(3).col(0);
    const Matrix<T> after = lstsq(a, b.page(0));
    CHECK(same(after.page_range(0, 3), before.page_range(0, 3)));
    CHECK(close(after.page(3), pinv(host(a.page(3)), 3) * host(b.page(0)), 300));
  }
}

CAYLEY_TEST_ALL("the units of the columns do not matter to lstsq", "[lstsq]") {
  using T = TestType;
  for (const Index m : {8, 50}) {
    const auto a = gaussian<T>({m, 3}, 1);
    const auto b = gaussian<T>({m, 1}, 2);
    const Matrix<T> units{{T(0x1p-50), T(1), T(0x1p50)}};
    const Matrix<T> x = lstsq(hadamard(a, broadcast(units, a.shape())), b);
    CHECK(close(hadamard(x, transpose(units)), lstsq(a, b), 64));
  }
}

CAYLEY_TEST_REAL("a polynomial fit keeps its residual when a column is zero or repeated", "[lstsq]") {
  using T = TestType;
  const Reference points = uniform({60, 1}, 1, 0, 1000);
  for (const Index terms : {3, 6, 8}) {
    const Reference powers =
        Reference::generate({60, terms}, [&](Index i, Index j, Index) { return std::pow(points(i, 0).real(), j); });
    const Reference b =
        sum(each(powers, broadcast(max(powers, Axis::each_column), powers.shape()), std::divides<>()), Axis::each_row);
    for (const Reference& extra : {Reference::constant({60, 1}, 0), powers.col(0), powers.col(terms - 1)}) {
      CAPTURE(terms, extra(0, 0));
      const auto a = upload<T>(hconcat(powers, extra));
      CHECK(close(host(a) * host(lstsq(a, upload<T>(b))), b, 32 * epsilon<T> / epsilon<double>));
    }
  }
  const Matrix<T> graded{{1, 0, 0}, {0, T(0x1p-80), 0}, {0, 0, 0}};
  CHECK(close_each(lstsq(graded, Matrix<T>{{1}, {1}, {0}}).block(0, 0, 2, 1), Rows{{1}, {0x1p80}}));
}

TEST_CASE("lstsq has the least norm among columns of different lengths", "[lstsq]") {
  for (const double ratio : {3.0, 1e3, 1e6}) {
    const Mat a{{1, ratio}, {2, 2 * ratio}};
    CHECK(close(lstsq(a, a.col(0)), Mat{{1}, {ratio}} / (1 + ratio * ratio), 16 * ratio));
  }
}

TEST_CASE("each right-hand side of lstsq has its own scale", "[lstsq]") {
  const Mat sides{{1e200, 1e-200}, {2e200, 2e-200}, {3e200, 3e-200}};
  CHECK(close_each(lstsq(Mat{{1, 0}, {0, 1}, {1, 1}}, sides), sides.block(0, 0, 2, 2)));
}

TEST_CASE("a tolerance sets what rank and pinv count", "[lstsq]") {
  const Mat a{{2, 0, 0}, {0, 1e-5, 0}};
  CHECK(rank(a).value() == 2);
  CHECK(rank(a, 1e-3).value() == 1);
  CHECK(close(pinv(a, 1e-3), Rows{{0.5, 0}, {0, 0}, {0, 0}}));
  CHECK(close_each(pinv(Mat{{1, 0}, {0, -1e-30}}, 0.0), Rows{{1, 0}, {0, -1e30}}));
  CHECK_REFUSED(rank(a, -1.0), NumericalError, "rank", "tolerance", "-1");
}

TEST_CASE("lstsq takes empty systems, and refuses bad ones", "[lstsq]") {
  CHECK(same(lstsq(Mat::zeros({0, 2}), Mat::zeros({0, 3})), Mat::zeros({2, 3})));
  CHECK(lstsq(Mat::zeros({4, 0}), Mat::ones({4, 3})).shape() == Shape(0, 3));
  CHECK_REFUSED(lstsq(Mat::ones({4, 2}), Mat::ones({3, 1})), ShapeError, "lstsq", "4x2", "3x1");
  for (const Index m : {4, 400}) {
    const Mat b = Mat::constant({m, 1}, not_a_number);
    CHECK_REFUSED(lstsq(Mat::normal({m, 2}, 1), b), NumericalError, "lstsq", "NaN");
    CHECK_REFUSED(lstsq(Mat::zeros({m, 2}), b), NumericalError, "lstsq", "NaN");
  }
}

TEST_CASE("NIST's certified regressions and the rank of the digits come out", "[lstsq][data]") {
  const auto folder = data_path("");
  if (!folder) CAYLEY_SKIP("CAYLEY_TEST_DATA is not set");
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    const Certified longley(*folder + "nist/Longley.dat");
    const double longley_digits = longley.digits(add_bias(longley.table.block(0, 1, 16, 6), Edge::left));
    const Certified filip(*folder + "nist/Filip.dat");
    Mat powers = Mat::ones({82, 11});
    for (Index j = 1; j < 11; ++j) powers.col(j) = hadamard(powers.col(j - 1), filip.table.col(1));
    const double filip_digits = filip.digits(powers);
    CHECK(longley_digits >= 9);
    CHECK(filip_digits >= 6);

    const Mat pixels = load<double>(*folder + "digits/digits.csv").block(0, 0, 1797, 64);
    CHECK(rank(pixels).value() == 61);
    CHECK(rank(cast<float>(pixels)).value() == 61);
  }
}

}  // namespace cayley::test
