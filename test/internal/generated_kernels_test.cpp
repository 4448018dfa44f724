// NVRTC needs no GPU, so the kernels that formulas would get are compiled on any machine.
#include "core/recording.hpp"
#include "jit/compiler.hpp"
#include "jit/source.hpp"
#include "support/random_formula.hpp"
#include "support/suite.hpp"

#include <map>

namespace cayley::test {
namespace {

/// Compiles each fused program that the body makes, and returns how many differ.
template <class Body>
std::size_t compile_programs_of(const Body& body) {
  std::vector<detail::Step> steps;
  {
    const detail::Recorder recorder;
    body();
    steps = detail::current_recording()->steps();
  }
  std::map<std::string, std::string> sources;
  for (const detail::Step& step : steps) {
    const auto* program = std::get_if<detail::Program>(&step.call);
    if (program == nullptr || program->is_single()) continue;
    const detail::cuda::KernelSource source = detail::cuda::source_for(*program);
    const auto [known, is_new] = sources.emplace(detail::cuda::structure_of(*program), source.text);
    INFO(source.text);
    // The structure is the key of the cache in memory, so it must decide the source.
    CHECK(known->second == source.text);
    CHECK(source.shared_bytes <= 40 * 1024);
    if (is_new) CHECK(detail::cuda::compile(source.text, 90).starts_with("\177ELF"));
  }
  return sources.size();
}

}  // namespace

CAYLEY_TEST_ALL("the kernels of random formulas compile", "[nvrtc]") {
  std::size_t compiled = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    const RandomFormula<TestType> formula = random_formula<TestType>(seed);
    compiled += compile_programs_of([&] { (void)eval(formula.expr); });
  }
  CHECK(compiled >= 3);
}

CAYLEY_TEST_ALL("tiled, reducing and vector-valued kernels compile", "[nvrtc]") {
  const std::size_t compiled = compile_programs_of([] {
    const auto a = Matrix<TestType>::ones({70, 70});
    const auto powers = [](auto x) {
      std::vector values{x};
      while (values.size() < 20) values.push_back(values.back() * x);
      return std::pair(values, std::vector{abs(x)});
    };
    (void)eval(add_bias(hadamard(a, transpose(a)) + 1, Edge::top));
    (void)sum(hadamard(a, adjoint(a)), Axis::each_column);
    (void)argmax(abs(a - 1), Axis::each_row);
    (void)norm(lower_triangle(a));
    (void)argmin(abs(Matrix<TestType>::ones({40'000, 2}) - 1), Axis::each_row);
    (void)map_vector(powers, transpose(a));
  });
  CHECK(compiled == 6);
}

CAYLEY_TEST_ALL("every element function compiles at run time", "[nvrtc]") {
  const std::size_t compiled = compile_programs_of([] {
    const auto all = [](auto z) {
      const auto x = real(z);
      const auto y = imag(z) + arg(z);
      return sqrt(z) + exp(z) + expm1(z) + log(z) + log1p(z) + sin(z) + cos(z) + tan(z) + sinh(z) + cosh(z) + tanh(z) +
             sigmoid(z) + sigmoid_gradient(z) + pow(z, conj(z)) + pow(z, 3) + square(-z) / abs(z) + asin(x) + acos(x) +
             atan(x) + erf(x) + floor(x) + ceil(x) + round(x) + atan2(x, y) + hypot(x, y) + min(x, y) + max(x, y) +
             log2(x) + log10(x) + fmin(x, y) + fmax(x, y) + sigmoid_cross_entropy(x, y) +
             select(x < y || x <= y, z == x, z != y);
    };
    (void)eval(map(all, Matrix<TestType>::ones({3, 3})));
  });
  CHECK(compiled == 1);
}

TEST_CASE("a long sum needs few kernels", "[nvrtc]") {
  const std::size_t compiled = compile_programs_of([] {
    const Mat a = Mat::ones({3, 3});
    Expr<double> total = a;
    for (int term = 0; term < 5000; ++term) total += term * a;
    (void)eval(total);
  });
  CHECK(compiled >= 1);
  CHECK(compiled <= 6);
}

TEST_CASE("a GPU that is newer than NVRTC gets PTX", "[nvrtc]") {
  const std::string code = detail::cuda::compile("extern \"C\" __global__ void formula() {}", 990);
  CHECK(code.contains(".entry formula"));
}

}  // namespace cayley::test
