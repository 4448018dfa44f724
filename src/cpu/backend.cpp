// The CPU as a device. Each call is finished when it returns.
#include "backend/backend.hpp"

#include "backend/element/random.hpp"
#include "backend/pagewise/cholesky_strips.hpp"
#include "backend/pagewise/determinant.hpp"
#include "backend/pagewise/judge.hpp"
#include "backend/pagewise/rearranging.hpp"
#include "backend/pagewise/refactor.hpp"
#include "backend/types.hpp"
#include "cpu/calls.hpp"
#include "cpu/team.hpp"
#include "cpu/workspace.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <concepts>
#include <cstdlib>

namespace cayley::detail {
namespace cpu {

void run(const Geam& call) { run(as_program(call)); }

Getrs solving_for_identity(const Getri& call) { return {call.factors, call.factors.n, call.x}; }

void run(const Getri& call) {
  run(identity_program(call.factors, call.x));
  run(solving_for_identity(call));
}

void run(const FusedSolve& /*call*/) { throw DeviceError("the CPU has no fused solver"); }
void run(const Softmax& /*call*/) { throw DeviceError("the CPU has no fused softmax"); }

void run(const Random& call) {
  const std::uint64_t seed = call.state != nullptr ? call.state[0] : call.seed;
  const std::uint64_t draw = call.state != nullptr ? call.state[1]++ : 0;
  visit_floating(call.type, [&]<class T> {
    const Index count = call.numbers();
    for (Index group = 0, groups = call.groups(); group < groups; ++group) {
      element::write_random_group<T>(call.data, count, group, call.normal, seed, draw);
    }
  });
}

void run(const pagewise::Kron& call) {
  const Index count = call.a_rows * call.b_rows * call.a_cols * call.b_cols * call.pages;
  visit_floating(call.type, [&]<class T> {
    pagewise::write_kron<T, Index>(call, 0, 1, pagewise::KronPosition<Index>::of(call, 1), count);
  });
}

template <std::derived_from<pagewise::Pages> PagewiseCall>
std::size_t work_bytes(const PagewiseCall& call) {
  return visit_floating(call.type, [&]<class T> { return pagewise::scratch_bytes<T>(call, 1); });
}

template <std::derived_from<pagewise::Pages> PagewiseCall>
void run(const PagewiseCall& call) {
  const std::span<std::byte> scratch = workspace(work_bytes(call));
  visit_floating(call.type, [&]<class T> {
    for (Index page = 0; page < call.pages; ++page) pagewise::process<T>(HostTeam(), call, page, scratch.data());
  });
}

void run(const pagewise::Trsm& call) {
  if (call.uses_own_kernels && call.cols == 1 && !call.is_transposed) {
    plain_trsm(call);
  } else if (call.uses_own_kernels && is_tiny(call.rows, call.rows + call.cols)) {
    return run_tiled(call);
  } else {
    blas_trsm(call);
  }
  if (call.report.faults != nullptr) run(call.as_vet());
}

}  // namespace cpu

namespace {

/// Reading a GPU's memory would end the process. The kernel reports that as an error instead, and starts no GPU.
bool is_unreadable(const void* address) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  const bool faults = ::write(ends[1], address, 1) < 0 && errno == EFAULT;
  for (const int end : ends) ::close(end);
  return faults;
}

/// A run gets all its memory before its first call.
class CpuReplay final : public Replay {
 public:
  CpuReplay(Backend& backend, const std::vector<Step>& steps) : backend_(backend) {
    for (const Step& step : steps) std::visit([this](const auto& call) { add(call); }, step.call);
  }

  void run() override {
    (void)cpu::workspace(work_bytes_);
    for (const Call& call : calls_) backend_.run(call);
  }

 private:
  // Building a program takes memory.
  void add(const Geam& call) { add(as_program(call)); }
  void add(const Getri& call) {
    add(identity_program(call.factors, call.x));
    add(cpu::solving_for_identity(call));
  }

  template <class AnyCall>
  void add(const AnyCall& call) {
    if constexpr (requires { cpu::work_bytes(call); }) work_bytes_ = std::max(work_bytes_, cpu::work_bytes(call));
    calls_.emplace_back(call);
  }

  Backend& backend_;
  std::vector<Call> calls_;
  std::size_t work_bytes_ = 0;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend() : Backend(Device::cpu()) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  void free_foreign(void* pointer) noexcept override { std::free(pointer); }
  [[nodiscard]] std::optional<std::string> foreign_place(const void* address) const override {
    if (is_unreadable(address)) return "memory that the host cannot read, such as a GPU's";
    return std::nullopt;
  }

  void upload(void* destination, const void* host, const HostLines& lines) override {
    pack(lines, host, 0, lines.bytes(), destination);
  }
  void download(void* host, const HostLines& lines, const void* source) override {
    unpack(lines, host, 0, lines.bytes(), source);
  }
  void synchronize() override {}

  void run(const Call& call) override {
    std::visit([](const auto& alternative) { cpu::run(alternative); }, call);
  }
  void multiply_on_host(const Gemm& call, std::span<const Device> /*devices*/) override { cpu::run(call); }
  [[nodiscard]] std::unique_ptr<Replay> prepare(const std::vector<Step>& steps) override {
    return std::make_unique<CpuReplay>(*this, steps);
  }
  [[nodiscard]] KernelStats kernel_stats() const override { return {}; }

  [[nodiscard]] pagewise::Way way_for(const pagewise::Decompose& call) const override {
    const bool is_tiled = call.method != pagewise::Method::eig && cpu::is_tiny(call.rows, call.cols + call.columns);
    return is_tiled ? pagewise::Way::tile : pagewise::Way::lapack;
  }
  [[nodiscard]] std::uint64_t* alarm() const override {
    thread_local std::uint64_t word = 0;
    return &word;
  }

 private:
  // The C library's heap is the pool.
  [[nodiscard]] void* take_from_pool(std::size_t bytes) override { return std::malloc(bytes); }
  void return_to_pool(void* pointer, std::size_t /*bytes*/) noexcept override { std::free(pointer); }
  void trim_pool() override { malloc_trim(0); }
  [[nodiscard]] std::size_t reserved_by_pool(std::size_t in_use) const override { return in_use; }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace cayley::detail
