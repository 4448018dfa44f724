#include "products/split.hpp"

#include "products/products.hpp"
#include "vendor/blas.hpp"

namespace cayley::detail::cuda {

void multiply_split(Lane& lane, const Gemm& call) {
  using namespace split;
  const Steps a_steps = steps_of(call.a);
  const Steps b_steps = steps_of(call.b);
  Operand a{static_cast<const float*>(call.a.data), a_steps.row, a_steps.col, narrow(call.m), narrow(call.k), false};
  Operand b{static_cast<const float*>(call.b.data), b_steps.col, b_steps.row, narrow(call.n), narrow(call.k), true};

  const std::size_t survey_bytes = (call.m + call.n) * sizeof(Survey);
  a.surveys = static_cast<Survey*>(lane.allocate(survey_bytes + sizeof(Verdict)));
  b.surveys = a.surveys + call.m;
  auto* verdict = reinterpret_cast<Verdict*>(b.surveys + call.n);
  const auto bytes_of = [](const Operand& operand) {
    return static_cast<std::size_t>(operand.groups()) * operand.pieces_deep() * piece_bytes;
  };
  auto* pieces = static_cast<char*>(lane.scratch(bytes_of(a) + bytes_of(b)));
  a.pieces = reinterpret_cast<uint4*>(pieces);
  b.pieces = reinterpret_cast<uint4*>(pieces + bytes_of(a));

  check(cudaMemsetAsync(a.surveys, 0, survey_bytes, lane.stream()), "cudaMemsetAsync");
  examine(lane.stream(), a, b, call, verdict);
  // Both ways are queued, and the verdict empties one of them. Sgemm goes first, since it may use the scratch memory.
  cublas_gemm(lane, call, &verdict->alpha, &verdict->beta);
  cut_into_pieces(lane.stream(), a, verdict);
  cut_into_pieces(lane.stream(), b, verdict);
  multiply_pieces(lane.stream(), a, b, call, verdict);
}

}  // namespace cayley::detail::cuda
