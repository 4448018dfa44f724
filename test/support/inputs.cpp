#include "support/inputs.hpp"

#include <algorithm>
#include <random>

namespace cayley::test {

namespace {

template <class Distribution>
Reference drawn(const Shape& shape, unsigned seed, Field field, Distribution distribution) {
  std::mt19937_64 engine(seed);
  Reference result = Reference::constant(shape, 0);
  for (Complex& value : result.values()) {
    value.real(distribution(engine));
    if (field == Field::complex) value.imag(distribution(engine));
  }
  return result;
}

}  // namespace

Reference gaussian(const Shape& shape, unsigned seed, Field field) {
  return drawn(shape, seed, field, std::normal_distribution<double>());
}

Reference uniform(const Shape& shape, unsigned seed, double low, double high) {
  return drawn(shape, seed, Field::real, std::uniform_real_distribution<double>(low, high));
}

Reference whole(const Shape& shape, unsigned seed, Field field) {
  return drawn(shape, seed, field, std::uniform_int_distribution<int>(-9, 9));
}

template <Element T>
Matrix<T> upload(const Reference& values) {
  std::vector<T> rounded(values.values().size());
  std::ranges::transform(values.values(), rounded.begin(), [](Complex x) { return number<T>(x.real(), x.imag()); });
  return Matrix<T>::from_host(rounded, values.shape(), Layout::col_major);
}

template <Storable T>
Reference download(const Expr<T>& a) {
  Reference result = Reference::constant(a.shape(), 0);
  std::ranges::transform(a.to_host(Layout::col_major), result.values().begin(), [](T x) {
    return Complex(static_cast<double>(std::real(x)), static_cast<double>(std::imag(x)));
  });
  return result;
}

template <Element T>
View<T> embedded(const Reference& values) {
  const Shape outer{values.rows() + 3, values.cols() + 1, values.pages()};
  return upload<T>(Reference::constant(outer, not_a_number).with(values, 1, 1))
      .block(1, 1, values.rows(), values.cols());
}

template Matrix<float> upload(const Reference&);
template Matrix<double> upload(const Reference&);
template Matrix<std::complex<float>> upload(const Reference&);
template Matrix<Complex> upload(const Reference&);
template Reference download(const Expr<float>&);
template Reference download(const Expr<double>&);
template Reference download(const Expr<std::complex<float>>&);
template Reference download(const Expr<Complex>&);
template Reference download(const Expr<Index>&);
template View<float> embedded(const Reference&);
template View<double> embedded(const Reference&);
template View<std::complex<float>> embedded(const Reference&);
template View<Complex> embedded(const Reference&);

}  // namespace cayley::test
