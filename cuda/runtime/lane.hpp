// A stream, with what the calls on it need.
#pragma once

#include "backend/backend.hpp"
#include "runtime/status.hpp"

#include <cusolverDn.h>

#include <mutex>
#include <span>

namespace cayley::detail::cuda {

class KernelCache;

/// Whether the kernels that the current GPU loads have the instructions of kernels/overlap.cuh.
[[nodiscard]] bool has_kernels_that_wait();

/// What all lanes of one GPU share.
struct Gpu {
  int index;
  int multiprocessors;
  std::size_t most_shared_bytes;  ///< For one block.
  Backend& backend;
  KernelCache& kernels;
  bool launches_early = has_kernels_that_wait();
  /// Whether the kernels that use kernels/hopper.cuh can run here. The first call sets them up.
  [[nodiscard]] bool runs_hopper_kernels() const;

  mutable std::once_flag hopper_kernels_checked = {};
  mutable bool hopper_kernels_ready = false;
};

/// Whatever a launched call still uses: memory from the pool, or a loaded kernel.
using Resources = std::vector<std::shared_ptr<const void>>;

/// One thread at a time may use a lane, with its GPU current. Its calls run in order, so they share one workspace.
class Lane {
 public:
  /// The size that NVIDIA recommends for cuBLAS on Hopper.
  static constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
  static constexpr std::size_t ticket_count = 1 << 14;

  Lane(const Gpu& gpu, unsigned stream_flags);

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }
  [[nodiscard]] cudaStream_t stream() const { return current_stream_; }
  /// Moves the lane to another stream, or back to its own. The caller keeps the calls in order.
  void move_to(cudaStream_t stream);
  [[nodiscard]] cublasHandle_t blas();
  /// Throws DeviceError if it would not compute in the full precision of that type.
  [[nodiscard]] cusolverDnHandle_t solver(Type type);
  /// Handles are made on first use, which must not fall inside a capture.
  void make_handles_for(const Call& call);

  /// The launch of a kernel that begins by waiting for the previous one. That hides a microsecond or two.
  [[nodiscard]] cudaLaunchConfig_t early_launch(Index blocks, dim3 threads, std::size_t shared_bytes) const;

  /// A second stream, whose kernels go before the first one's. A call that uses it joins it back before it returns.
  [[nodiscard]] cudaStream_t urgent_stream() const { return urgent_stream_.get(); }
  void order(cudaStream_t running, cudaStream_t waiting) { order_streams(running, waiting, handover_); }

  /// Memory until the next request for it. It may be the workspace, which a cuBLAS call overwrites.
  [[nodiscard]] void* scratch(std::size_t bytes);
  /// Memory for one call, that nothing else uses.
  [[nodiscard]] void* allocate(std::size_t bytes);
  /// Counters for a kernel's blocks. They are 0, and the kernel leaves them so.
  [[nodiscard]] unsigned* tickets() const;

  void keep(std::shared_ptr<const void> resource) { resources_.push_back(std::move(resource)); }

  /// Launches the call. What it needs stays alive as long as the result does.
  [[nodiscard]] Resources launch(const Call& call);

 private:
  void bind(cublasHandle_t handle, cudaStream_t stream) const;
  void make_solver();

  const Gpu& gpu_;
  Unique<cudaStream_t, cudaStreamDestroy> stream_;
  cudaStream_t current_stream_ = stream_.get();
  Unique<cudaStream_t, cudaStreamDestroy> urgent_stream_;
  Event handover_ = make_event();
  Unique<void*, cudaFree> workspace_;
  Unique<cublasHandle_t, cublasDestroy> blas_;
  Unique<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  Resources resources_;
  std::span<std::byte> large_scratch_;
  std::size_t large_scratch_owner_ = 0;  ///< Among the resources.
};

// Each call's way onto a lane, defined in vendor/ and kernels/.
void enqueue(Lane& lane, const Gemm& call);
void enqueue(Lane& lane, const Gemv& call);
void enqueue(Lane& lane, const Geam& call);
void enqueue(Lane& lane, const Getrf& call);
void enqueue(Lane& lane, const Getrs& call);
void enqueue(Lane& lane, const Getri& call);
void enqueue(Lane& lane, const Program& program);
void enqueue(Lane& lane, const Softmax& call);
void enqueue(Lane& lane, const Random& call);
void enqueue(Lane& lane, const pagewise::Refactor& call);
void enqueue(Lane& lane, const pagewise::Inspect& call);
void enqueue(Lane& lane, const pagewise::Judge& call);
void enqueue(Lane& lane, const pagewise::Seal& call);
void enqueue(Lane& lane, const pagewise::Determinant& call);
void enqueue(Lane& lane, const pagewise::Adjugate& call);
void enqueue(Lane& lane, const FusedSolve& call);
void enqueue(Lane& lane, const pagewise::Decompose& call);
void enqueue(Lane& lane, const pagewise::Stage& call);
void enqueue(Lane& lane, const pagewise::StageCholesky& call);
void enqueue(Lane& lane, const pagewise::FinishCholesky& call);
void enqueue(Lane& lane, const pagewise::Lapack& call);
void enqueue(Lane& lane, const pagewise::FormQ& call);
void enqueue(Lane& lane, const pagewise::Finish& call);
void enqueue(Lane& lane, const pagewise::Vet& call);
void enqueue(Lane& lane, const pagewise::Trsm& call);
void enqueue(Lane& lane, const pagewise::JoinPairs& call);
void enqueue(Lane& lane, const pagewise::MovePages& call);
void enqueue(Lane& lane, const pagewise::Kron& call);

/// Whether a cluster of blocks is to hold each line.
[[nodiscard]] bool spreads_softmax(const Gpu& gpu, const Softmax& call);

}  // namespace cayley::detail::cuda
