// α·A + β·B for two 2×3 matrices.
#include <cayley/cayley.hpp>

#include <iostream>

int main() {
  using Mat = cayley::Matrix<double>;
  const Mat a{{1, 2, 3}, {4, 5, 6}};
  const Mat b{{10, 20, 30}, {40, 50, 60}};

  const Mat c = 2 * a + 0.5 * b;  // One Dgeam.
  std::cout << c << '\n';

  const Mat expected{{7, 14, 21}, {28, 35, 42}};
  return norm(c - expected) == 0 ? 0 : 1;
}
