// cayley-bench: see docs/benchmark.md, or --help.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "report.hpp"
#include "schedule.hpp"

namespace bench {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "cayley-bench-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "making " + path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Says on stderr which row is running: in place on a terminal, and in a log every few seconds.
class Progress {
 public:
  void show(const Row& row, std::size_t done, std::size_t total) {
    constexpr std::chrono::seconds log_interval(5);
    const Clock::time_point now = Clock::now();
    if (!is_terminal_ && now - last_ < log_interval) return;
    last_ = now;
    std::print(std::cerr, "[{}/{}] {} {} {}{}", done + 1, total, row.operation, row.type, row.size,
               is_terminal_ ? "" : "\n");
  }

  void erase() const {
    if (is_terminal_) std::cerr << "\r\033[K";
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point last_ = Clock::now();
};

std::vector<Row> run_jobs(const std::vector<Job>& jobs, bool prints_table) {
  if (prints_table) std::cout << table_header() << std::flush;
  Progress progress;
  std::vector<Row> rows;
  for (const Job& job : jobs) {
    Row row{job.operation->name, type_names[job.type], job.measured.size.text()};
    progress.show(row, rows.size(), jobs.size());
    try {
      row.measurement = job.operation->runners[job.type](job.measured);
    } catch (const std::exception& error) {
      row.error = error.what();
    }
    progress.erase();
    if (prints_table) std::cout << table_line(row) << std::flush;
    rows.push_back(std::move(row));
  }
  if (prints_table) std::cout << summary(rows);
  return rows;
}

int run(const Options& options) {
  const Catalog catalog;
  if (options.list) {
    std::cout << listing(catalog);
    return 0;
  }

  // Before the library starts, so that a formula's first run finds nothing on disk.
  const TemporaryFolder empty_cache;
  setenv("CAYLEY_CACHE_DIR", (options.kernel_cache.empty() ? empty_cache.path() : options.kernel_cache).c_str(), 1);
  const std::vector<Job> jobs = schedule(catalog, options);

  const bool prints_json = options.json_file == "-";
  std::ofstream file;
  // Opened first, so that a wrong path does not cost a whole run.
  if (!prints_json && !options.json_file.empty()) file.open(options.json_file);
  const auto require_writable = [&] {
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + options.json_file);
  };
  require_writable();

  const std::vector<Row> rows = run_jobs(jobs, !prints_json);
  if (!options.json_file.empty()) (prints_json ? std::cout : file) << to_json(rows) << std::flush;
  require_writable();
  return std::ranges::any_of(rows, &Row::has_failed) ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    const auto parsed = bench::parse_options(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    return bench::run(std::get<bench::Options>(parsed));
  } catch (const std::exception& error) {
    std::cerr << "cayley-bench: " << error.what() << '\n';
    return bench::usage_error;
  }
}
