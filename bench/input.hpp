// Operands whose every entry the host knows without downloading it.
#pragma once

#include <cayley/matrix.hpp>

#include <memory>

#include "case.hpp"

namespace bench {

/// References are computed in this type, whatever the element type.
using Value = std::complex<double>;

/// A matrix whose column-major storage repeats a table.
struct HostMatrix {
  std::shared_ptr<const std::vector<Value>> table;
  Shape shape;
  Index rows_above = 0;
  Index leading_dimension = 0;

  [[nodiscard]] Value operator()(Index row, Index col, Index page) const {
    const Index position = rows_above + row + leading_dimension * (col + shape.cols * page);
    return (*table)[static_cast<std::size_t>(position) % table->size()];
  }
};

template <cy::Element T>
struct Input {
  cy::ConstView<T> view;
  HostMatrix host;
};

/// Where the random entries lie; in a complex entry, both parts.
struct Range {
  double low = -1;
  double high = 1;
};

/// Makes the operands of one case, each with other values. They are block views if its size says so.
template <cy::Element T>
class Inputs {
 public:
  explicit Inputs(const Case& c) : is_block_(c.size.is_block()), file_(c.matrix_file) {}

  [[nodiscard]] Input<T> random(const Shape& shape, Range range = {});
  /// The case's matrix file, in its own shape, or else a random matrix.
  [[nodiscard]] Input<T> file_or_random(const Shape& shape);
  [[nodiscard]] static Input<T> scaled(const Input<T>& input, double factor);

 private:
  bool is_block_;
  std::string file_;
  std::uint64_t seed_ = 0;
};

}  // namespace bench
