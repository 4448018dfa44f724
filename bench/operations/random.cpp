// Random matrices, beside a copy of as many bytes.
#include <cayley/cayley.hpp>

#include "baselines/baseline.hpp"
#include "catalog.hpp"

namespace bench {
namespace {

/// How many standard errors the mean squared magnitude of a block is from the distribution's.
Residual moment_residual(const Result& result, double expected) {
  constexpr Index side = 256;
  const std::vector<Value> values =
      result.block(0, 0, std::min(side, result.shape.rows), std::min(side, result.shape.cols), result.shape.pages - 1);
  double total = 0;
  for (const Value& value : values) total += std::norm(value);
  const auto count = static_cast<double>(values.size());
  // The square of a real normal number has the widest relative spread of these distributions.
  const double standard_error = expected * std::sqrt(2 / count);
  return {std::abs(total / count - expected) / standard_error, 5};
}

template <class T>
Runner generator(cy::Matrix<T> (*draw)(const Shape&, std::uint64_t), double mean_square) {
  return [=](const Case& c) -> Measurement {
    const Shape shape = c.size.shape();
    std::uint64_t seed = 1;
    const Residual residual = moment_residual(result_of(draw(shape, seed)), mean_square);
    return {time_beside_copy({[&] { draw(shape, ++seed); }}, bytes_of<T>(shape), Pace::back_to_back, c.seconds),
            bytes_moved(bytes_of<T>(shape)), residual};
  };
}

}  // namespace

void add_random(Catalog& catalog) {
  const Plan plan{"random", {"8191x8193"}, {"701x703"}, {"37x19"}};
  for_each_type([&]<class T>(T) {
    const double parts = cy::ComplexElement<T> ? 2 : 1;
    catalog.add<T>(plan, "uniform", "Matrix::uniform(shape, seed)", generator<T>(cy::Matrix<T>::uniform, parts / 3));
    catalog.add<T>(plan, "normal", "Matrix::normal(shape, seed)", generator<T>(cy::Matrix<T>::normal, 1));
  });
}

}  // namespace bench
