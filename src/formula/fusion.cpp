#include "formula/fusion.hpp"

#include "backend/types.hpp"
#include "core/window.hpp"

#include <algorithm>
#include <utility>

namespace cayley::detail {
namespace {

/// per_row·row + per_col·col.
Affine combine(const Affine& row, Index per_row, const Affine& col, Index per_col) {
  Affine sum{row.offset * per_row + col.offset * per_col, {}};
  for (int d = 0; d < dimensions; ++d) sum.stride[d] = row.stride[d] * per_row + col.stride[d] * per_col;
  return sum;
}

/// Strides of 0 where the extent is 1, so that a single row, column or page repeats.
Affine repeating_position(const Window& window) {
  const auto& [rows, cols, pages] = window.shape;
  const Strides& strides = window.strides;
  return {0, {rows == 1 ? 0 : strides.row, cols == 1 ? 0 : strides.col, pages == 1 ? 0 : strides.page}};
}

bool is_same_read(const Input& a, const Input& b) {
  return a.data == b.data && a.position == b.position && std::ranges::equal(a.low, b.low) &&
         std::ranges::equal(a.high, b.high);
}

}  // namespace

Fusion::Fusion(std::span<const Assignment> assignments, const Shape& shape, std::optional<Reduction> reduction,
               const StoredValues& stored)
    : assignments_(assignments), stored_(stored) {
  program_.shape = shape;
  program_.extent = {shape.rows, shape.cols, shape.pages};
  program_.reduction = reduction;
  program_.inputs.reserve(4);
  windows_.reserve(4);
  for (const auto& [destination, source] : assignments) {
    const int value = value_of(*source, {.high = {shape.rows, shape.cols}});
    program_.outputs.push_back({nullptr, repeating_position(destination), destination.type, value});
  }
  if (reduction == Reduction::argmin || reduction == Reduction::argmax) {
    for (Index d = 0, stride = 1; d < dimensions; ++d) {
      if (program_.reduces(static_cast<int>(d)))
        program_.rank.stride[d] = std::exchange(stride, stride * program_.extent[d]);
    }
  }
}

bool Fusion::fits() const {
  return program_.instructions.size() <= max_instructions && program_.inputs.size() <= max_inputs &&
         memory_inputs_ <= max_memory_inputs && assignments_.size() <= max_outputs;
}

bool Fusion::overwrites_input() const {
  for (std::size_t k = 0; k < assignments_.size(); ++k) {
    const Window& destination = assignments_[k].destination;
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      if (windows_[i] == nullptr || !may_overlap(*windows_[i], destination)) continue;
      const std::optional<Index> distance = entries_between(destination, *windows_[i]);
      if (!distance) return true;
      Affine read = program_.inputs[i].position;
      read.offset += *distance;
      if (read != program_.outputs[k].position) return true;
    }
  }
  return false;
}

void Fusion::submit() {
  Submission submission;
  for (std::size_t i = 0; i < windows_.size(); ++i) {
    if (windows_[i] != nullptr) program_.inputs[i].data = submission.read(*windows_[i]);
  }
  for (std::size_t k = 0; k < assignments_.size(); ++k) {
    program_.outputs[k].data = submission.write(assignments_[k].destination);
  }
  arrange(program_);
  submission.submit(std::move(program_));
}

int Fusion::value_of(const Node& node, const Placement& placement) {
  if (!fits()) return 0;
  if (node.kind == Node::Kind::leaf) return load(current_window(node), placement);
  if (const Window* window = stored_(node)) return load(*window, placement);

  // A number is the same wherever it is asked for.
  const bool anywhere = node.kind == Node::Kind::number;
  for (const Known& known : known_) {
    if (known.node == &node && (anywhere || known.placement == placement)) return known.value;
  }
  const int value = translate(node, placement);
  known_.push_back({&node, placement, value});
  return value;
}

