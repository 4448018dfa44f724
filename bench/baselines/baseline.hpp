// What a careful user would call without Cayley.
#pragma once

#include <cayley/matrix.hpp>

#include <span>

#include "case.hpp"
#include "timing.hpp"

namespace bench {

enum class LuGoal { factors, solution, inverse };
enum class Direction { to_device, to_host };

/// Each member makes its handles and workspaces, and returns the call to time. The matrices must outlive that call.
template <cy::Element T>
class Baseline {
 public:
  using In = const cy::ConstView<T>&;
  using Out = cy::Matrix<T>&;

  virtual ~Baseline() = default;

  /// C = α·op(A)·op(B) + β·C.
  [[nodiscard]] virtual Call product(T alpha, In a, cy::Op op_a, In b, cy::Op op_b, T beta, Out c) const = 0;
  /// C = α·A + β·op(B).
  [[nodiscard]] virtual Call sum(T alpha, In a, T beta, In b, cy::Op op_b, Out c) const = 0;
  /// Factors A in place. Unless that is the goal, then overwrites X with A⁻¹·X; for the inverse, X is the identity.
  [[nodiscard]] virtual Call lu(Out a, Out x, LuGoal goal) const = 0;
  [[nodiscard]] virtual Call copy(In from, Out to) const = 0;
  /// Moves the bytes as they lie, without a change of layout.
  [[nodiscard]] virtual Call transfer(std::span<T> host, Out matrix, Direction direction) const = 0;
};

template <cy::Element T>
[[nodiscard]] const Baseline<T>& eigen_baseline();

template <cy::Element T>
[[nodiscard]] const Baseline<T>& cuda_baseline();

/// cuBLAS, cuSOLVER and cudaMemcpy on a GPU, and Eigen on the CPU.
template <cy::Element T>
[[nodiscard]] const Baseline<T>& baseline() {
#ifdef CAYLEY_BENCH_CUDA
  if (cy::current_device().is_gpu()) return cuda_baseline<T>();
#endif
  return eigen_baseline<T>();
}

/// Times a call beside a copy that reads and writes as many bytes, so that the ratio is a fraction of its bandwidth.
[[nodiscard]] inline Timing time_beside_copy(const Call& ours, std::size_t bytes, Pace pace, double seconds) {
  const Shape shape{std::max<std::size_t>(1, bytes / (2 * sizeof(float))), 1};
  const auto from = cy::Matrix<float>::uniform(shape, 1);
  auto to = cy::Matrix<float>::zeros(shape);
  return time_calls(ours, baseline<float>().copy(from, to), pace, seconds);
}

}  // namespace bench
