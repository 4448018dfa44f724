// The principal components of handwritten digits, by the SVD of the samples and again by the eigenvalues of their
// covariance.
//
//   example-principal_components [digits.csv]
//
// The file is that of digits.cpp. Without an argument it is $CAYLEY_TEST_DATA/digits/digits.csv.
#include <cayley/cayley.hpp>

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

int main(int argc, char** argv) try {
  const char* const folder = std::getenv("CAYLEY_TEST_DATA");
  if (argc < 2 && (folder == nullptr || *folder == '\0')) {
    std::cout << "skipped: give the path of digits.csv, or set CAYLEY_TEST_DATA\n";
    return 77;
  }
  const Mat table = cy::load<double>(argc < 2 ? std::string(folder) + "/digits/digits.csv" : argv[1]);
  const auto pixels = table.block(0, 0, table.rows(), 64);
  const Mat centred = pixels - broadcast(mean(pixels, cy::Axis::each_column), pixels.shape());

  constexpr cy::Index kept = 10;
  const auto [u, s, vh] = svd(centred);
  const Mat variances = square(s) / (table.rows() - 1);
  const auto components = vh.block(0, 0, kept, 64);
  const Mat scores = centred * transpose(components);
  const double explained = sum(variances.block(0, 0, kept, 1)) / sum(variances);
  std::cout << "The centred pixels have rank " << rank(centred) << ". " << kept << " components explain "
            << 100 * explained << "% of their variance.\n";

  // What the components leave out is the rest of the variance, and the largest variance is an eigenvalue.
  const double lost = sum(square(centred - scores * components)) / sum(square(centred));
  const double largest = max(eigvalsh(transpose(centred) * centred / (table.rows() - 1)));
  return std::abs(explained + lost - 1) < 1e-12 && std::abs(largest / variances.at(0, 0) - 1) < 1e-12 ? 0 : 1;
} catch (const cy::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