int Fusion::translate(const Node& node, const Placement& placement) {
  Placement inner = placement;
  switch (node.kind) {
    case Node::Kind::elementwise: {
      Instruction instruction{node.function, node.slots[0]->type, node.type, node.arity, {}};
      for (int k = 0; k < node.arity; ++k) instruction.operands[k] = value_of(*node.slots[k], placement);
      return add(instruction);
    }
    case Node::Kind::transpose:
      std::swap(inner.row, inner.col);
      return value_of(*node.slots[0], inner);
    case Node::Kind::block:
      inner.row.offset += node.row;
      inner.col.offset += node.col;
      return value_of(*node.slots[0], inner);
    case Node::Kind::pages:
      if (node.shape.pages == 1) inner.page = {};
      inner.page.offset += node.page;
      return value_of(*node.slots[0], inner);
    case Node::Kind::diagonal:
      inner.col = inner.row;
      return value_of(*node.slots[0], inner);
    case Node::Kind::broadcast:
      if (node.slots[0]->shape.rows == 1) inner.row = {};
      if (node.slots[0]->shape.cols == 1) inner.col = {};
      return value_of(*node.slots[0], inner);
    case Node::Kind::join:
      return join(node, placement);
    case Node::Kind::position:
    case Node::Kind::triangle:
      return add({.position = combine(placement.row, node.row, placement.col, node.col),
                  .value = node.value,
                  .type = node.type,
                  .source = node.kind == Node::Kind::position ? Source::position : Source::triangle});
    case Node::Kind::identity:
      return add({.position = combine(placement.row, 1, placement.col, -1),
                  .value = node.value,
                  .type = node.type,
                  .source = Source::diagonal});
    default:
      return add({.value = node.value, .type = node.type, .source = Source::number});
  }
}

int Fusion::join(const Node& node, const Placement& placement) {
  const bool side_by_side = node.slots[0]->shape.cols != node.shape.cols || node.col != 0;
  const Affine& coordinate = side_by_side ? placement.col : placement.row;
  const Index seam = (side_by_side ? node.col : node.row) - coordinate.offset;

  Placement first = placement;
  Placement second = placement;
  second.row.offset -= node.row;
  second.col.offset -= node.col;
  // The coordinate follows one dimension of the program, or none if it was broadcast.
  const int d = coordinate.stride[0] != 0 ? 0 : 1;
  const bool is_fixed = coordinate.stride[d] == 0;
  if (is_fixed ? seam > 0 : seam >= placement.high[d]) return value_of(*node.slots[0], first);
  if (is_fixed || seam <= placement.low[d]) return value_of(*node.slots[1], second);

  first.high[d] = seam;
  second.low[d] = seam;
  Input inside = boxed_input(node.type, Source::number, first);
  inside.value = {1, 0, 1};
  return add(Instruction{Function::select,
                         node.type,
                         node.type,
                         3,
                         {add(inside), value_of(*node.slots[0], first), value_of(*node.slots[1], second)}});
}

int Fusion::load(const Window& window, const Placement& placement) {
  const Affine own = repeating_position(window);
  Input input = boxed_input(window.type, Source::memory, placement);
  input.data = address(window);
  const Affine in_page = combine(placement.row, own.stride[0], placement.col, own.stride[1]);
  input.position = combine(in_page, 1, placement.page, own.stride[2]);
  for (int d = 0; d < dimensions; ++d) {
    if (program_.extent[d] == 1) input.position.stride[d] = 0;
  }
  for (std::size_t i = 0; i < windows_.size(); ++i) {
    if (windows_[i] != nullptr && is_same_read(program_.inputs[i], input)) return input_value(i);
  }
  ++memory_inputs_;
  return add(input, &window);
}

Input Fusion::boxed_input(Type type, Source source, const Placement& placement) const {
  const auto& [row, col, page, low, high] = placement;
  return {.low = {low[0], low[1], 0},
          .high = {high[0], high[1], program_.extent[2]},
          .type = type,
          .source = source,
          .boxed = high[0] - low[0] < program_.extent[0] || high[1] - low[1] < program_.extent[1]};
}

int Fusion::add(const Input& input, const Window* window) {
  program_.inputs.push_back(input);
  windows_.push_back(window);
  return input_value(windows_.size() - 1);
}

int Fusion::add(const Instruction& instruction) {
  auto& instructions = program_.instructions;
  const auto index = std::ranges::find(instructions, instruction) - instructions.begin();
  if (index == std::ssize(instructions)) instructions.push_back(instruction);
  return static_cast<int>(index);
}

}  // namespace cayley::detail
