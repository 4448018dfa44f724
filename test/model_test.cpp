// Random sequences of statements, views, moves, arenas and graphs, beside a model on the host.
#include <dlfcn.h>
#include <malloc.h>

#include <iostream>

#include "model/machine.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

struct Footprint {
  std::int64_t heap, pool, device, kernels;
};

/// All that is taken on the GPU, which includes graphs and kernels. It is 0 on the CPU.
std::int64_t bytes_taken_on_gpu() {
  if (!current_device().is_gpu()) return 0;
  const auto get_info = reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(dlsym(RTLD_DEFAULT, "cudaMemGetInfo"));
  std::size_t vacant = 0;
  std::size_t total = 0;
  REQUIRE((get_info != nullptr && get_info(&vacant, &total) == 0));
  return static_cast<std::int64_t>(total - vacant);
}

Footprint report_footprint(long steps) {
  synchronize();
  const auto heap = mallinfo2();
  const KernelStats kernels = kernel_stats();
  const Footprint now{static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
                      static_cast<std::int64_t>(memory_stats().bytes_reserved), bytes_taken_on_gpu(),
                      static_cast<std::int64_t>(kernels.compiled + kernels.read_from_disk)};
  std::cout << steps << " steps: " << now.heap << " bytes on the heap, " << now.pool << " in the pool, " << now.device
            << " on the GPU; " << now.kernels << " fused kernels\n";
  return now;
}

}  // namespace

TEMPLATE_TEST_CASE("random steps agree with the model", "[model]", double, std::complex<float>) {
  const std::size_t in_use = memory_stats().bytes_in_use;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    CAPTURE(seed);
    model::Machine<TestType> machine(seed);
    REQUIRE_NOTHROW(machine.take_steps(4000));
    CHECK(machine.kinds_left_out() == std::vector<std::string>());
  }
  CHECK(memory_stats().bytes_in_use == in_use);
}

TEST_CASE("a million random steps agree with the model, and memory stays flat", "[.][million]") {
  constexpr long round = 100'000;
  const std::size_t in_use = memory_stats().bytes_in_use;
  {
    model::Machine<double> real(100);
    model::Machine<std::complex<float>> complex(101);
    std::vector<Footprint> footprints;
    for (long steps = round; steps <= 10 * round; steps += round) {
      REQUIRE_NOTHROW(real.take_steps(round / 2));
      REQUIRE_NOTHROW(complex.take_steps(round / 2));
      footprints.push_back(report_footprint(steps));
    }
    // By then the caches have filled, but for the kernel of a rare formula. A megabyte is two bytes a step.
    const Footprint& early = footprints[4];
    const Footprint& late = footprints.back();
    const std::int64_t allowed = (1 + late.kernels - early.kernels) << 20;
    CHECK(late.heap - early.heap <= allowed);
    CHECK(late.pool - early.pool <= 1 << 20);
    CHECK(late.device - early.device <= 2 * allowed);  // The driver takes 2 MB at a time.
  }
  CHECK(memory_stats().bytes_in_use == in_use);
}

}  // namespace cayley::test
