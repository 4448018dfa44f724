// The inputs and outputs of an element program, as the kernels receive them. The program runs at each point of a
// three-dimensional space, and an operand is an affine function of that point.
#pragma once

#include "backend/element/complex.hpp"

namespace cayley::element {

inline constexpr int dimensions = 3;

/// A host number of any type.
struct Number {
  double re = 0;
  double im = 0;
  Index whole = 0;  ///< For integers and truth values.

  template <class T>
  [[nodiscard]] CAYLEY_PORTABLE T as() const {
    if constexpr (is_complex<T>) {
      return convert<T>(Complex<double>(re, im));
    } else if constexpr (RealNumber<T>) {
      return static_cast<T>(re);
    } else {
      return static_cast<T>(whole);
    }
  }
};

/// What an input gives at a point whose position is p.
enum class Source : unsigned char {
  memory,    ///< data[p]
  number,    ///< value
  diagonal,  ///< value where p is 0, and otherwise 0
  triangle,  ///< value where p is at most 0, and otherwise 0
  position,  ///< p itself, in a real type that holds it exactly
};

struct Affine {
  Index offset = 0;
  Index stride[dimensions] = {};

  [[nodiscard]] CAYLEY_PORTABLE Index at(const Index (&point)[dimensions]) const {
    return offset + point[0] * stride[0] + point[1] * stride[1] + point[2] * stride[2];
  }
  CAYLEY_PORTABLE bool operator==(const Affine& other) const {
    return offset == other.offset && stride[0] == other.stride[0] && stride[1] == other.stride[1] &&
           stride[2] == other.stride[2];
  }
};

struct Input {
  const void* data = nullptr;
  Affine position = {};
  Number value = {};
  /// If `boxed`, the input is 0 and reads nothing outside low ≤ point < high. That is how matrices are joined.
  Index low[dimensions] = {};
  Index high[dimensions] = {};
  Type type = Type::float64;
  Source source = Source::memory;
  bool boxed = false;
  /// Its entries are neighbours along dimension 1, not 0, so it is best read in tiles.
  bool crosswise = false;
};

struct Output {
  void* data = nullptr;
  Affine position;
  Type type = Type::float64;
  int value = 0;  ///< Which of the program's values it receives.
};

}  // namespace cayley::element
