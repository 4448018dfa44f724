// Random matrices.
#include <algorithm>
#include <cmath>

#include "support/suite.hpp"

namespace cayley::test {

namespace {

constexpr Shape sample{301, 333};

/// The mean of `function` over the sample is within five standard errors of `expected`.
Verdict has_mean(const Reference& a, const std::function<Complex(Complex)>& function, double expected) {
  const Reference values = each(a, function);
  const double standard_error = largest(norm(values + -expected)) / static_cast<double>(a.values().size());
  const Complex got = mean(values)(0, 0);
  if (std::abs(got - expected) <= 5 * standard_error) return {};
  return {"the mean is " + std::to_string(got.real()) + ", not " + std::to_string(expected)};
}

Complex itself(Complex x) { return x; }

}  // namespace

CAYLEY_TEST_ALL("uniform entries have the right range and moments", "[random]") {
  const Reference a = host(Matrix<TestType>::uniform(sample, 1));
  const double is_complex = ComplexElement<TestType> ? 1 : 0;
  CHECK(std::ranges::all_of(a.values(),
                            [](Complex x) { return x.real() >= 0 && x.real() < 1 && x.imag() >= 0 && x.imag() < 1; }));
  CHECK(has_mean(a, [](Complex x) { return x.real(); }, 0.5));
  CHECK(has_mean(a, [](Complex x) { return x.imag(); }, is_complex / 2));
  CHECK(has_mean(a, [](Complex x) { return x.real() * x.real(); }, 1.0 / 3));
  CHECK(has_mean(a, [](Complex x) { return x.real() * x.imag(); }, is_complex / 4));
}

CAYLEY_TEST_ALL("normal entries have the right moments and are uncorrelated", "[random]") {
  const Reference a = host(Matrix<TestType>::normal(sample, 1));
  constexpr bool is_complex = ComplexElement<TestType>;
  CHECK(has_mean(a, itself, 0));
  CHECK(has_mean(a, [](Complex x) { return std::norm(x); }, 1));
  CHECK(has_mean(a, [](Complex x) { return x * x; }, is_complex ? 0 : 1));
  CHECK(has_mean(a, [](Complex x) { return std::norm(x * x); }, is_complex ? 2 : 3));
  CHECK(has_mean(hadamard(remove_bias(a, Edge::top), conj(remove_bias(a, Edge::bottom))), itself, 0));
  CHECK(has_mean(hadamard(a, conj(host(Matrix<TestType>::normal(sample, 2)))), itself, 0));
}

CAYLEY_TEST_ALL("a seed fixes a matrix, and an Rng a sequence", "[random]") {
  using M = Matrix<TestType>;
  const Shape shape{5, 3, 2};
  const M seeded = M::uniform(shape, 7);
  CHECK(same(M::uniform(shape, 7), seeded));
  CHECK_FALSE(same(seeded.page(0), seeded.page(1)));
  CHECK_FALSE(same(M::uniform(shape, 7 + (std::uint64_t{1} << 32U)), seeded));
  CHECK(M::normal({0, 3}, 7).shape() == Shape{0, 3});

  Rng rng(7);
  CHECK(same(M::uniform(shape, rng), seeded));
  Rng copy = rng;
  const M second = M::uniform(shape, rng);
  CHECK_FALSE(same(second, seeded));
  CHECK(same(M::uniform(shape, copy), second));
  copy = Rng(7);
  CHECK(same(M::normal(shape, copy), M::normal(shape, 7)));
}

CAYLEY_TEST_ALL("random matrices are the same on every device", "[random][devices]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("needs a GPU as the second device");
  using M = Matrix<TestType>;
  const auto draw = [] {
    Rng rng(3);
    return std::array{M::uniform({1, 1}, rng), M::uniform({67, 1031, 3}, rng), M::normal({67, 1031, 3}, rng)};
  };
  const auto on_gpu = draw();
  const OnDevice cpu(Device::cpu());
  const auto on_cpu = draw();
  CHECK(same(on_gpu[0], on_cpu[0]));
  CHECK(same(on_gpu[1], on_cpu[1]));
  CHECK(close(on_gpu[2], on_cpu[2]));
}

}  // namespace cayley::test
