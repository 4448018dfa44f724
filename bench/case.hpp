// What one row of the report measures.
#pragma once

#include <cayley/types.hpp>

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

namespace cy = cayley;
using cy::Index;
using cy::Shape;

inline constexpr std::array<std::string_view, 4> type_names{"float", "double", "cfloat", "cdouble"};

/// The position of T in `type_names`, which is also BLAS's order: S, D, C, Z.
template <cy::Element T>
inline constexpr std::size_t type_index = (cy::ComplexElement<T> ? 2 : 0) + (std::same_as<cy::Real<T>, double> ? 1 : 0);

/// One to four extents, written as 1000, 30x40 or 4x4x1000. A final ":block" makes the operands block views.
class Size {
 public:
  /// Throws std::invalid_argument, saying what is expected.
  explicit Size(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is_block() const { return is_block_; }
  /// The last extent that was given stands for those that were not.
  [[nodiscard]] Index extent(std::size_t position) const;
  /// The extent at that position, or 1 if it was not given.
  [[nodiscard]] Index pages(std::size_t position) const;
  /// As rows, columns and pages. Throws std::invalid_argument if there are four extents.
  [[nodiscard]] Shape shape() const;

 private:
  std::string text_;
  std::vector<Index> extents_;
  bool is_block_ = false;
};

struct Case {
  Size size;
  std::string matrix_file;  ///< Takes the place of the first operand, unless it is empty.
  double seconds;           ///< How long to keep taking samples.
  bool has_targets;         ///< Targets are set for real types on a GPU.
};

[[nodiscard]] constexpr Index entry_count(const Shape& shape) { return shape.rows * shape.cols * shape.pages; }

template <cy::Storable T>
[[nodiscard]] constexpr std::size_t bytes_of(const Shape& shape) {
  return static_cast<std::size_t>(entry_count(shape)) * sizeof(T);
}

[[nodiscard]] constexpr Shape transposed(const Shape& shape) { return {shape.cols, shape.rows, shape.pages}; }

}  // namespace bench
