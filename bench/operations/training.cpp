// One step of gradient descent on a sigmoid network with one hidden layer, recorded and unrecorded.
#include <cayley/cayley.hpp>

#include <Eigen/Core>

#include "catalog.hpp"
#include "operations/cross_entropy.hpp"
#include "parallel.hpp"

namespace bench {
namespace {

using Eigen::MatrixXd;

constexpr double learning_rate = 1e-4;

/// A row of `data` and of `y` is one sample. The first column of each weight matrix is its bias.
template <class T>
void step(const cy::ConstView<T>& data, const cy::ConstView<T>& y, cy::Matrix<T>& w1, cy::Matrix<T>& w2,
          cy::Scalar<T>& cost) {
  using Mat = cy::Matrix<T>;
  const Mat a1 = add_bias(data, cy::Edge::left);
  const Mat a2 = add_bias(sigmoid(a1 * transpose(w1)), cy::Edge::left);
  const Mat h = sigmoid(a2 * transpose(w2));
  cost = cross_entropy<T>(h, y);
  const Mat d3 = h - y;
  const auto s = remove_bias(a2, cy::Edge::left);
  const Mat d2 = hadamard(remove_bias(d3 * w2, cy::Edge::left), hadamard(s, 1 - s));
  w1 -= learning_rate * transpose(d2) * a1;
  w2 -= learning_rate * transpose(d3) * a2;
}

MatrixXd rows_of(const HostMatrix& a, Index first, Index last) {
  MatrixXd rows(last - first, a.shape.cols);
  for (Index j = 0; j < rows.cols(); ++j) {
    for (Index i = 0; i < rows.rows(); ++i) rows(i, j) = a(first + i, j, 0).real();
  }
  return rows;
}

MatrixXd with_bias(const MatrixXd& a) {
  MatrixXd result = MatrixXd::Ones(a.rows(), a.cols() + 1);
  result.rightCols(a.cols()) = a;
  return result;
}

// Taking plain matrices, these compile one of Eigen's products, not one for each kind of operand.
MatrixXd times(const MatrixXd& a, const MatrixXd& b) { return a * b; }
MatrixXd logistic(const MatrixXd& z) { return 1 / (1 + (-z.array()).exp()); }

struct Gradient {
  double cost;
  MatrixXd w1;
  MatrixXd w2;

  void add(const Gradient& other) {
    cost += other.cost;
    w1 += other.w1;
    w2 += other.w2;
  }
};

Gradient gradient_of(const MatrixXd& data, const MatrixXd& y, const MatrixXd& w1, const MatrixXd& w2) {
  const MatrixXd a1 = with_bias(data);
  const MatrixXd s = logistic(times(a1, w1.transpose()));
  const MatrixXd a2 = with_bias(s);
  const MatrixXd h = logistic(times(a2, w2.transpose()));
  const MatrixXd d3 = h - y;
  const MatrixXd d2 = times(d3, w2.rightCols(s.cols())).array() * s.array() * (1 - s.array());
  return {(-y.array() * h.array().log() - (1 - y.array()) * (1 - h.array()).log()).sum(), times(d2.transpose(), a1),
          times(d3.transpose(), a2)};
}

struct Network {
  HostMatrix data, y, w1, w2;
};

/// The errors of the cost and of the new weights against Eigen's step, each over the rounding of a sum of all samples.
Residual step_residual(const Network& before, Result cost, Result new_w1, Result new_w2) {
  constexpr Index rows_at_once = 512;
  const Index samples = before.data.shape.rows;
  const MatrixXd w1 = rows_of(before.w1, 0, before.w1.shape.rows);
  const MatrixXd w2 = rows_of(before.w2, 0, before.w2.shape.rows);
  const Gradient zero{0, MatrixXd::Zero(w1.rows(), w1.cols()), MatrixXd::Zero(w2.rows(), w2.cols())};
  const auto of_part = [&](Index first, Index last) {
    Gradient part = zero;
    for (Index row = first; row < last; row += rows_at_once) {
      const Index end = std::min(last, row + rows_at_once);
      part.add(gradient_of(rows_of(before.data, row, end), rows_of(before.y, row, end), w1, w2));
    }
    return part;
  };
  Gradient gradient = zero;
  for (const Gradient& part : in_parts(samples, w1.size(), of_part)) gradient.add(part);

  const double allowance = std::sqrt(static_cast<double>(samples));
  cost.epsilon *= allowance;
  new_w1.epsilon *= 1 + learning_rate * static_cast<double>(samples) * allowance;
  new_w2.epsilon = new_w1.epsilon;
  const auto updated = [](const MatrixXd& w, const MatrixXd& slope) -> Entries {
    return [&](Index row, Index col, Index) { return w(row, col) - learning_rate * slope(row, col); };
  };
  Residual residual = entry_residual(cost, [&](Index, Index, Index) { return gradient.cost; });
  residual.include(entry_residual(new_w1, updated(w1, gradient.w1)).ratio);
  residual.include(entry_residual(new_w2, updated(w2, gradient.w2)).ratio);
  return residual;
}

template <class T>
Measurement measure_step(const Case& c) {
  const Index samples = c.size.extent(0);
  const Index features = c.size.extent(1);
  const Index hidden = c.size.extent(2);
  const Index outputs = c.size.extent(3);
  Inputs<T> inputs(c);
  // Small enough that no output rounds to 1, whose cost is infinite.
  const auto weights = [&](Index to, Index from) {
    const double bound = 1 / std::sqrt(static_cast<double>(from + 1));
    return inputs.random({to, from + 1}, {-bound, bound});
  };
  const Input<T> data = inputs.random({samples, features});
  const Input<T> y = inputs.random({samples, outputs});
  const Input<T> first_w1 = weights(hidden, features);
  const Input<T> first_w2 = weights(outputs, hidden);

  cy::Matrix<T> w1 = first_w1.view;
  cy::Matrix<T> w2 = first_w2.view;
  cy::Scalar<T> cost;
  const auto restore = [&] {
    w1 = first_w1.view;
    w2 = first_w2.view;
  };
  const Call unrecorded{
      .run = [&] { step(data.view, y.view, w1, w2, cost); }, .name = "unrecorded", .prepare = restore};
  const cy::Graph graph = cy::record(unrecorded.run);
  const Call recorded{.run = [&] { graph.run(); }, .prepare = restore};

  sample(recorded);
  const Residual residual = step_residual({data.host, y.host, first_w1.host, first_w2.host}, result_of<T>(cost),
                                          result_of(w1), result_of(w2));
  const Work work = multiply_adds<T>(static_cast<double>(samples) * static_cast<double>(2 * w1.size() + 3 * w2.size()));
  Measurement m{time_calls(recorded, unrecorded, Pace::single, c.seconds), work, residual};
  m.figures.push_back({"calls", static_cast<double>(graph.calls().size())});
  m.add_steady_state(c);
  return m;
}

}  // namespace

void add_training(Catalog& catalog) {
  const Plan plan{
      "network", {"5000x400x25x10", "60000x784x256x10"}, {"1000x400x25x10"}, {"37x9x5x3"}, InTargets::in_double};
  const char* statement = "a recorded training step, of SAMPLESxINPUTSxHIDDENxOUTPUTS";
  catalog.add<float>(plan, "step", statement, measure_step<float>);
  catalog.add<double>(plan, "step", statement, measure_step<double>);
}

}  // namespace bench
