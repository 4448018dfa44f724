// Cayley's side of files.py. For each file it prints the best seconds of `load<double>`, the most host and device
// memory that a load takes, and a checksum.
#include <cayley/cayley.hpp>

#include <malloc.h>

#include <chrono>
#include <fstream>
#include <iostream>
#include <limits>

namespace cy = cayley;
using Mat = cy::Matrix<double>;

namespace {

/// A line of /proc/self/status, in bytes.
double status_bytes(const std::string& name) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name)) return 1024 * std::stod(line.substr(name.size()));
  }
  throw std::runtime_error("/proc/self/status has no " + name);
}

void measure(const std::string& path) {
  constexpr int runs = 5;
  // Weighted, so that entries in the wrong places change it.
  const double checksum = [&] {
    const Mat a = cy::load<double>(path);
    return (sum(a) + sum(a.row(0)) + 2 * sum(a.col(0))).value();
  }();

  cy::trim_memory();
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // Restarts the peak.
  const double resident = status_bytes("VmRSS:");
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const Mat a = cy::load<double>(path);
    cy::synchronize();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  const std::size_t on_gpu = cy::current_device().is_gpu() ? cy::memory_stats().peak_bytes_in_use : 0;
  std::cout << best << ' ' << status_bytes("VmHWM:") - resident << ' ' << on_gpu << ' ' << checksum << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  std::cout.precision(17);
  std::cout << cy::current_device().name() << '\n';
  for (int i = 1; i < count; ++i) measure(arguments[i]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
