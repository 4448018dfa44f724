// What happens to an element program's values on the CPU: they are stored, or reduced.
#include "backend/signatures.hpp"
#include "backend/types.hpp"
#include "cpu/calls.hpp"
#include "cpu/folds.hpp"
#include "cpu/interpreter.hpp"
#include "cpu/workspace.hpp"

namespace cayley::detail::cpu {
namespace {

/// For the value, the state and the result of each entry of a block.
constexpr std::size_t reduction_bytes = Interpreter::largest_block * 64;

std::pmr::monotonic_buffer_resource carve_up(std::span<std::byte> room) {
  return {room.data(), room.size(), std::pmr::null_memory_resource()};
}

void store_all(const Program& program, Interpreter& interpreter) {
  interpreter.for_each_block({{}, program.extent}, [&](const Block& block) {
    for (const Output& output : program.outputs) {
      const Entries place = block.entries_of(output);
      const Entries& value = interpreter.value(output.value);
      if (value != place) copy(output.type, place, value, block.size);
    }
  });
}

/// The entries of a line of values are neighbours. So are their states, unless they have only one.
template <Reduction R, class T>
void fold_lines(Entries states, Entries values, Extent size, Index first_rank, Extent rank_stride) {
  for_each_line(size, [&](Index y, Index z) {
    auto* state = states.line<typename Fold<R, T>::State>(y, z);
    const Index rank = first_rank + y * rank_stride[1] + z * rank_stride[2];
    if (states.stride[0] == 0) {
      *state = Fold<R, T>::along(*state, values.line<T>(y, z), size[0], rank, rank_stride[0]);
    } else {
      Fold<R, T>::across(state, values.line<T>(y, z), size[0], rank);
    }
  });
}

/// Computes the results of a slab, which spans the whole of each reduced dimension.
template <Reduction R, class T>
void reduce_slab(const Program& program, Interpreter& interpreter, const Block& slab, std::span<std::byte> room) {
  using Reducer = element::Reducer<R, T>;
  const int first = line_dimension(interpreter.block_size());
  Block results = slab;
  Affine result_index;
  for (Index stride = 1; const Index d : along(first, {0, 1, 2})) {
    if (program.reduces(static_cast<int>(d))) {
      results.size[d] = 1;
    } else {
      result_index.stride[d] = stride;
      result_index.offset -= slab.origin[d] * stride;
      stride *= slab.size[d];
    }
  }
  const Extent result_stride = std::to_array(result_index.stride);

  const Output& output = program.outputs[0];
  auto memory = carve_up(room);
  void* const buffer = memory.allocate(Interpreter::largest_block * sizeof(T));
  std::pmr::vector<typename Reducer::State> states(count_of(results.size), Reducer::start(), &memory);
  interpreter.for_each_block(slab, [&](const Block& block) {
    const Extent size = along(first, block.size);
    Entries values = interpreter.value(output.value).along(first);
    if (values.stride[0] != 1) values = gather(program.type_of_value(output.value), values, size, buffer);
    const Entries own{&states[block.first_position(result_index)], along(first, result_stride)};
    const Extent rank_stride = along(first, std::to_array(program.rank.stride));
    vectorised([&] { fold_lines<R, T>(own, values, size, block.first_position(program.rank), rank_stride); });
  });

  const Index count = program.reduced_count();
  std::pmr::vector<decltype(Reducer::finish(states[0], count))> finished(states.size(), &memory);
  static_assert((sizeof(T) + sizeof(states[0]) + sizeof(finished[0])) * Interpreter::largest_block < reduction_bytes);
  for (std::size_t i = 0; i < states.size(); ++i) finished[i] = Reducer::finish(states[i], count);
  copy(output.type, results.entries_of(output), {finished.data(), result_stride}, results.size);
}

void reduce_all(const Program& program, Reduction reduction, Interpreter& interpreter, std::span<std::byte> room) {
  using ReduceSlab = void (*)(const Program&, Interpreter&, const Block&, std::span<std::byte>);
  const ReduceSlab reduce = visit_floating(program.type_of_value(program.outputs[0].value), [&]<class T> {
    return visit_reduction(reduction, []<Reduction R>() -> ReduceSlab {
      if constexpr (Reduces<R, T>) return reduce_slab<R, T>;
      return nullptr;
    });
  });
  const auto slab_side = [&](int d, Index /*start*/) {
    return program.reduces(d) ? program.extent[d] : interpreter.block_size()[d];
  };
  Block{{}, program.extent}.for_each_part(slab_side,
                                          [&](const Block& slab) { reduce(program, interpreter, slab, room); });
}

}  // namespace

std::size_t work_bytes(const Program& /*program*/) { return reduction_bytes + Interpreter::most_bytes; }

void run(const Program& program) {
  const std::span<std::byte> room = workspace(work_bytes(program));
  auto memory = carve_up(room.subspan(reduction_bytes));
  Interpreter interpreter(program, memory);
  if (program.reduction) {
    reduce_all(program, *program.reduction, interpreter, room.first(reduction_bytes));
  } else {
    store_all(program, interpreter);
  }
}

}  // namespace cayley::detail::cpu
