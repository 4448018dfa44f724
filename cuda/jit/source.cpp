#include "jit/source.hpp"

#include "kernels/items.hpp"
#include "kernels/plan.hpp"
#include "routing.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <span>

namespace cayley::detail::cuda {
namespace {

const char* name_of(Type type) {
  constexpr std::array names{"float", "double", "Complex<float>", "Complex<double>", "Index", "bool"};
  return names[static_cast<std::size_t>(type)];
}

std::string name_of(int value) {
  return is_input(value) ? formatted("x{}", input_index(value)) : formatted("v{}", value);
}

/// Whether output k lies right behind the one before it, as the values of `map_vector` do.
bool follows_previous(const Program& program, std::size_t k) {
  if (k == 0) return false;
  const Output& previous = program.outputs[k - 1];
  const Output& output = program.outputs[k];
  return output.type == previous.type && output.position == previous.position &&
         output.data == static_cast<char*>(previous.data) + size_of(output.type);
}

int choose_items(const Program& program) {
  Index bytes = 0;
  for (const Input& input : program.inputs) bytes += input.source == Source::memory ? size_of(input.type) : 0;
  int size = 0;
  for (const Instruction& instruction : program.instructions)
    size += code_size(instruction.function, instruction.operand_type);
  for (std::size_t k = 1; k < program.outputs.size(); ++k) bytes += size_of(program.outputs[k].type);
  // A reduction of three operands is slower with more items, since it keeps its state in registers too.
  return items_for(bytes, size, program.reduction ? bytes <= 8 : program.is_tiled() || !program.has_plain_inputs());
}

/// Whether the value follows from positions and numbers alone, in a few instructions.
bool needs_no_memory(const Program& program, int value, int depth = 3) {
  if (is_input(value)) return program.inputs[input_index(value)].source != Source::memory;
  const Instruction& instruction = program.instructions[value];
  return depth > 0 && std::ranges::all_of(std::span(instruction.operands).first(instruction.arity),
                                          [&](int operand) { return needs_no_memory(program, operand, depth - 1); });
}

/// Whether only one `select` wants the input, on such a condition. A triangle so reads only its own entries.
bool is_conditional(const Program& program, int value) {
  const Input& input = program.inputs[input_index(value)];
  if (input.source != Source::memory || input.boxed || (program.is_tiled() && input.crosswise)) return false;
  auto uses = std::ranges::count(program.outputs, value, &Output::value);
  bool is_selected = false;
  for (const auto& [function, operand_type, result_type, arity, operands] : program.instructions) {
    uses += std::ranges::count(operands, value);
    is_selected |= function == Function::select && operands[1] == value && needs_no_memory(program, operands[0]);
  }
  return uses == 1 && is_selected;
}

class Writer {
 public:
  explicit Writer(const Program& program) : program_(program), source_{{}, choose_items(program), 0} {
    line("#include \"kernels/{}.cuh\"", program.reduction ? "reduce" : "tile");
    line("using namespace cayley::kernels;");
    line("extern \"C\" __global__ void __launch_bounds__(most_threads) {}(", kernel_name);
    line("const __grid_constant__ Tiling tiling, const __grid_constant__ Array<Input, {}> in,", program.inputs.size());
    line("const __grid_constant__ Array<Output, {}> out", program.outputs.size());
    line("{}) {{", program.reduction ? ", const __grid_constant__ Folding folding" : "");
    line("follow_previous_kernel_sparingly();");
    program.reduction ? write_reduction(*program.reduction) : write_map();
    line("}}");
  }

  [[nodiscard]] KernelSource take() { return std::move(source_); }

 private:
  template <class... Argument>
  void line(std::format_string<const Argument&...> text, const Argument&... argument) {
    source_.text += formatted(text, argument...);
    source_.text += '\n';
  }

  void need_shared(std::size_t bytes) { source_.shared_bytes = std::max(source_.shared_bytes, bytes); }

  void write_reduction(Reduction reduction) {
    const int result = program_.outputs[0].value;
    std::string loop = formatted("reduce<Reduction({}), {}, {}>", static_cast<int>(reduction),
                                 name_of(program_.type_of_value(result)), source_.items);
    if (has_short_folds(program_)) {
      const int at_once = short_folds_at_once(source_.items);
      source_.items = items_for_short_folds(source_.items);
      loop = formatted("reduce_each<Reduction({}), {}, {}, {}>", static_cast<int>(reduction),
                       name_of(program_.type_of_value(result)), source_.items, at_once);
    }
    line("{}(tiling, folding, out.at[0], [&](const Tile<{}>& tile) {{", loop, source_.items);
    write_loads();
    write_instructions_to(result);
    line("return {};", name_of(result));
    line("}});");
  }

