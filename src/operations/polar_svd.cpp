// The SVD from products. If A = P·H, where P has orthonormal columns and H = V·S·Vᴴ is Hermitian, then A = (P·V)·S·Vᴴ.
//
// Newton-Schulz steps X ← X·(3a·I − a³·XᴴX) / 2 take X from A to P. They keep its singular vectors, and send each
// singular value x in [0, 1] to f(a·x), with f(x) = (3x − x³) / 2. A larger a makes small values grow faster, but
// it shrinks the large ones, and only an iteration that does little of that is backward stable (Nakatsukasa and Higham,
// "Backward stability of iterations for computing the polar decomposition", 2012). With a = 1.5 none falls below 0.56.
#include "operations/algebra.hpp"
#include "operations/decompose.hpp"
#include "operations/transfer.hpp"

#include <array>
#include <cmath>

namespace cayley::detail {
namespace {

using namespace algebra;

/// The last three bring what lies in [0.56, 1] to within 10⁻⁴ of 1, so that any smaller value stands out.
constexpr std::array round_of_steps{1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.263, 1.06, 1.003};
/// By which a round multiplies a small singular value, at least.
constexpr double growth_per_round = 500;

class PolarIteration {
 public:
  /// A is staged, so its norm is at least 1 unless it is zero.
  PolarIteration(const char* operation, const Window& a) : operation_(operation) {
    const Window gram = computed(adjoint_of(a) * a);
    const Value bound = entrywise(Function::max, each_page(frobenius_norm(gram)), 1);
    x_ = computed(entrywise(Function::divide, a, entrywise(Function::sqrt, bound)));
  }

  [[nodiscard]] const Window& x() const { return x_; }

  /// Returns whether X has orthonormal columns. If not, those that it lacks have singular values below ε·‖A‖.
  [[nodiscard]] bool run() {
    const double epsilon = epsilon_of(x_.type);
    const auto n = static_cast<double>(x_.shape.cols);
    // The bound on the largest singular value is too large by a factor of n^¼ at most.
    const auto most_rounds =
        static_cast<int>(std::ceil(std::log(std::pow(n, 0.25) / epsilon) / std::log(growth_per_round)));
    double distance = 1;
    for (int round = 0; round < most_rounds && !(distance < 0.5); ++round) {
      for (const double a : round_of_steps) step(a);
      distance = distance_from_orthonormal();
    }
    const bool converges = distance < 0.5;
    if (!converges) distance = 1e-4;  // Of the singular values that count.
    // A plain step squares the distance, at least.
    while (distance > epsilon / 2) {
      step(1);
      distance *= distance;
    }
    return converges;
  }

 private:
  void step(double a) {
    const Window factor = computed(-a * a * a / 2 * (adjoint_of(x_) * x_));
    write(operation_, diagonal(factor), entrywise(Function::add, diagonal(factor), 1.5 * a));
    x_ = computed(x_ * Value(factor));
  }

  /// Of the worst page. Waits.
  [[nodiscard]] double distance_from_orthonormal() const {
    const Window gram = computed(adjoint_of(x_) * x_);
    return largest_of_pages(operation_, frobenius_norm(gram - identity_like(x_.type, x_.shape.cols)));
  }

  const char* operation_;
  Window x_;
};

}  // namespace

Factors polar_svd(const Subject& subject, const Window& a, Want want) {
  const Faults faults(subject, a.storage->backend(), a.shape.pages);
  const StagedCopy copy(Method::svd, a, faults);
  PolarIteration polar(subject.operation, copy.pages());
  const bool is_orthonormal = polar.run();

  // The eigenvalues of −H rise as the singular values fall. Rounding may leave a tiny one with the wrong sign.
  const Window h = computed(adjoint_of(polar.x()) * copy.pages());
  const Factors eigen = decompose(subject, Method::eigh, computed(-0.5 * Value(h) - 0.5 * adjoint_of(h)), want);
  const Window s = copy.rescaled_column(computed(entrywise(Function::abs, entrywise(Function::min, eigen.middle, 0))));
  faults.require_none();
  if (want == Want::values) return {{}, s, {}};

  Window u = computed(polar.x() * Value(eigen.left));
  // The columns that fall short come last, so QR keeps the others and finds directions for these.
  if (!is_orthonormal) {
    u = decompose_directly(Method::qr, u, Want::vectors, faults).left;
    faults.require_none();
  }
  return {u, s, computed(adjoint_of(eigen.left))};
}

}  // namespace cayley::detail
