// What a device implements. Every member may be called from any thread, and work is done in the order of the calls.
#pragma once

#include <cayley/device.hpp>
#include <cayley/stream.hpp>

#include "backend/calls.hpp"

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace cayley::detail {

/// Host memory as `count` lines of `length` bytes, `pitch` bytes apart. On the device they lie end to end.
struct HostLines {
  Index count, length, pitch;

  [[nodiscard]] Index bytes() const { return count * length; }
};

/// Copy bytes [begin, end) of the packed form from the lines to `packed`, or the other way.
void pack(const HostLines& lines, const void* host, Index begin, Index end, void* packed);
void unpack(const HostLines& lines, void* host, Index begin, Index end, const void* packed);

/// A recorded call, with the earlier steps that must finish before it starts.
struct Step {
  Call call;
  std::vector<std::size_t> after;
};

/// Steps made ready to run many times.
class Replay {
 public:
  virtual ~Replay() = default;
  virtual void run() = 0;
};

/// While it exists, the calls of the thread that made it run on a stream of the program's.
class StreamLoan {
 public:
  StreamLoan() = default;
  StreamLoan(const StreamLoan&) = delete;
  StreamLoan& operator=(const StreamLoan&) = delete;
  virtual ~StreamLoan() = default;
};

class Backend {
 public:
  explicit Backend(Device device) : device_(device) {}
  virtual ~Backend() = default;

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] virtual std::string name() const = 0;

  /// Memory aligned for any element type, or null for 0 bytes. Throws OutOfMemory.
  [[nodiscard]] void* allocate(std::size_t bytes);
  /// Work that was already submitted may still use the memory.
  void deallocate(void* pointer, std::size_t bytes) noexcept;
  /// Frees memory from the device's ordinary allocator.
  virtual void free_foreign(void* pointer) noexcept = 0;
  /// Empty if the address is in this device's memory, and otherwise where it is, such as "host memory".
  [[nodiscard]] virtual std::optional<std::string> foreign_place(const void* address) const = 0;
  [[nodiscard]] MemoryStats memory_stats() const;
  void trim_memory();
  /// For tests: `allocate` finds no memory whenever this function, unless it is null, returns true.
  void set_veto(bool (*veto)()) noexcept { veto_ = veto; }

  /// The host memory may be reused as soon as this returns.
  virtual void upload(void* destination, const void* host, const HostLines& lines) = 0;
  /// Waits.
  virtual void download(void* host, const HostLines& lines, const void* source) = 0;
  virtual void synchronize() = 0;
  /// The same for a destructor.
  virtual void wait_quietly() const noexcept {}
  /// Also waits for the work that other libraries have queued on the device.
  virtual void wait_for_everyone() noexcept {}

  /// Null on a device without streams.
  [[nodiscard]] virtual std::unique_ptr<StreamLoan> borrow(Stream /*stream*/) { return nullptr; }
  [[nodiscard]] virtual Stream current_stream() const { return nullptr; }

  virtual void run(const Call& call) = 0;
  /// A product of one page in host memory, shared among those devices, of which this is the first. Waits.
  virtual void multiply_on_host(const Gemm& call, std::span<const Device> devices) = 0;
  /// Takes the memory that the first Gemm or Gemv would, so that none of them fails for the lack of it.
  virtual void get_ready_for_products() {}
  /// The steps must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<Replay> prepare(const std::vector<Step>& steps) = 0;
  [[nodiscard]] virtual KernelStats kernel_stats() const = 0;

  /// Whether Getrf needs pagewise::Refactor after it for these sizes and this route. No other factors may go through
  /// that.
  [[nodiscard]] virtual bool mishandles_zero_pivots(const LuFactors& /*factors*/) const { return false; }

  /// Whether `run` takes such a call. Its addresses do not count.
  [[nodiscard]] virtual bool fuses(const FusedSolve& /*call*/) const { return false; }
  [[nodiscard]] virtual bool fuses(const Softmax& /*call*/) const { return false; }
  /// Only the method, type and sizes count.
  [[nodiscard]] virtual pagewise::Way way_for(const pagewise::Decompose& call) const = 0;
  /// A word of host memory that calls can write, so that learning their verdict needs no transfer.
  [[nodiscard]] virtual std::uint64_t* alarm() const = 0;

 private:
  /// Null if there is not enough memory.
  [[nodiscard]] virtual void* take_from_pool(std::size_t bytes) = 0;
  virtual void return_to_pool(void* pointer, std::size_t bytes) noexcept = 0;
  virtual void trim_pool() = 0;
  /// At least `in_use`.
  [[nodiscard]] virtual std::size_t reserved_by_pool(std::size_t in_use) const = 0;

  Device device_;
  std::atomic<std::size_t> in_use_ = 0;
  std::atomic<std::size_t> peak_ = 0;
  std::atomic<std::uint64_t> allocations_ = 0;
  std::atomic<bool (*)()> veto_ = nullptr;
};

/// The one owner of a block from a back end's pool.
class Allocation {
 public:
  Allocation() = default;
  Allocation(Backend& backend, std::size_t bytes) : pointer_(backend.allocate(bytes), Free{&backend, bytes}) {}

  [[nodiscard]] void* data() const noexcept { return pointer_.get(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return pointer_ ? pointer_.get_deleter().bytes : 0; }

 private:
  struct Free {
    Backend* backend;
    std::size_t bytes;
    void operator()(void* pointer) const noexcept { backend->deallocate(pointer, bytes); }
  };

  std::unique_ptr<void, Free> pointer_;
};

// Defined by src/cpu, and by cuda or src/backend/without_cuda.cpp.
[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend();
[[nodiscard]] std::unique_ptr<Backend> make_cuda_backend(int index);
[[nodiscard]] int count_cuda_devices();

}  // namespace cayley::detail
