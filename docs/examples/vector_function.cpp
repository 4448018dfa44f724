// A function of each entry that returns a vector: x, x², …, x⁵. All of it is one kernel.
#include <cayley/cayley.hpp>

#include <iostream>
#include <vector>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

int main() {
  const auto powers_of = [](auto x) {
    std::vector powers{x};
    while (powers.size() < 5) powers.push_back(powers.back() * x);
    return powers;
  };

  const Mat m{{1, 2, 3}, {4, 5, 6}};
  const Mat powers = cy::map_vector(powers_of, m);  // The vector for m(i, j) is column i of page j.
  std::cout << powers.shape() << '\n' << powers << '\n';

  const Mat expected{{3, 6}, {9, 36}, {27, 216}, {81, 1296}, {243, 7776}};
  return powers.shape() == cy::Shape{5, 2, 3} && norm(powers.page(2) - expected) == 0 ? 0 : 1;
}
