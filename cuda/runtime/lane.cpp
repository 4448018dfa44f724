#include "runtime/lane.hpp"

#include "lu/kernels.hpp"
#include "products/pieces.hpp"
#include "runtime/precision.hpp"

#include <utility>

namespace cayley::detail::cuda {

namespace {

constexpr int highest_priority = -100;  // CUDA clamps it to the GPU's range.

}  // namespace

bool Gpu::runs_hopper_kernels() const {
  std::call_once(hopper_kernels_checked, [this] {
    hopper_kernels_ready = lu::set_up_kernels() && packed::set_up_halves() && packed::set_up_doubles();
  });
  return hopper_kernels_ready;
}

Lane::Lane(const Gpu& gpu, unsigned stream_flags)
    : gpu_(gpu),
      stream_(make<decltype(stream_)>("cudaStreamCreate", cudaStreamCreateWithFlags, stream_flags)),
      urgent_stream_(make<decltype(stream_)>("cudaStreamCreate", cudaStreamCreateWithPriority, cudaStreamNonBlocking,
                                             highest_priority)),
      workspace_(
          make<decltype(workspace_)>("cudaMalloc", cudaMalloc, workspace_bytes + ticket_count * sizeof(unsigned))) {
  check(cudaMemsetAsync(tickets(), 0, ticket_count * sizeof(unsigned), stream()), "cudaMemsetAsync");
  check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
}

void Lane::bind(cublasHandle_t handle, cudaStream_t stream) const {
  // In this order, since setting the stream resets the workspace.
  check(cublasSetStream(handle, stream), "cublasSetStream");
  check(cublasSetWorkspace(handle, workspace_.get(), workspace_bytes), "cublasSetWorkspace");
}

void Lane::move_to(cudaStream_t stream) {
  if (stream == current_stream_) return;
  if (blas_) bind(blas_.get(), stream);
  if (solver_) check(cusolverDnSetStream(solver_.get(), stream), "cusolverDnSetStream");
  current_stream_ = stream;
}

cublasHandle_t Lane::blas() {
  if (!blas_) {
    auto handle = make<decltype(blas_)>("cublasCreate", cublasCreate);
    bind(handle.get(), stream());
    if (is_tf32_forced()) check(cublasSetMathMode(handle.get(), CUBLAS_PEDANTIC_MATH), "cublasSetMathMode");
    blas_ = std::move(handle);
  }
  return blas_.get();
}

void Lane::make_solver() {
  if (solver_) return;
  auto handle = make<decltype(solver_)>("cusolverDnCreate", cusolverDnCreate);
  check(cusolverDnSetStream(handle.get(), stream()), "cusolverDnSetStream");
  solver_ = std::move(handle);
}

cusolverDnHandle_t Lane::solver(Type type) {
  require_full_precision("cuSOLVER", type);
  make_solver();
  return solver_.get();
}

void Lane::make_handles_for(const Call& call) {
  if (std::holds_alternative<Program>(call) || std::holds_alternative<Softmax>(call)) return;
  (void)blas();
  if (std::holds_alternative<Getrf>(call) || std::holds_alternative<Getrs>(call) ||
      std::holds_alternative<Getri>(call) || std::holds_alternative<pagewise::Lapack>(call)) {
    make_solver();
  }
}

cudaLaunchConfig_t Lane::early_launch(Index blocks, dim3 threads, std::size_t shared_bytes) const {
  static cudaLaunchAttribute early{
      cudaLaunchAttributeProgrammaticStreamSerialization, {}, {.programmaticStreamSerializationAllowed = 1}};
  return {dim3(narrow(blocks)), threads, shared_bytes, stream(), &early, gpu_.launches_early ? 1U : 0U};
}

void* Lane::scratch(std::size_t bytes) {
  if (bytes <= workspace_bytes) return workspace_.get();
  if (bytes > large_scratch_.size()) {
    // Unless the work is only being captured, the pool frees in its order.
    if (!large_scratch_.empty() && !is_being_captured(stream())) resources_[large_scratch_owner_] = nullptr;
    large_scratch_ = {};
    large_scratch_owner_ = resources_.size();
    large_scratch_ = {static_cast<std::byte*>(allocate(bytes)), bytes};
  }
  return large_scratch_.data();
}

void* Lane::allocate(std::size_t bytes) {
  auto memory = std::make_shared<Allocation>(gpu_.backend, bytes);
  keep(memory);
  return memory->data();
}

unsigned* Lane::tickets() const {
  return reinterpret_cast<unsigned*>(static_cast<char*>(workspace_.get()) + workspace_bytes);
}

Resources Lane::launch(const Call& call) {
  large_scratch_ = {};
  try {
    std::visit([this](const auto& alternative) { enqueue(*this, alternative); }, call);
  } catch (...) {
    resources_.clear();
    throw;
  }
  return std::exchange(resources_, {});
}

}  // namespace cayley::detail::cuda
