#include "input.hpp"

#include <cayley/files.hpp>
#include <cayley/rearrange.hpp>

#include <algorithm>
#include <random>

namespace bench {
namespace {

// A block view starts one row down, off every alignment, and keeps an odd leading dimension odd.
constexpr Index block_rows_above = 1;
constexpr Index block_padding = 4;

Shape storage_of(const HostMatrix& host) { return {host.leading_dimension, host.shape.cols, host.shape.pages}; }

/// A prime number of entries, so that no mistaken stride lands on an equal value. Small pages repeat whole: among a
/// million different ones, some would be singular in `float`.
Index period_of(const Shape& storage) {
  constexpr Index prime_entries = 65521;
  constexpr Index prime_pages = 251;
  constexpr Index small_page = 4096;
  const Index page = storage.rows * storage.cols;
  return std::min(entry_count(storage), page <= small_page ? page * prime_pages : prime_entries);
}

template <class T>
Input<T> upload(const std::vector<T>& table, HostMatrix host) {
  const Shape storage = storage_of(host);
  const Index count = entry_count(storage);
  const Index period = std::ssize(table);
  const Index repeats = (count + period - 1) / period;

  auto matrix = cy::Matrix<T>::from_host(table, {period, 1}, cy::Layout::col_major);
  matrix = cy::eval(broadcast(matrix, {period, repeats}));
  matrix = cy::eval(reshape(matrix, {period * repeats, 1}));
  const cy::Matrix<T> whole = reshape(matrix.block(0, 0, count, 1), storage);

  host.table = std::make_shared<const std::vector<Value>>(table.begin(), table.end());
  return {whole.block(host.rows_above, 0, host.shape.rows, host.shape.cols), host};
}

}  // namespace

template <cy::Element T>
Input<T> Inputs<T>::random(const Shape& shape, Range range) {
  const HostMatrix host{nullptr, shape, is_block_ ? block_rows_above : 0, shape.rows + (is_block_ ? block_padding : 0)};
  std::mt19937_64 engine(++seed_);
  std::uniform_real_distribution<double> uniform(range.low, range.high);
  const auto draw = [&] { return static_cast<cy::Real<T>>(uniform(engine)); };

  std::vector<T> table(static_cast<std::size_t>(period_of(storage_of(host))));
  for (T& value : table) {
    value = draw();
    if constexpr (cy::ComplexElement<T>) value.imag(draw());
  }
  return upload(table, host);
}

template <cy::Element T>
Input<T> Inputs<T>::file_or_random(const Shape& shape) {
  if (file_.empty()) return random(shape);
  const cy::Matrix<T> matrix = cy::load<T>(file_);
  return upload(matrix.to_host(cy::Layout::col_major), {nullptr, matrix.shape(), 0, matrix.rows()});
}

template <cy::Element T>
Input<T> Inputs<T>::scaled(const Input<T>& input, double factor) {
  std::vector<T> table;
  table.reserve(input.host.table->size());
  for (const Value& value : *input.host.table) {
    if constexpr (cy::ComplexElement<T>) {
      table.emplace_back(value * factor);
    } else {
      table.push_back(static_cast<T>(value.real() * factor));
    }
  }
  return upload(table, input.host);
}

template class Inputs<float>;
template class Inputs<double>;
template class Inputs<std::complex<float>>;
template class Inputs<std::complex<double>>;

}  // namespace bench
