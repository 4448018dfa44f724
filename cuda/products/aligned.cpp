// cuBLAS's fastest kernels need every column to start at a multiple of 16 bytes, so other matrices go through copies.
#include "products/products.hpp"
#include "routing.hpp"
#include "vendor/blas.hpp"

namespace cayley::detail::cuda {
namespace {

constexpr Index aligned_rows = 16;
constexpr Number one{1, 0, 0};

/// Where a matrix is for cuBLAS: where it was, or in a packed copy.
class Aligned {
 public:
  Aligned(const BlasMatrix& matrix, Index rows, Index cols)
      : original_{matrix.data, matrix.leading_dimension},
        shape_(matrix.op == Op::none ? Shape(rows, cols) : Shape(cols, rows)),
        used_(matrix) {
    if (is_copy()) used_.leading_dimension = divide_up(shape_.rows, aligned_rows) * aligned_rows;
  }

  [[nodiscard]] bool is_copy() const { return !has_aligned_columns(original_); }
  [[nodiscard]] Index entries() const { return is_copy() ? used_.leading_dimension * shape_.cols : 0; }
  [[nodiscard]] const BlasMatrix& used() const { return used_; }

  /// Takes its room from the front of `memory`.
  void place(double*& memory) {
    if (is_copy()) used_.data = memory;
    memory += entries();
  }

  void copy_in(Lane& lane) const {
    if (is_copy()) enqueue(lane, as_program(Geam{Type::float64, shape_, one, {}, original_, original_, copy()}));
  }
  void add_out(Lane& lane, const Number& beta) const {
    if (is_copy()) enqueue(lane, as_program(Geam{Type::float64, shape_, one, beta, copy(), original_, original_}));
  }

 private:
  [[nodiscard]] BlasMatrix copy() const { return {used_.data, used_.leading_dimension}; }

  BlasMatrix original_;
  Shape shape_;
  BlasMatrix used_;
};

/// The product for a block of C.
Gemm part_of(Gemm call, Index row, Index col, Index rows, Index cols) {
  const auto move = [](BlasMatrix& matrix, Index down, Index right) {
    const Steps steps = steps_of(matrix);
    matrix.data = static_cast<double*>(matrix.data) + down * steps.row + right * steps.col;
  };
  move(call.a, row, 0);
  move(call.b, 0, col);
  move(call.c, row, col);
  call.m = rows;
  call.n = cols;
  return call;
}

}  // namespace

void multiply_aligned(Lane& lane, const Gemm& call) {
  Gemm core = part_of(call, 0, 0, without_thin_edge(call.m), without_thin_edge(call.n));
  Aligned a(call.a, core.m, call.k);
  Aligned b(call.b, call.k, core.n);
  Aligned c(call.c, core.m, core.n);
  auto* memory = static_cast<double*>(lane.allocate((a.entries() + b.entries() + c.entries()) * sizeof(double)));
  for (Aligned* matrix : {&a, &b, &c}) matrix->place(memory);

  a.copy_in(lane);
  b.copy_in(lane);
  core.a = a.used();
  core.b = b.used();
  core.c = c.used();
  if (c.is_copy()) core.beta = {};
  cublas_gemm(lane, core);
  c.add_out(lane, call.beta);
  if (core.m < call.m) cublas_gemm(lane, part_of(call, core.m, 0, call.m - core.m, call.n));
  if (core.n < call.n) cublas_gemm(lane, part_of(call, 0, core.n, core.m, call.n - core.n));
}

}  // namespace cayley::detail::cuda
