// Solves A·x = b for a positive definite A. One iteration is recorded, then replayed without waiting.
#include <cayley/cayley.hpp>

#include <iostream>

namespace cy = cayley;
using Mat = cy::Matrix<double>;
using Number = cy::Scalar<double>;

namespace {

/// Iterations past convergence meet 0 / 0. With 0 for an answer they leave x alone.
Number ratio(const Number& top, const Number& bottom) { return select(bottom, top / bottom, 0); }

Mat conjugate_gradients(const Mat& a, const Mat& b, double tolerance) {
  Mat x = Mat::zeros(b.shape());
  Mat r = b;
  Mat p = b;
  Number rho = dot(r, r);

  const cy::Graph iteration = cy::record([&] {
    const Mat q = a * p;
    const Number alpha = ratio(rho, dot(p, q));
    x += alpha * p;
    r -= alpha * q;
    const Number next_rho = dot(r, r);
    p = r + ratio(next_rho, rho) * p;
    rho = next_rho;
  });

  // Reading rho waits for the device, so look only now and then.
  constexpr int stride = 10;
  const double goal = tolerance * tolerance * rho.value();
  for (cy::Index done = 0; done < a.rows() && rho.value() > goal; done += stride) {
    for (int i = 0; i < stride; ++i) iteration.run();
  }
  return x;
}

bool solves(const char* name, const Mat& a, const Mat& b) {
  const Mat x = conjugate_gradients(a, b, 1e-12);
  const double residual = norm(b - a * x) / norm(b);
  std::cout << name << ": relative residual " << residual << '\n';
  return residual < 1e-10;
}

}  // namespace

int main() {
  constexpr cy::Index n = 500;
  const Mat m = Mat::normal({n, n}, /*seed=*/1);
  const Mat b = Mat::normal({n, 1}, /*seed=*/2);

  const bool dense = solves("A dense system", transpose(m) * m / n + 0.1 * cy::eye, b);
  const bool exact = solves("One that the first iteration solves exactly", 2 * Mat::identity(n), b);
  return dense && exact ? 0 : 1;
}
