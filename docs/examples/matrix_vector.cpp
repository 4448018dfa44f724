// A row-major 10×10 matrix, as C and C++ store it, times a vector.
#include <cayley/cayley.hpp>

#include <iostream>
#include <numeric>
#include <vector>

namespace cy = cayley;
using Mat = cy::Matrix<float>;

int main() {
  std::vector<float> entries(100);
  std::iota(entries.begin(), entries.end(), 0.0F);  // The first row is 0 to 9, the second 10 to 19.
  const std::vector<float> weights{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};

  const Mat a = Mat::from_host(entries, {10, 10}, cy::Layout::row_major);
  const Mat x = Mat::from_host(weights, {10, 1}, cy::Layout::row_major);
  const Mat y = a * x;  // One Sgemv.
  std::cout << transpose(y) << '\n';

  const std::vector<float> expected{330, 880, 1430, 1980, 2530, 3080, 3630, 4180, 4730, 5280};
  return y.to_host(cy::Layout::row_major) == expected ? 0 : 1;
}
