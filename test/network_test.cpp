// The stable forms that a neural network needs.
#include <cmath>

#include "support/suite.hpp"

namespace cayley::test {

namespace {

Reference exp(const Reference& a) {
  return each(a, [](Complex x) { return std::exp(x); });
}

Reference log(const Reference& a) {
  return each(a, [](Complex x) { return std::log(x); });
}

}  // namespace

CAYLEY_TEST_REAL("the cross-entropy from logits equals its formula, and keeps its digits far out", "[network]") {
  using T = TestType;
  const auto z = gaussian<T>({67, 10}, 1);
  const auto y = upload<T>(uniform({67, 10}, 2, 0, 1));
  const Reference h = sigmoid(host(z));
  const Reference expected = -hadamard(host(y), log(h)) - hadamard(1 - host(y), log(1 - h));
  CHECK(close(sigmoid_cross_entropy(z, y), expected));
  CHECK(close(sum(sigmoid_cross_entropy(z, y)), sum(expected)));

  const Matrix<T> far{{3000, 3000, -3000, -3000, 40, -40}};
  const Matrix<T> targets{{0, 1, 0, 1, 1, 0}};
  CHECK(close_each(sigmoid_cross_entropy(far, targets), {{3000, 0, 0, 3000, std::exp(-40), std::exp(-40)}}));
}

CAYLEY_TEST_REAL("logsumexp and softmax do not overflow, on any axis", "[network]") {
  for (const Shape shape : {Shape{1, 1}, Shape{5, 3, 4}, Shape{301, 10}}) {
    const Reference r = 0.25 * whole(shape, 1, Field::real);
    for (const double shift : {0.0, 5000.0, -5000.0}) {
      const auto a = upload<TestType>(r + shift);
      CHECK(close(logsumexp(a), log(sum(exp(r))) + shift));
      for (const Axis axis : all_axes) {
        CAPTURE(shape, shift, axis);
        const Reference totals = sum(exp(r), axis);
        CHECK(close(logsumexp(a, axis), log(totals) + shift));
        CHECK(close_each(softmax(a, axis), each(exp(r), broadcast(totals, shape), std::divides<>())));
      }
    }
  }
}

CAYLEY_TEST_REAL("softmax takes lines of any length, along any axis of a view", "[network]") {
  for (const Index length :
       {2, 4, 5, 16, 17, 33, 128, 129, 512, 513, 1030, 16'384, 16'385, 40'001, 131'072, 131'073, 131'074}) {
    // Past a cluster's length, one kernel serves fewer lines than the GPU has multiprocessors, and another more.
    const Index lines = length > 131'073 ? 150 : length > 131'072 ? 65 : length > 16'384 ? 10 : 35;
    for (const auto& [shape, axis] :
         {std::pair{Shape(length, lines / 5, 5), Axis::each_column},
          std::pair{Shape(lines / 5, length, 5), Axis::each_row}, std::pair{Shape(1, length, 3), Axis::each_row},
          std::pair{Shape(lines / 5, 5, length), Axis::across_pages}}) {
      if (length > 2000 && !(current_device().is_gpu() && axis == Axis::each_column)) continue;
      CAPTURE(shape, axis);
      const Reference r = 0.25 * whole(shape, 1, Field::real);
      const Reference expected = each(exp(r), broadcast(sum(exp(r), axis), shape), std::divides<>());
      // The total is a sum of that many doubles, here and in the reference.
      const double ulps = 16 + static_cast<double>(length) / 2 * epsilon<double> / epsilon<TestType>;
      CHECK(close_each(softmax(embedded<TestType>(r + 3000), axis), expected, ulps));
    }
  }
}

CAYLEY_TEST_REAL("logsumexp and softmax of infinities and of nothing", "[network]") {
  const auto a = upload<TestType>({{-infinite, 2}, {-infinite, -infinite}, {infinite, 0}, {not_a_number, 0}});
  CHECK(same(logsumexp(a, Axis::each_row), {{2}, {-infinite}, {infinite}, {not_a_number}}));
  const Reference shares{{0, 1}, {0.5, 0.5}, {1, 0}, {not_a_number, not_a_number}};
  for (const Route route : both_routes) {
    const OnRoute scope(route);
    CHECK(same(softmax(a, Axis::each_row), shares));
    CHECK(same(softmax(transpose(a), Axis::each_column), transpose(shares)));
    CHECK(same(softmax(a.col(0), Axis::each_row), {{1}, {1}, {1}, {not_a_number}}));
  }
  CHECK(same(logsumexp(Matrix<TestType>()), -infinite));
  CHECK(softmax(Matrix<TestType>::zeros({3, 0}), Axis::each_row).shape() == Shape{3, 0});
}

CAYLEY_TEST_REAL("softmax of a long line sees a large or special entry in any part of it", "[network]") {
  for (const Index length : {16'385, 100'003}) {
    for (const Index place : {Index{0}, length / 3, length - 1}) {
      CAPTURE(length, place);
      const auto only = Reference::constant({length, 1}, 0).with({{1}}, place, 0);
      const auto softmax_of = [&](double others, double one) {
        auto a = Matrix<TestType>::constant({length, 1}, static_cast<TestType>(others));
        a.set(place, 0, static_cast<TestType>(one));
        return softmax(a, Axis::each_column);
      };
      CHECK(same(softmax_of(0, 3000), only));
      CHECK(same(softmax_of(-infinite, -3000), only));
      CHECK(same(softmax_of(1, infinite), only));
      CHECK(all_nan(softmax_of(-infinite, not_a_number)));
    }
  }
}

CAYLEY_TEST_REAL("softmax of a long line whose entries lie apart", "[network]") {
  const auto a = gaussian<TestType>({3, 20'011}, 1);
  CHECK(close_each(softmax(a.row(1), Axis::each_row), softmax(eval(a.row(1)), Axis::each_row)));
}

CAYLEY_TEST_REAL("one_hot marks each label, and a wrong label gives NaN", "[network]") {
  using M = Matrix<TestType>;
  const M labels{{2}, {0}, {3}};
  const M marks{{0, 0, 1, 0}, {1, 0, 0, 0}, {0, 0, 0, 1}};
  CHECK(same(one_hot(labels, 4), marks));
  CHECK(same(one_hot(transpose(labels), 4), transpose(marks)));
  CHECK(same(one_hot<TestType>(argmax(marks, Axis::each_row), 4), marks));

  const M wrong = one_hot(upload<TestType>({{-1}, {4}, {1.5}, {not_a_number}, {infinite}, {-infinite}}), 4);
  CHECK(all_nan(wrong));
  CHECK_REFUSED(one_hot(marks, 4), ShapeError, "one_hot", "3x4");
  CHECK_REFUSED(one_hot(labels, -2), ShapeError, "one_hot", "-2");
}

CAYLEY_TEST_REAL("one_hot marks one class of many, in either direction", "[network]") {
  using M = Matrix<TestType>;
  for (const auto& [count, classes] : {std::pair<Index, Index>{3, 5000}, {700, 901}, {2100, 37}}) {
    CAPTURE(count, classes);
    const M labels = floor(M::uniform({count, 1}, 1) * (classes - 1));
    const M marks = one_hot(labels, classes);
    CHECK(same(argmax(marks, Axis::each_row), labels));
    CHECK(same(sum(marks, Axis::each_row), M::ones({count, 1})));
    CHECK(same(one_hot(transpose(labels), classes), transpose(marks)));
  }
}

CAYLEY_TEST_REAL("a recorded training step agrees with Eigen", "[network][record]") {
  const auto step = [](const auto& x, const auto& y, auto& hidden, auto& output) {
    using Weights = std::remove_reference_t<decltype(hidden)>;
    const Weights h = sigmoid(add_bias(x) * transpose(hidden));
    const Weights error = sigmoid(add_bias(h) * transpose(output)) - y;
    const Weights back = hadamard(error * remove_bias(output), hadamard(h, 1 - h));
    output = output - 0.01 * (transpose(error) * add_bias(h) + 0.5 * zero_bias(output));
    hidden = hidden - 0.01 * (transpose(back) * add_bias(x) + 0.5 * zero_bias(hidden));
  };
  const auto x = gaussian<TestType>({50, 12}, 1);
  const auto y = upload<TestType>(uniform({50, 3}, 2, 0, 1));
  auto hidden = gaussian<TestType>({7, 13}, 3);
  auto output = gaussian<TestType>({3, 8}, 4);
  Reference expected_hidden = host(hidden);
  Reference expected_output = host(output);

  const Graph recorded = record([&] { step(x, y, hidden, output); });
  for (int run = 0; run < 3; ++run) {
    recorded.run();
    step(host(x), host(y), expected_hidden, expected_output);
  }
  CHECK(close(hidden, expected_hidden));
  CHECK(close(output, expected_output));
}

}  // namespace cayley::test
