// An element program: straight-line code that runs at each point of a space, with a store or a reduction at its end.
#pragma once

#include <cayley/types.hpp>

#include "backend/element/operands.hpp"

#include <array>
#include <optional>
#include <vector>

namespace cayley::detail {

using element::Affine;
using element::dimensions;
using element::Input;
using element::Number;
using element::Output;
using element::Source;

// What one program may hold. A GPU kernel takes its operands as parameters, of which it can have 32 KiB.
inline constexpr std::size_t max_instructions = 512;
inline constexpr std::size_t max_inputs = 160;
inline constexpr std::size_t max_outputs = 192;
inline constexpr std::size_t max_memory_inputs = 40;

// A value is named by an int: instruction i by i, and input i by ~i.
constexpr int input_value(std::size_t index) { return ~static_cast<int>(index); }
constexpr bool is_input(int value) { return value < 0; }
constexpr std::size_t input_index(int value) { return ~value; }

struct Instruction {
  Function function = Function::copy;
  Type operand_type = Type::float64;
  Type result_type = Type::float64;
  unsigned char arity = 0;
  std::array<int, 4> operands{};

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

struct Program {
  Shape shape;  ///< As the user sees it. `extent` starts as this, and `arrange` changes it.
  std::array<Index, dimensions> extent{};
  std::vector<Input> inputs;
  std::vector<Instruction> instructions;
  std::vector<Output> outputs;

  /// With a reduction there is one output, whose stride is 0 along the reduced dimensions.
  std::optional<Reduction> reduction;
  /// The index that argmin and argmax report for a point.
  Affine rank;

  [[nodiscard]] Type type_of_value(int value) const {
    return is_input(value) ? inputs[input_index(value)].type : instructions[value].result_type;
  }
  [[nodiscard]] bool reduces(int dimension) const { return reduction && outputs[0].position.stride[dimension] == 0; }
  /// How many entries fold into each result.
  [[nodiscard]] Index reduced_count() const;
  [[nodiscard]] Index result_count() const;
  /// Whether it has crosswise inputs, and room in both dimensions for tiles to pay.
  [[nodiscard]] bool is_tiled() const;
  /// Whether each input is a number, or memory without a box, so that none needs the coordinates of a point.
  [[nodiscard]] bool has_plain_inputs() const;
  /// Whether it is one operation, for which a GPU has a kernel compiled ahead of time.
  [[nodiscard]] bool is_single() const;
};

/// Reorders and merges the dimensions, without changing the result, so that memory is contiguous along dimension 0
/// for as long as possible, and marks the crosswise inputs. Back ends expect arranged programs.
void arrange(Program& program);

/// Whether the function's kernel takes boxed and diagonal inputs, as joins and `a + eye` have.
constexpr bool takes_any_input(Function function) {
  return function == Function::copy || function == Function::add || function == Function::subtract ||
         function == Function::select;
}

}  // namespace cayley::detail