  void write_map() {
    line("const Tile<{}> tile(tiling, blockIdx.x, 0);", source_.items);
    write_loads();
    // Each group is stored as soon as it is computed, which frees its registers.
    for (std::size_t first = 0; first < program_.outputs.size();) {
      const std::size_t entry_bytes = size_of(program_.outputs[first].type);
      std::vector<std::string> group;
      do {
        const int value = program_.outputs[first + group.size()].value;
        write_instructions_to(value);
        group.push_back(name_of(value));
      } while (first + group.size() < program_.outputs.size() && follows_previous(program_, first + group.size()) &&
               group.size() * entry_bytes < kernels::interleaved_bytes);
      line("tile.{}(out.at[{}], {:n:s});", group.size() == 1 ? "store" : "store_adjacent", first, group);
      if (group.size() > 1) need_shared(kernels::most_threads * (sizeof(Index) + (group.size() | 1U) * entry_bytes));
      first += group.size();
    }
  }

  void write_loads() {
    const auto is_turned = [tiled = program_.is_tiled()](const Input& input) { return tiled && input.crosswise; };
    for (std::size_t i = 0; i < program_.inputs.size(); ++i) {
      const Input& input = program_.inputs[i];
      if (is_turned(input)) {
        line("auto x{0} = tile.load_crosswise<{1}>(in.at[{0}], {2});", i, name_of(input.type), input.boxed);
      } else if (!is_conditional(program_, input_value(i))) {
        line("auto x{0} = tile.load<{1}>(in.at[{0}], Source({2}), {3});", i, name_of(input.type),
             static_cast<int>(input.source), input.boxed);
      }
    }
    for (std::size_t i = 0; i < program_.inputs.size(); ++i) {
      if (!is_turned(program_.inputs[i])) continue;
      line("tile.turn(x{});", i);
      need_shared(turning_bytes(source_.items, size_of(program_.inputs[i].type)));
    }
  }

  void write_instructions_to(int value) {
    for (; written_ <= value; ++written_) {
      const Instruction& instruction = program_.instructions[written_];
      std::vector<std::string> operands(instruction.arity);
      for (std::size_t k = 0; k < operands.size(); ++k) operands[k] = name_of(instruction.operands[k]);
      if (const int chosen = instruction.operands[1]; is_input(chosen) && is_conditional(program_, chosen)) {
        line("auto {} = tile.load_where<{}>(in.at[{}], {});", operands[1], name_of(instruction.operand_type),
             input_index(chosen), operands[0]);
      }
      line("auto v{} = each<Function({}), {}>({:n:s});", written_, static_cast<int>(instruction.function),
           name_of(instruction.result_type), operands);
    }
  }

  const Program& program_;
  KernelSource source_;
  int written_ = 0;
};

}  // namespace

std::string structure_of(const Program& program) {
  std::string key;
  key.reserve(8 + 2 * (4 * program.inputs.size() + 8 * program.instructions.size() + 3 * program.outputs.size()));
  const auto add = [&](auto... field) {
    for (const int value : {static_cast<int>(field)...})
      key.append({static_cast<char>(value), static_cast<char>(value >> 8)});
  };
  add(program.reduction ? static_cast<int>(*program.reduction) : -1, has_short_folds(program), program.inputs.size(),
      program.instructions.size());
  const bool tiled = program.is_tiled();
  for (const Input& input : program.inputs) add(input.type, input.source, input.boxed, tiled && input.crosswise);
  for (const auto& [function, operand_type, result_type, arity, operands] : program.instructions) {
    add(function, operand_type, result_type, operands[0], operands[1], operands[2], operands[3]);
  }
  for (std::size_t k = 0; k < program.outputs.size(); ++k) {
    add(program.outputs[k].type, program.outputs[k].value, follows_previous(program, k));
  }
  return key;
}

KernelSource source_for(const Program& program) { return Writer(program).take(); }

}  // namespace cayley::detail::cuda
