// A linear regression from a CSV file, with the standard error of each coefficient.
//
//   example-regression [table.csv]
//
// The last column is explained by the others and a constant. Without an argument, it writes and reads a table whose
// true coefficients it knows.
#include <cayley/cayley.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

namespace {

struct Fit {
  Mat coefficients, standard_errors;
};

Fit fit(const Mat& table) {
  const cy::Index samples = table.rows();
  const cy::Index predictors = table.cols() - 1;
  const Mat x = add_bias(table.block(0, 0, samples, predictors));
  const Mat y = table.col(predictors);

  const Mat coefficients = lstsq(x, y);
  const cy::Scalar<double> variance = sum(square(y - x * coefficients)) / (samples - x.cols());
  // The covariance of the coefficients is the variance times (XᵀX)⁻¹ = R⁻¹·R⁻ᵀ.
  const Mat root = solve_triangular(qr(x).r, Mat::identity(x.cols()), cy::Triangle::upper);
  return {coefficients, sqrt(variance * sum(square(root), cy::Axis::each_row))};
}

void write_noisy_table(const std::filesystem::path& path, const Mat& coefficients) {
  const Mat predictors = 100 * Mat::uniform({2000, 2}, 1);
  const Mat prices = add_bias(predictors) * coefficients + Mat::normal({2000, 1}, 2);
  std::ofstream file(path);
  file << "area,age,price\n";
  for (const auto& row : hconcat(predictors, prices).to_rows())
    file << row[0] << ',' << row[1] << ',' << row[2] << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const Mat truth{{3}, {-0.5}, {40}};
  const std::filesystem::path path = argc > 1 ? argv[1] : "example-regression.csv";
  if (argc < 2) write_noisy_table(path, truth);

  const auto [coefficients, errors] = fit(cy::load<double>(path));
  std::cout << "Coefficients, the constant last, and their standard errors:\n" << hconcat(coefficients, errors) << '\n';
  if (argc > 1) return 0;

  std::filesystem::remove(path);
  return max(abs(quotient(coefficients - truth, errors))) < 4 && max(errors) < 0.1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
