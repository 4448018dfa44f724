// Inverts a 1000×1000 float matrix, and checks that A·A⁻¹ is the identity.
#include <cayley/cayley.hpp>

#include <iostream>

namespace cy = cayley;
using Mat = cy::Matrix<float>;

int main() try {
  const Mat a = Mat::uniform({1000, 1000}, /*seed=*/1);
  const Mat x = inverse(a);

  // A float has 7 digits, and the condition number of such a matrix costs 3 or 4 of them.
  const float error = max(abs(a * x - cy::eye));
  const bool is_right = error < 0.01F;

  std::cout << "Inverted a " << a.shape() << " float matrix on " << a.device().name() << '\n'
            << "Largest entry of |A * inverse(A) - I|: " << error << (is_right ? " (ok)\n" : " (too large)\n");
  return is_right ? 0 : 1;
} catch (const cy::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
