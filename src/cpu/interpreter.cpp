#include "cpu/interpreter.hpp"

#include "backend/types.hpp"

namespace cayley::detail::cpu {
namespace {

constexpr Index largest_entry = 16;
constexpr Index smallest_block = 64;
static_assert((max_inputs + max_instructions) * (smallest_block * largest_entry + 3 * sizeof(void*)) <=
              Interpreter::most_bytes);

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

/// The input's entries in the block: where they already lie packed, or else gathered into the buffer.
template <class T>
const T* gather(const Input& input, const Block& block, T* buffer) {
  const Index stride = input.position.stride[0];
  if (input.source == Source::memory && !input.boxed && stride == 1 && block.count() == block.size[0]) {
    return static_cast<const T*>(input.data) + input.position.at({block.origin[0], block.origin[1], block.origin[2]});
  }
  block.for_each_line([&](const Index(&point)[dimensions], Index index) {
    T* line = buffer + index;
    Index begin = 0;
    Index end = block.size[0];
    if (input.boxed) {
      std::fill_n(line, end, T(0));
      for (int d = 1; d < dimensions; ++d) {
        if (point[d] < input.low[d] || point[d] >= input.high[d]) return;
      }
      begin = std::max(begin, input.low[0] - point[0]);
      end = std::min(end, input.high[0] - point[0]);
    }
    const Input local = input;  // Lets the compiler see that writing the line does not change it.
    const Index first = local.position.at(point);
    for (Index i = begin; i < end; ++i) line[i] = local.read<T>(local.source, first + i * stride);
  });
  return buffer;
}

}  // namespace

Interpreter::Interpreter(const Program& program, std::pmr::memory_resource& memory)
    : program_(program), block_size_(choose_block_size(program)), buffers_(&memory), values_(&memory), loops_(&memory) {
  const Index count = Block{{}, block_size_}.count();
  const std::size_t slots = program.inputs.size() + program.instructions.size();
  buffers_.reserve(slots);
  for (std::size_t i = 0; i < slots; ++i) buffers_.push_back(memory.allocate(count * largest_entry));
  values_.assign(buffers_.begin(), buffers_.end());

  for (std::size_t i = 0; i < program.inputs.size(); ++i) {
    const Input& input = program.inputs[i];
    if (!is_constant(input)) continue;
    visit_type(input.type, [&]<class T> { std::fill_n(static_cast<T*>(buffers_[i]), count, input.value.as<T>()); });
  }
  loops_.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions) loops_.push_back(loop_for(instruction));
}

void Interpreter::compute(const Block& block) {
  for (std::size_t i = 0; i < program_.inputs.size(); ++i) {
    const Input& input = program_.inputs[i];
    if (is_constant(input)) continue;
    visit_type(input.type, [&]<class T> { values_[i] = gather(input, block, static_cast<T*>(buffers_[i])); });
  }
  for (std::size_t i = 0; i < loops_.size(); ++i) {
    const Instruction& instruction = program_.instructions[i];
    std::array<const void*, 4> operands{};
    for (int k = 0; k < instruction.arity; ++k) operands[k] = value(instruction.operands[k]);
    loops_[i](buffers_[program_.inputs.size() + i], operands.data(), block.count());
  }
}

}  // namespace cayley::detail::cpu
