#include "cpu/interpreter.hpp"

#include "cpu/vectorised.hpp"

namespace cayley::detail::cpu {
namespace {

constexpr Index largest_entry = 16;
constexpr Index smallest_block = 64;
constexpr std::size_t cache_line = 64;

Extent choose_block_size(const Program& program) {
  constexpr Index cache_bytes = Index{256} << 10;
  constexpr Index tile_side = 32;
  const auto values = static_cast<Index>(program.inputs.size() + program.instructions.size());
  Index room = std::clamp<Index>(cache_bytes / (values * largest_entry), smallest_block, Interpreter::largest_block);
  Extent size{};
  for (int d = 0; d < dimensions; ++d) {
    size[d] = std::min(program.extent[d], d == 0 && program.is_tiled() ? tile_side : room);
    room /= size[d];
  }
  return size;
}

bool is_constant(const Input& input) { return input.source == Source::number && !input.boxed; }

bool is_outside(const Input& input, const Block& block) {
  for (int d = 0; input.boxed && d < dimensions; ++d) {
    if (block.origin[d] < input.low[d] || block.origin[d] >= input.high[d]) return true;
  }
  return false;
}

bool is_band(const Input& input) { return input.source == Source::diagonal || input.source == Source::triangle; }

Band band_of(const Input& input, const Block& block) {
  return {block.first_position(input.position), std::to_array(input.position.stride), input.source == Source::diagonal};
}

/// Whether the instruction chooses between two values along a band, in lines long enough to be copied in parts.
bool selects_band(const Program& program, const Instruction& instruction) {
  if (instruction.function != Function::select || !is_input(instruction.operands[0])) return false;
  const Input& condition = program.inputs[input_index(instruction.operands[0])];
  return is_band(condition) && condition.value.re == 1 && program.extent[0] >= shortest_line;
}

/// Whether anything but such a choice reads the input.
bool needs_entries(const Program& program, int input) {
  return std::ranges::contains(program.outputs, input, &Output::value) ||
         std::ranges::any_of(program.instructions, [&](const Instruction& instruction) {
           const std::span operands = std::span(instruction.operands).first(instruction.arity);
           return std::ranges::contains(operands.subspan(selects_band(program, instruction) ? 1 : 0), input);
         });
}

/// Writes the entries of an input that depend on their position. Those that repeat are written once.
template <class T>
Entries generate(const Input& input, const Block& block, T* buffer) {
  const Extent stride = std::to_array(input.position.stride);
  Extent size{};
  for (int d = 0; d < dimensions; ++d) size[d] = stride[d] == 0 ? 1 : block.size[d];
  Entries entries = Entries::packed(buffer, size);
  const Index corner = block.first_position(input.position);
  if (is_band(input)) std::fill_n(buffer, count_of(size), T(0));
  for_each_line(size, [&](Index y, Index z) {
    T* line = entries.line<T>(y, z);
    if (is_band(input)) {
      const auto [begin, end] = band_of(input, block).part_of_line(y, z, size[0]);
      return std::fill(line + begin, line + end, input.value.as<T>());
    }
    const Index first = corner + y * stride[1] + z * stride[2];
    // Doubles hold every position exactly, and unlike 64-bit integers they convert in vectors.
    for (int i = 0; i < static_cast<int>(size[0]); ++i)
      line[i] = element::convert<T>(static_cast<double>(first) + i * static_cast<double>(stride[0]));
  });
  for (int d = 0; d < dimensions; ++d) entries.stride[d] *= stride[d] == 0 ? 0 : 1;
  return entries;
}

Entries locate(const Input& input, const Block& block, void* buffer) {
  if (is_constant(input)) return Entries::packed(buffer, block.size);
  const bool is_zero = is_outside(input, block);
  if (!is_zero && input.source == Source::memory) return block.entries_of(input);
  Entries entries{buffer, {}};
  visit_type(input.type, [&]<class T> {
    if (is_zero || input.source == Source::number) {
      *static_cast<T*>(buffer) = is_zero ? T(0) : input.value.as<T>();
    } else {
      vectorised([&] { entries = generate(input, block, static_cast<T*>(buffer)); });
    }
  });
  return entries;
}

}  // namespace

Interpreter::Interpreter(const Program& program, std::pmr::memory_resource& memory)
    : program_(program), block_size_(choose_block_size(program)), slots_(&memory) {
  static_assert((2 * max_inputs + max_instructions) * (smallest_block * largest_entry + cache_line + sizeof(Slot)) <=
                most_bytes);
  const Index count = count_of(block_size_);
  const auto buffer_for = [&](Type type) { return memory.allocate(count * size_of(type), cache_line); };
  slots_.reserve(program.inputs.size() + program.instructions.size());
  for (const Input& input : program.inputs) {
    void* buffer = buffer_for(input.type);
    slots_.push_back({.buffer = buffer_for(input.type), .generated = buffer});
    if (is_band(input)) slots_.back().is_read = needs_entries(program, input_value(slots_.size() - 1));
    if (!is_constant(input)) continue;
    visit_type(input.type,
               [&]<class T> { vectorised([&] { std::fill_n(static_cast<T*>(buffer), count, input.value.as<T>()); }); });
  }
  for (const Instruction& instruction : program.instructions)
    slots_.push_back({.buffer = buffer_for(instruction.result_type), .loop = loop_for(instruction)});
}

Index Interpreter::longest_side(int dimension, Index start) const {
  Index side = block_size_[dimension];
  for (const Input& input : program_.inputs) {
    if (!input.boxed) continue;
    for (const Index seam : {input.low[dimension], input.high[dimension]}) {
      if (seam > start) side = std::min(side, seam - start);
    }
  }
  return side;
}

void Interpreter::compute(const Block& block) {
  for (std::size_t i = 0; i < program_.inputs.size(); ++i) {
    if (slots_[i].is_read) slots_[i].entries = locate(program_.inputs[i], block, slots_[i].generated);
  }
  for (int name = 0; name < std::ssize(program_.instructions); ++name) execute(name, block);
}

void Interpreter::execute(int name, const Block& block) {
  const Instruction& instruction = program_.instructions[name];
  const Type type = instruction.operand_type;
  Slot& result = slots_[index_of(name)];
  if (selects_band(program_, instruction)) {
    const std::array sides{value(instruction.operands[1]), value(instruction.operands[2])};
    result.entries = output_place(name, block, sides).value_or(Entries::packed(result.buffer, block.size));
    const Band band = band_of(program_.inputs[input_index(instruction.operands[0])], block);
    return copy_either(type, result.entries, band, sides[0], sides[1], block.size);
  }
  // A choice that is the same in the whole block, as in a join, takes no loop.
  const Entries& first = value(instruction.operands[0]);
  if (instruction.function == Function::select && first.stride == Extent{}) {
    const bool is_false = visit_type(type, [&]<class T> { return *first.line<T>(0, 0) == T(0); });
    result.entries = value(instruction.operands[is_false ? 2 : 1]);
    return;
  }

  std::array<Entries, 4> room{};
  const std::span operands(room.data(), instruction.arity);
  for (int k = 0; k < instruction.arity; ++k) {
    Slot& operand = slots_[index_of(instruction.operands[k])];
    if (!operand.entries.has_long_lines(block.size))
      operand.entries = gather(type, operand.entries, block.size, operand.buffer);
    operands[k] = operand.entries;
  }
  result.entries = output_place(name, block, operands).value_or(Entries::packed(result.buffer, block.size));
  const auto is_packed = [&](const Entries& entries) { return entries.is_packed(block.size); };
  const bool is_one_line = is_packed(result.entries) && std::ranges::all_of(operands, is_packed);
  result.loop(result.entries, operands.data(), is_one_line ? Extent{count_of(block.size), 1, 1} : block.size);
}

std::optional<Entries> Interpreter::output_place(int name, const Block& block,
                                                 std::span<const Entries> operands) const {
  // An output may also be an input, so it can be written only at the end.
  const bool is_last = name + 1 == std::ssize(program_.instructions);
  if (!is_last || program_.reduction || program_.outputs.size() != 1 || program_.outputs[0].value != name) return {};
  const Entries place = block.entries_of(program_.outputs[0]);
  if (!vectorises_in_place && std::ranges::contains(operands, place.data, &Entries::data)) return {};
  return place.has_long_lines(block.size) ? std::optional(place) : std::nullopt;
}

}  // namespace cayley::detail::cpu
