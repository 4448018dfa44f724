#include "products/pieces.hpp"
#include "products/products.hpp"
#include "routing.hpp"
#include "vendor/blas.hpp"

namespace cayley::detail::cuda {
namespace {

using namespace packed;

std::size_t survey_bytes(const Gemm& call) { return (call.m + call.n) * sizeof(Survey); }

/// With room for the pieces, and for floats their surveys and the verdict. One block holds all, so that the many
/// products of an LU take nothing from the pool.
Product plan_product(Lane& lane, const Gemm& call) {
  const int pieces_deep = narrow(divide_up(call.k * size_of(call.type), line_bytes));
  const int a_groups = narrow(divide_up(call.m, 2 * piece_lines) * 2);
  const int b_groups = narrow(divide_up(call.n, piece_lines));
  const std::size_t group_bytes = std::size_t{piece_bytes} * pieces_deep;
  const std::size_t all_piece_bytes = (a_groups + b_groups) * group_bytes;
  const bool is_surveyed = call.type == Type::float32;
  auto* pieces = static_cast<char*>(lane.scratch(all_piece_bytes + (is_surveyed ? survey_bytes(call) + 1 : 0)));
  const Steps a = steps_of(call.a);
  const Steps b = steps_of(call.b);
  Product product{
      {call.a.data, a.row, a.col, narrow(call.m), narrow(call.k), false, a_groups, pieces_deep, pieces},
      {call.b.data, b.col, b.row, narrow(call.n), narrow(call.k), true, b_groups, pieces_deep,
       pieces + a_groups * group_bytes},
      {call.c.data, call.c.leading_dimension, call.alpha.re, call.beta.re, call.symmetry != Symmetry::none}};
  if (is_surveyed) {
    product.a.surveys = reinterpret_cast<Survey*>(pieces + all_piece_bytes);
    product.b.surveys = product.a.surveys + call.m;
    product.is_split = reinterpret_cast<bool*>(product.b.surveys + call.n);
  }
  return product;
}

void pack_operands(const Lane& lane, Type type, const Product& product) {
  for (const Operand& operand : {product.a, product.b}) pack(lane.stream(), type, operand, product.is_split);
}

}  // namespace

void multiply_split(Lane& lane, const Gemm& call) {
  const Product product = plan_product(lane, call);
  check(cudaMemsetAsync(product.a.surveys, 0, survey_bytes(call), lane.stream()), "cudaMemsetAsync");
  examine(lane.stream(), product);
  pack_operands(lane, call.type, product);
  multiply_halves(lane.stream(), product);
  multiply_in_double(lane.stream(), call.type, product);
}

void multiply_misaligned(Lane& lane, const Gemm& call) {
  const Index m = without_thin_edge(call.m);
  const Index n = without_thin_edge(call.n);
  const Product product = plan_product(lane, part_of(call, 0, 0, m, n));
  pack_operands(lane, call.type, product);
  multiply_in_double(lane.stream(), call.type, product);
  if (m < call.m) cublas_gemm(lane, part_of(call, m, 0, call.m - m, call.n));
  if (n < call.n) cublas_gemm(lane, part_of(call, 0, n, m, call.n - n));
}

}  // namespace cayley::detail::cuda
