// Everything that a back end can be asked to compute, as plain data, so that a call can be run or recorded.
// Pointers are to device memory, shapes are checked and not empty, and outputs overlap inputs only where it says so.
#pragma once

#include <cayley/device.hpp>

#include "backend/fused_solve.hpp"
#include "backend/pagewise/calls.hpp"
#include "backend/pagewise/decomposition_calls.hpp"
#include "backend/program.hpp"
#include "backend/types.hpp"

#include <string>
#include <utility>
#include <variant>

namespace cayley::detail {

/// Column-major pages as BLAS takes them. A page stride of 0 repeats one page.
struct BlasMatrix {
  void* data = nullptr;
  Index leading_dimension = 1;
  Index page_stride = 0;
  Op op = Op::none;
};

/// Entry (i, j) of op(matrix) is `row·i + col·j` entries after its data.
struct Steps {
  Index row, col;
};

constexpr Steps steps_of(const BlasMatrix& matrix) {
  return matrix.op == Op::none ? Steps{1, matrix.leading_dimension} : Steps{matrix.leading_dimension, 1};
}

/// What op(B) is of op(A): nothing special, its transpose, or its adjoint.
enum class Symmetry { none, symmetric, hermitian };

/// C = α·op(A)·op(B) + β·C, where C is m×n and the inner dimension is k. With a symmetry, which C is to have exactly,
/// β is 0, and α is real if it is Hermitian.
struct Gemm {
  Type type;
  Index m, n, k, pages;
  Number alpha, beta;
  BlasMatrix a, b, c;
  Route route;
  Symmetry symmetry = Symmetry::none;
};

/// Whether C is just a column times a row, of which one at most is conjugated.
constexpr bool is_outer_product(const Gemm& call) {
  return call.k == 1 && call.alpha.re == 1 && call.alpha.im == 0 && call.beta.re == 0 && call.beta.im == 0 &&
         (call.a.op != Op::adjoint || call.b.op != Op::adjoint);
}

/// Such a product as an arranged element program.
[[nodiscard]] Program as_program(const Gemm& call);

/// One A times the pages of B is one product with B's pages side by side, where they and those of C lie so.
constexpr Gemm with_pages_joined(Gemm call) {
  const auto runs_on = [&](const BlasMatrix& matrix) {
    return matrix.op == Op::none && matrix.page_stride == call.n * matrix.leading_dimension;
  };
  if (call.a.page_stride == 0 && runs_on(call.b) && runs_on(call.c)) call.n *= std::exchange(call.pages, 1);
  return call;
}

/// y = α·op(A)·x + β·y, where A is stored as rows×cols.
struct Gemv {
  Type type;
  Index rows, cols;
  Number alpha, beta;
  BlasMatrix a;
  const void* x;
  Index x_stride;
  void* y;
  Index y_stride;
};

/// C = α·op(A) + β·op(B). B is not read if β is 0. C may be A or B, where that one has no op.
struct Geam {
  Type type;
  Shape shape;
  Number alpha, beta;
  BlasMatrix a, b, c;
  Route route;
};

/// The same sum as an arranged element program, for where BLAS has no such call.
[[nodiscard]] Program as_program(const Geam& call);

/// exp(a) over its sum along the axis, into packed pages. Only for a back end whose `fuses` agrees.
struct Softmax {
  Type type;
  Shape shape;
  Axis axis;
  StridedPages a = {}, result = {};

  [[nodiscard]] constexpr Index length() const {
    return axis == Axis::each_column ? shape.rows : axis == Axis::each_row ? shape.cols : shape.pages;
  }
  [[nodiscard]] constexpr Index lines() const { return shape.rows * shape.cols * shape.pages / length(); }
  [[nodiscard]] constexpr bool writes_contiguous_lines() const {
    return axis == Axis::each_column || (shape.rows == 1 && (axis == Axis::each_row || shape.cols == 1));
  }
};

/// Fills packed entries. With a `state`, its two integers are the seed and the number of the draw, which advances.
struct Random {
  Type type;
  Shape shape;
  bool normal;
  void* data;
  std::uint64_t seed;
  std::uint64_t* state;

  /// How many real numbers the entries consist of.
  [[nodiscard]] Index numbers() const { return shape.rows * shape.cols * shape.pages * (is_complex(type) ? 2 : 1); }
  /// The generator gives 16 bytes of them at a time.
  [[nodiscard]] Index groups() const { return divide_up(numbers() * size_of(real_type(type)), 16); }
};

/// Packed n×n pages of L and U, with n of LAPACK's pivots, which count from 1, for each. Behind all the
/// pivots there is room for as many integers again, for the back end's own use.
struct LuFactors {
  Type type;
  Index n, pages;
  void* lu;
  int* pivots;
  Route route;
};

/// Factors the pages in place. A page's `info` is the position of its first zero pivot, or 0.
struct Getrf {
  LuFactors factors;
  int* info;
  void* x = nullptr;  ///< That of a Getri that is to follow, on which the back end may make a start.
};

/// Overwrites the packed n×columns pages of B with A⁻¹·B. A singular page gives unspecified values.
struct Getrs {
  LuFactors factors;
  Index columns;
  void* b;
};

/// Writes the packed pages of A⁻¹. A singular page gives unspecified values. `work` has room for the pages. It may
/// be `lu`, whose L is then lost.
struct Getri {
  LuFactors factors;
  void* work;
  void* x;
  bool was_offered = false;  ///< Whether Getrf was given X.
};

/// The triangle of a solve as BLAS takes it. `is_upper` is of what is stored.
struct BlasTriangle {
  BlasMatrix matrix;
  bool is_upper;
};
[[nodiscard]] BlasTriangle blas_triangle(const pagewise::Trsm& call);

/// The program that writes packed n×n identities.
[[nodiscard]] Program identity_program(const LuFactors& factors, void* x);

using Call = std::variant<Gemm, Gemv, Geam, Program, Softmax, Random, Getrf, Getrs, Getri, pagewise::Inspect,
                          pagewise::Judge, pagewise::Seal, pagewise::Determinant, pagewise::Adjugate,
                          pagewise::Refactor, FusedSolve, pagewise::Decompose, pagewise::Stage, pagewise::StageCholesky,
                          pagewise::FinishCholesky, pagewise::Lapack, pagewise::FormQ, pagewise::Finish, pagewise::Vet,
                          pagewise::Trsm, pagewise::JoinPairs, pagewise::MovePages, pagewise::Kron>;

/// The line that Graph::calls shows.
[[nodiscard]] std::string describe(const Call& call);

/// 3x4, or 3x4x10 unless there is exactly one page.
[[nodiscard]] std::string describe(const Shape& shape);

}  // namespace cayley::detail
