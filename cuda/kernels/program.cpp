// Launches an element program, on a kernel that was compiled ahead of time or at run time.
#include "backend/types.hpp"
#include "jit/kernel_cache.hpp"
#include "kernels/single.hpp"
#include "runtime/lane.hpp"

namespace cayley::detail::cuda {
namespace {

static_assert(most_partial_bytes <= Lane::workspace_bytes && most_tickets <= Lane::ticket_count);
static_assert(sizeof(Plan) + max_inputs * sizeof(Input) + max_outputs * sizeof(Output) <= 32764,
              "a kernel's parameters are limited to 32,764 bytes");

void launch(Lane& lane, const Program& program, const ElementKernel& kernel, const Input* inputs) {
  Plan launch = plan(program, kernel, lane.gpu().multiprocessors);
  launch.folding.partial_states = lane.scratch(most_partial_bytes);
  launch.folding.tickets = lane.tickets();
  // A kernel without a reduction has no fourth parameter, and so that one is not read.
  std::array<const void*, 4> parameters{&launch.tiling, inputs, program.outputs.data(), &launch.folding};
  const cudaLaunchConfig_t config =
      lane.early_launch(launch.blocks, {launch.threads[0], launch.threads[1], launch.threads[2]}, kernel.shared_bytes);
  check(cudaLaunchKernelExC(&config, kernel.function, const_cast<void**>(parameters.data())), "cudaLaunchKernel");
}

}  // namespace

void enqueue(Lane& lane, const Program& program) {
  if (!program.is_single()) {
    const std::shared_ptr<const ElementKernel> kernel = lane.gpu().kernels.kernel_for(program);
    lane.keep(kernel);
    return launch(lane, program, *kernel, program.inputs.data());
  }
  std::array<Input, 4> operands{program.inputs[0]};
  for (const Instruction& instruction : program.instructions) {
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (k < instruction.arity) operands[k] = program.inputs[input_index(instruction.operands[k])];
    }
  }
  launch(lane, program, visit_type(operands[0].type, [&]<class T> { return single_kernel<T>(program); }),
         operands.data());
}

}  // namespace cayley::detail::cuda
