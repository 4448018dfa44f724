// Trains a sigmoid network with layers 64-32-10 on handwritten digits, as one recorded step.
//
//   example-digits [digits.csv]
//
// Each line of the file has 64 pixel counts from 0 to 16, then the digit. This is the Optical Recognition of
// Handwritten Digits data of E. Alpaydin and C. Kaynak, as scikit-learn ships it. Without an argument the file is
// $CAYLEY_TEST_DATA/digits/digits.csv.
#include <cayley/cayley.hpp>

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

namespace {

constexpr cy::Index pixels = 64;
constexpr cy::Index hidden_units = 32;
constexpr cy::Index classes = 10;
constexpr double penalty = 0.1;

/// A row for each sample: its pixels and a bias, and its one-hot label.
struct Samples {
  explicit Samples(const Mat& table)
      : x(add_bias(table.block(0, 0, table.rows(), pixels) / 16)), y(one_hot(table.col(pixels), classes)) {}

  Mat x, y;
};

/// The weights of both layers, or a gradient. The last row of each holds the biases.
struct Weights {
  Mat w1, w2;
};

Weights random_weights(cy::Rng& rng) {
  return {0.1 * Mat::normal({pixels + 1, hidden_units}, rng), 0.1 * Mat::normal({hidden_units + 1, classes}, rng)};
}

/// keep·a + step·b.
Weights blend(double keep, const Weights& a, double step, const Weights& b) {
  return {keep * a.w1 + step * b.w1, keep * a.w2 + step * b.w2};
}

cy::Expr<double> penalised(const Mat& w) { return zero_bias(w, cy::Edge::bottom); }

cy::Expr<double> logits(const Weights& w, const Mat& x) { return add_bias(sigmoid(x * w.w1)) * w.w2; }

double loss(const Weights& w, const Samples& s) {
  const auto squares = sum(square(penalised(w.w1))) + sum(square(penalised(w.w2)));
  return (sum(sigmoid_cross_entropy(logits(w, s.x), s.y)) + penalty / 2 * squares) / s.x.rows();
}

Weights gradient(const Weights& w, const Samples& s) {
  const Mat z = s.x * w.w1;
  const Mat h = add_bias(sigmoid(z));
  const Mat d2 = sigmoid(h * w.w2) - s.y;
  const Mat d1 = hadamard(remove_bias(d2 * transpose(w.w2)), sigmoid_gradient(z));
  return {(transpose(s.x) * d1 + penalty * penalised(w.w1)) / s.x.rows(),
          (transpose(h) * d2 + penalty * penalised(w.w2)) / s.x.rows()};
}

/// How far the gradient's slope along a direction is from a central difference of the loss, relatively.
double gradient_error(const Weights& w, const Weights& direction, const Samples& s) {
  constexpr double h = 1e-4;
  const double difference = (loss(blend(1, w, h, direction), s) - loss(blend(1, w, -h, direction), s)) / (2 * h);
  const Weights g = gradient(w, s);
  const double slope = dot(g.w1, direction.w1) + dot(g.w2, direction.w2);
  return std::abs(slope / difference - 1);
}

/// Gradient descent with momentum.
void train(Weights& w, const Samples& s) {
  Weights velocity{Mat::zeros(w.w1.shape()), Mat::zeros(w.w2.shape())};
  const cy::Graph step = cy::record([&] {
    velocity = blend(0.9, velocity, -0.25, gradient(w, s));
    w.w1 += velocity.w1;
    w.w2 += velocity.w2;
  });
  for (int i = 0; i < 600; ++i) step.run();
}

double accuracy(const Weights& w, const Samples& s) {
  const Mat guesses = cy::one_hot<double>(argmax(logits(w, s.x), cy::Axis::each_row), classes);
  return dot(guesses, s.y) / s.y.rows();
}

/// The samples to train on, and every fifth one to test on.
std::pair<Samples, Samples> read_digits(const std::string& path) {
  const Mat table = cy::load<double>(path);
  if (table.rows() < 5 || table.cols() != pixels + 1) throw cy::FileError(path + ": expected 5 or more rows of 65");
  std::vector<std::vector<double>> training;
  std::vector<std::vector<double>> held_out;
  for (int number = 0; const auto& row : table.to_rows()) (++number % 5 == 0 ? held_out : training).push_back(row);
  return {Samples(Mat::from_rows(training)), Samples(Mat::from_rows(held_out))};
}

}  // namespace

int main(int argc, char** argv) try {
  const char* const folder = std::getenv("CAYLEY_TEST_DATA");
  if (argc < 2 && (folder == nullptr || *folder == '\0')) {
    std::cout << "skipped: give the path of digits.csv, or set CAYLEY_TEST_DATA\n";
    return 77;
  }
  const auto [training, held_out] = read_digits(argc < 2 ? std::string(folder) + "/digits/digits.csv" : argv[1]);

  cy::Rng rng(1);
  Weights w = random_weights(rng);
  const double error = gradient_error(w, random_weights(rng), training);
  std::cout << "Gradient against finite differences: relative error " << error << '\n';

  train(w, training);
  const double right = accuracy(w, held_out);
  std::cout << "Loss after training on " << cy::current_device().name() << ": " << loss(w, training) << '\n'
            << "Right on " << 100 * right << "% of " << held_out.x.rows() << " held-out samples\n";
  return error < 1e-7 && right >= 0.95 ? 0 : 1;
} catch (const cy::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
