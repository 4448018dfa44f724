// What happens to an element program's values on the CPU: they are stored, or reduced.
#include "backend/signatures.hpp"
#include "backend/types.hpp"
#include "cpu/calls.hpp"
#include "cpu/interpreter.hpp"
#include "cpu/workspace.hpp"

namespace cayley::detail::cpu {
namespace {

/// For a state and a result of each entry of a block.
constexpr std::size_t reduction_bytes = Interpreter::largest_block * 64;

std::pmr::monotonic_buffer_resource carve_up(std::span<std::byte> room) {
  return {room.data(), room.size(), std::pmr::null_memory_resource()};
}

template <class T>
void scatter(const Output& output, const Block& block, const T* values) {
  const Index stride = output.position.stride[0];
  block.for_each_line([&](const Index(&point)[dimensions], Index index) {
    T* line = static_cast<T*>(output.data) + output.position.at(point);
    for (Index i = 0; i < block.size[0]; ++i) line[i * stride] = values[index + i];
  });
}

void store_all(const Program& program, Interpreter& interpreter) {
  Block{{}, program.extent}.for_each_part(interpreter.block_size(), [&](const Block& block) {
    interpreter.compute(block);
    for (const Output& output : program.outputs) {
      visit_type(output.type,
                 [&]<class T> { scatter(output, block, static_cast<const T*>(interpreter.value(output.value))); });
    }
  });
}

/// Folds a line in several independent chains, which is both faster and more accurate than one.
template <class Reducer, class T>
typename Reducer::State fold_line(const T* values, Index count, Index rank, Index rank_stride) {
  constexpr Index chains = 8;
  typename Reducer::State total = Reducer::start();
  Index i = 0;
  if (count >= chains) {
    std::array<typename Reducer::State, chains> states;
    states.fill(total);
    for (; i + chains <= count; i += chains) {
      for (Index c = 0; c < chains; ++c)
        states[c] = Reducer::add(states[c], values[i + c], rank + (i + c) * rank_stride);
    }
    for (const auto& state : states) total = Reducer::merge(total, state);
  }
  for (; i < count; ++i) total = Reducer::add(total, values[i], rank + i * rank_stride);
  return total;
}

/// Computes the results of a slab, which spans the whole of each reduced dimension.
template <class Reducer, class T>
void reduce_slab(const Program& program, Interpreter& interpreter, const Block& slab, std::span<std::byte> room) {
  Block results = slab;
  Affine result_index;
  for (Index d = 0, stride = 1; d < dimensions; stride *= results.size[d++]) {
    if (program.reduces(static_cast<int>(d))) {
      results.size[d] = 1;
    } else {
      result_index.stride[d] = stride;
      result_index.offset -= slab.origin[d] * stride;
    }
  }

  auto memory = carve_up(room);
  std::pmr::vector<typename Reducer::State> states(results.count(), Reducer::start(), &memory);
  slab.for_each_part(interpreter.block_size(), [&](const Block& block) {
    interpreter.compute(block);
    block.for_each_line([&](const Index(&point)[dimensions], Index index) {
      const T* line = static_cast<const T*>(interpreter.value(program.outputs[0].value)) + index;
      auto* state = &states[result_index.at(point)];
      const Index rank = program.rank.at(point);
      if (program.reduces(0)) {
        *state = Reducer::merge(*state, fold_line<Reducer>(line, block.size[0], rank, program.rank.stride[0]));
      } else {
        for (Index i = 0; i < block.size[0]; ++i) state[i] = Reducer::add(state[i], line[i], rank);
      }
    });
  });

  const Index count = program.reduced_count();
  std::pmr::vector<decltype(Reducer::finish(states[0], count))> finished(&memory);
  static_assert((sizeof(states[0]) + sizeof(finished[0])) * Interpreter::largest_block <= reduction_bytes);
  finished.reserve(states.size());
  for (const auto& state : states) finished.push_back(Reducer::finish(state, count));
  scatter(program.outputs[0], results, finished.data());
}

void reduce_all(const Program& program, Reduction reduction, Interpreter& interpreter, std::span<std::byte> room) {
  using ReduceSlab = void (*)(const Program&, Interpreter&, const Block&, std::span<std::byte>);
  const ReduceSlab reduce = visit_floating(program.type_of_value(program.outputs[0].value), [&]<class T> {
    return visit_reduction(reduction, []<Reduction R>() -> ReduceSlab {
      if constexpr (Reduces<R, T>) return reduce_slab<element::Reducer<R, T>, T>;
      return nullptr;
    });
  });
  Extent slab_size = interpreter.block_size();
  for (int d = 0; d < dimensions; ++d) {
    if (program.reduces(d)) slab_size[d] = program.extent[d];
  }
  Block{{}, program.extent}.for_each_part(slab_size,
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
