#include "backend/calls.hpp"

#include "backend/types.hpp"

namespace cayley::detail {
namespace {

Affine position_of(const BlasMatrix& matrix) {
  const auto [row, col] = steps_of(matrix);
  return {0, {row, col, matrix.page_stride}};
}

Program program_over(const Shape& shape) {
  Program program;
  program.shape = shape;
  program.extent = {shape.rows, shape.cols, shape.pages};
  return program;
}

}  // namespace

Program as_program(const Geam& call) {
  Program program = program_over(call.shape);
  const auto emit = [&](Function function, unsigned char arity, std::array<int, 4> operands) {
    program.instructions.push_back({function, call.type, call.type, arity, operands});
    return static_cast<int>(program.instructions.size()) - 1;
  };
  const auto input = [&](Source source, const Number& value, const BlasMatrix* matrix) {
    Input& added = program.inputs.emplace_back();
    added.type = call.type;
    added.source = source;
    added.value = value;
    if (matrix != nullptr) {
      added.data = matrix->data;
      added.position = position_of(*matrix);
    }
    return input_value(program.inputs.size() - 1);
  };
  const auto factor = [&](const Number& value) { return input(Source::number, value, nullptr); };
  const auto operand = [&](const BlasMatrix& matrix) {
    const int stored = input(Source::memory, {}, &matrix);
    return matrix.op == Op::adjoint ? emit(Function::conj, 1, {stored}) : stored;
  };

  const auto first_alone = [&] {
    if (call.alpha.re == 1 && call.alpha.im == 0) return operand(call.a);
    return emit(is_complex(call.type) ? Function::scale : Function::multiply, 2, {factor(call.alpha), operand(call.a)});
  };
  const int result =
      call.beta.re == 0 && call.beta.im == 0
          ? first_alone()
          : emit(Function::scaled_sum, 4, {factor(call.alpha), operand(call.a), factor(call.beta), operand(call.b)});
  program.outputs.push_back({call.c.data, position_of(call.c), call.type, result});
  arrange(program);
  return program;
}

Program as_program(const Gemm& call) {
  Program program = program_over({call.m, call.n, call.pages});
  const auto add_line = [&](const BlasMatrix& matrix, int repeated) {
    Input& line =
        program.inputs.emplace_back(Input{.data = matrix.data, .position = position_of(matrix), .type = call.type});
    line.position.stride[repeated] = 0;
    return input_value(program.inputs.size() - 1);
  };
  std::array<int, 4> operands{add_line(call.a, 1), add_line(call.b, 0)};
  if (call.b.op == Op::adjoint) std::swap(operands[0], operands[1]);
  const bool conjugates = call.a.op == Op::adjoint || call.b.op == Op::adjoint;
  program.instructions.push_back(
      {conjugates ? Function::conj_multiply : Function::multiply, call.type, call.type, 2, operands});
  program.outputs.push_back({call.c.data, position_of(call.c), call.type, 0});
  arrange(program);
  return program;
}

BlasTriangle blas_triangle(const pagewise::Trsm& call) {
  const Op op = !call.is_transposed ? Op::none : call.is_conjugate ? Op::adjoint : Op::transpose;
  return {{call.t.data, call.is_transposed ? call.t.row : call.t.col, call.t.page, op},
          call.is_upper != call.is_transposed};
}

Program identity_program(const LuFactors& factors, void* x) {
  const Index n = factors.n;
  Program program = program_over({n, n, factors.pages});
  Input& diagonal = program.inputs.emplace_back();
  diagonal.type = factors.type;
  diagonal.source = Source::diagonal;
  diagonal.value.re = 1;
  diagonal.position = {0, {1, -1, 0}};
  program.outputs.push_back({x, {0, {1, n, n * n}}, factors.type, input_value(0)});
  arrange(program);
  return program;
}

}  // namespace cayley::detail
