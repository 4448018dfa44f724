// A bank of Kalman filters, each tracking its own target in the plane. One step of all of them is recorded once.
#include <cayley/cayley.hpp>
#include <cayley/eigen.hpp>

#include <Eigen/LU>

#include <iostream>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

namespace {

/// The state is a position and a velocity, and the position is measured. All filters share these single pages.
struct Model {
  static constexpr double dt = 0.1;
  Mat f{{1, 0, dt, 0}, {0, 1, 0, dt}, {0, 0, 1, 0}, {0, 0, 0, 1}};
  Mat h{{1, 0, 0, 0}, {0, 1, 0, 0}};
  Mat q = 1e-4 * Mat::identity(4);
};

/// One of the filters again, on the host.
struct EigenFilter {
  Eigen::MatrixXd f, h, q, r, x, p;

  void step(const Eigen::MatrixXd& z) {
    x = f * x;
    p = f * p * f.transpose() + q;
    const Eigen::MatrixXd gain = p * h.transpose() * (h * p * h.transpose() + r).inverse();
    x += gain * (z - h * x);
    p -= gain * h * p;
  }
};

}  // namespace

int main() {
  constexpr cy::Index filters = 10'000;
  constexpr cy::Index watched = filters - 1;
  constexpr int steps = 50;
  const Model model;

  // A page for each filter: the state, its covariance, the sensor's noise and the latest measurement.
  Mat x = Mat::zeros({4, 1, filters});
  Mat p = 10 * Mat::identity({4, 4, filters});
  const cy::Scalar<double> noise(0.1 + 0.2 * Mat::uniform({1, 1, filters}, /*seed=*/1));
  const Mat r = noise * noise * Mat::identity({2, 2, filters});
  Mat z = Mat::zeros({2, 1, filters});

  const cy::Graph step = cy::record([&] {
    x = model.f * x;
    p = model.f * p * transpose(model.f) + model.q;
    const Mat hp = model.h * p;
    // K = P·Hᵀ·S⁻¹, so Kᵀ solves S·Kᵀ = H·P. A filter whose S is singular turns to NaN, and the others go on.
    const Mat gain_t = try_solve(hp * transpose(model.h) + r, hp).x;
    x += transpose(gain_t) * (z - model.h * x);
    p -= transpose(gain_t) * hp;
  });

  EigenFilter reference{to_eigen(model.f),         to_eigen(model.h),         to_eigen(model.q),
                        to_eigen(r.page(watched)), to_eigen(x.page(watched)), to_eigen(p.page(watched))};
  Mat truth = Mat::normal({4, 1, filters}, /*seed=*/2);
  for (int t = 0; t < steps; ++t) {
    truth = model.f * truth;
    z = model.h * truth + noise * Mat::normal(z.shape(), /*seed=*/3 + t);
    step.run();
    reference.step(to_eigen(z.page(watched)));
  }

  const double error = std::sqrt(mean(Mat(mean(square(x - truth))), cy::Axis::across_pages).at(0, 0));
  const double difference = (to_eigen(x.page(watched)) - reference.x).norm() / reference.x.norm() +
                            (to_eigen(p.page(watched)) - reference.p).norm() / reference.p.norm();
  std::cout << filters << " filters, " << steps << " steps: RMS error " << error << ", difference from Eigen "
            << difference << '\n';
  return error < 0.1 && difference < 1e-10 ? 0 : 1;
}
