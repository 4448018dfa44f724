#include "backend/program.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace cayley::detail {
namespace {

/// Below this extent a tile would be mostly empty, and the caches gather the entries just as well.
constexpr Index smallest_tile = 16;

template <class F>
void for_each_affine(Program& program, const F& function) {
  for (Input& input : program.inputs) function(input.position);
  for (Output& output : program.outputs) function(output.position);
  function(program.rank);
}

void swap_dimensions(Program& program, int a, int b) {
  std::swap(program.extent[a], program.extent[b]);
  for_each_affine(program, [&](Affine& affine) { std::swap(affine.stride[a], affine.stride[b]); });
  for (Input& input : program.inputs) {
    std::swap(input.low[a], input.low[b]);
    std::swap(input.high[a], input.high[b]);
  }
}

/// The operand whose memory order the program follows: what a map writes, or the most that a reduction reads.
const Affine& leading_operand(const Program& program) {
  const Affine* leader = &program.outputs[0].position;
  if (!program.reduction) return *leader;
  Index most = 0;
  for (const Input& input : program.inputs) {
    Index entries = 1;
    for (int d = 0; d < dimensions; ++d) entries *= input.position.stride[d] == 0 ? 1 : program.extent[d];
    if (input.source == Source::memory && entries > most) {
      most = entries;
      leader = &input.position;
    }
  }
  return *leader;
}

/// By growing stride of the leading operand, with dimensions of extent 1 last.
void sort_dimensions(Program& program) {
  constexpr Index last = std::numeric_limits<Index>::max();
  const Affine& leader = leading_operand(program);
  const auto key = [&](int d) {
    if (program.extent[d] == 1) return last;
    return leader.stride[d] == 0 ? last - 1 : leader.stride[d];
  };
  for (const int d : {0, 1, 0}) {
    if (key(d + 1) < key(d)) swap_dimensions(program, d, d + 1);
  }
}

/// Makes dimensions d and d + 1 one, if every operand runs on from the first into the second.
void try_to_merge(Program& program, int d) {
  const Index inner = program.extent[d];
  bool seamless = program.extent[d + 1] > 1;
  for_each_affine(program, [&](const Affine& affine) { seamless &= affine.stride[d + 1] == affine.stride[d] * inner; });
  for (const Input& input : program.inputs) seamless &= !input.boxed || (input.low[d] == 0 && input.high[d] == inner);
  if (!seamless) return;

  for (Input& input : program.inputs) {
    input.low[d] = std::exchange(input.low[d + 1], 0) * inner;
    input.high[d] = std::exchange(input.high[d + 1], 1) * inner;
  }
  program.extent[d] *= std::exchange(program.extent[d + 1], 1);
  if (d == 0) swap_dimensions(program, 1, 2);
}

bool is_closer_along(const Program& program, const Input& input, int d) {
  const Index* stride = input.position.stride;
  return input.source == Source::memory && program.extent[d] > 1 && stride[d] != 0 && stride[d] < stride[0];
}

void mark_crosswise(Program& program) {
  const auto closest_along = [&](int d) {
    Index closest = std::numeric_limits<Index>::max();
    for (const Input& input : program.inputs) {
      if (is_closer_along(program, input, d)) closest = std::min(closest, input.position.stride[d]);
    }
    return closest;
  };
  if (closest_along(2) < closest_along(1)) swap_dimensions(program, 1, 2);
  const auto is_crosswise = [&](const Input& input) { return is_closer_along(program, input, 1); };
  // A tiled reduction folds along dimension 1. Where only dimension 0 is reduced, the inputs exchange their roles.
  const bool has_room = std::min(program.extent[0], program.extent[1]) >= smallest_tile;
  if (has_room && std::ranges::any_of(program.inputs, is_crosswise) && program.reduces(0) && !program.reduces(1))
    swap_dimensions(program, 0, 1);
  for (Input& input : program.inputs) input.crosswise = is_crosswise(input);
}

}  // namespace

Index Program::reduced_count() const {
  Index count = 1;
  for (int d = 0; d < dimensions; ++d) count *= reduces(d) ? extent[d] : 1;
  return count;
}

Index Program::result_count() const { return extent[0] * extent[1] * extent[2] / reduced_count(); }

bool Program::is_tiled() const {
  return std::min(extent[0], extent[1]) >= smallest_tile && (!reduction || reduces(1)) &&
         std::ranges::any_of(inputs, &Input::crosswise);
}

bool Program::has_plain_inputs() const {
  return std::ranges::none_of(inputs, [](const Input& input) {
    return input.boxed || (input.source != Source::memory && input.source != Source::number);
  });
}

bool Program::is_single() const {
  if (outputs.size() != 1 || instructions.size() > 1) return false;
  const Function function = instructions.empty() ? Function::copy : instructions[0].function;
  const bool plain_inputs = has_plain_inputs();
  if (reduction) {
    const bool summed =
        reduction == Reduction::sum && (function == Function::abs || function == Function::conj_multiply);
    return plain_inputs && !is_tiled() && (function == Function::copy || summed);
  }
  if (is_tiled()) return plain_inputs && (function == Function::copy || function == Function::conj);
  const auto is_rare = [](const Input& input) {
    return input.source == Source::triangle || input.source == Source::position;
  };
  return plain_inputs || (takes_any_input(function) && std::ranges::none_of(inputs, is_rare));
}

void arrange(Program& program) {
  sort_dimensions(program);
  try_to_merge(program, 1);
  try_to_merge(program, 0);
  mark_crosswise(program);
}

}  // namespace cayley::detail
