// The baselines on the CPU.
#include <Eigen/Core>
#include <Eigen/LU>

#include "baselines/baseline.hpp"

namespace bench {
namespace {

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

/// The pages of a Cayley matrix, as Eigen sees them. T is const for one that is only read.
template <class T>
class Pages {
 public:
  template <cy::MatrixLike A>
  explicit Pages(A& a)
      : data_(a.data()), shape_(a.shape()), leading_dimension_(a.leading_dimension()), page_stride_(a.page_stride()) {}

  [[nodiscard]] Index count() const { return shape_.pages; }
  [[nodiscard]] auto operator[](Index page) const {
    using Plain = std::conditional_t<std::is_const_v<T>, const Dense<std::remove_const_t<T>>, Dense<T>>;
    return Eigen::Map<Plain, Eigen::Unaligned, Eigen::OuterStride<>>(
        data_ + page * page_stride_, shape_.rows, shape_.cols, Eigen::OuterStride<>(leading_dimension_));
  }

 private:
  T* data_;
  Shape shape_;
  Index leading_dimension_;
  Index page_stride_;
};

template <class T>
Call copy_entries(const T* from, T* to, Index count) {
  using Column = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  return {[=] { Eigen::Map<Column>(to, count) = Eigen::Map<const Column>(from, count); }, "Eigen copy"};
}

template <class T>
class EigenBaseline final : public Baseline<T> {
  using In = typename Baseline<T>::In;
  using Out = typename Baseline<T>::Out;

 public:
  [[nodiscard]] Call product(T alpha, In a, cy::Op op_a, In b, cy::Op op_b, T beta, Out c) const override {
    const auto run = [=, as = Pages<const T>(a), bs = Pages<const T>(b), cs = Pages<T>(c)] {
      for (Index k = 0; k < cs.count(); ++k) {
        if (beta == T(0)) {
          cs[k].setZero();
        } else if (beta != T(1)) {
          cs[k] *= beta;
        }
        const auto add = [&](const auto& left) {
          if (op_b == cy::Op::none) {
            cs[k].noalias() += alpha * left * bs[k];
          } else {
            cs[k].noalias() += alpha * left * bs[k].transpose();
          }
        };
        op_a == cy::Op::none ? add(as[k]) : add(as[k].transpose());
      }
    };
    return {run, "Eigen product"};
  }

  [[nodiscard]] Call sum(T alpha, In a, T beta, In b, cy::Op op_b, Out c) const override {
    const auto run = [=, as = Pages<const T>(a), bs = Pages<const T>(b), cs = Pages<T>(c)] {
      for (Index k = 0; k < cs.count(); ++k) {
        if (op_b == cy::Op::none) {
          cs[k] = alpha * as[k] + beta * bs[k];
        } else {
          cs[k] = alpha * as[k] + beta * bs[k].transpose();
        }
      }
    };
    return {run, "Eigen sum"};
  }

  [[nodiscard]] Call lu(Out a, Out x, LuGoal goal) const override {
    const auto run = [=, as = Pages<T>(a), xs = Pages<T>(x)] {
      for (Index k = 0; k < as.count(); ++k) {
        Eigen::Ref<Dense<T>> in_place = as[k];
        const Eigen::PartialPivLU<Eigen::Ref<Dense<T>>> factors(in_place);
        if (goal != LuGoal::factors) xs[k] = factors.solve(xs[k]);
      }
    };
    return {run, "Eigen LU"};
  }

  [[nodiscard]] Call copy(In from, Out to) const override { return copy_entries(from.data(), to.data(), to.size()); }

  [[nodiscard]] Call transfer(std::span<T> host, Out matrix, Direction direction) const override {
    return direction == Direction::to_device ? copy_entries<T>(host.data(), matrix.data(), matrix.size())
                                             : copy_entries<T>(matrix.data(), host.data(), matrix.size());
  }
};

}  // namespace

template <cy::Element T>
const Baseline<T>& eigen_baseline() {
  static const EigenBaseline<T> instance;
  return instance;
}

template const Baseline<float>& eigen_baseline();
template const Baseline<double>& eigen_baseline();
template const Baseline<std::complex<float>>& eigen_baseline();
template const Baseline<std::complex<double>>& eigen_baseline();

}  // namespace bench
