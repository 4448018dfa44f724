// When memory runs out, a call falls back or throws with nothing changed, nothing leaks, and the next call works.
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "operations.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

namespace fs = std::filesystem;

/// Checks findings, and reports their sum at its end.
class Tally {
 public:
  Tally(Lack lack, const char* what) : lack_(lack), what_(what) {}
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  ~Tally() { std::cout << "failed " << points_ << " allocations: " << what_ << '\n'; }

  void add(const Findings& findings) {
    CHECK(findings.verdict);
    if (lack_ == Lack::device) CHECK(findings.fallbacks == 0);
    points_ += findings.points;
  }

  void add(const std::vector<Operation>& operations, Field field, Index n, Index pages) {
    const int before = points_;
    for (const Operation& operation : operations) {
      CAPTURE(operation.name, n, pages, field == Field::complex, current_route() == Route::vendor);
      add(fail_each_allocation(lack_, operation, field, n, pages));
    }
    CHECK(points_ - before > std::ssize(operations) / 3);
  }

  /// One real page, and a batch of complex ones.
  void add_small_scenes() {
    for (const auto& operations : {general_operations(), solver_operations()}) {
      add(operations, Field::real, 4, 1);
      add(operations, Field::complex, 4, 2);
    }
  }

 private:
  Lack lack_;
  const char* what_;
  int points_ = 0;
};

/// Saves over a file, or loads it.
class FileTrial final : public Trial {
 public:
  FileTrial(const char* name, bool saves) : path_(folder_ / name), saves_(saves) {
    fs::create_directory(folder_);
    save(path_, Mat{{1, 2}, {3, 4}});
  }
  ~FileTrial() override { fs::remove_all(folder_); }

  void act() override {
    if (saves_) return save(path_, transpose(a_));
    a_ = load<double>(path_);
  }

  [[nodiscard]] std::vector<Reference> state(bool /*has_failed*/) override {
    const auto files = std::distance(fs::directory_iterator(folder_), {});
    return {host(a_), host(load<double>(path_)), Reference::constant({1, 1}, static_cast<double>(files))};
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("cayley-allocation-" + std::to_string(::getpid()));
  std::string path_;
  bool saves_;
  Mat a_{{0.1, 1e-300, 1.0 / 3}, {5, 6, 7}};
};

void add_files(Tally& tally, Lack lack) {
  for (const char* name : {"a.npy", "a.csv", "a.mtx"}) {
    for (const bool saves : {false, true}) {
      CAPTURE(name, saves);
      tally.add(fail_each_allocation(lack, [&] { return std::make_unique<FileTrial>(name, saves); }));
    }
  }
}

/// C = A·B + A₀, which writes C twice, with operands too large to be packed in the GPU's workspace.
template <Element T>
class LargeProduct final : public Trial {
 public:
  LargeProduct(Index n, Index k, bool is_recorded)
      : a_(Matrix<T>::uniform({n, k}, 1)),
        b_(Matrix<T>::uniform({k, n}, 2)),
        c_(Matrix<T>::zeros({n, n})),
        is_recorded_(is_recorded) {}

  void act() override {
    const auto multiply = [&] { c_ = a_ * b_ + a_.block(0, 0, c_.rows(), c_.cols()); };
    is_recorded_ ? record(multiply).run() : multiply();
  }

  [[nodiscard]] std::vector<Reference> state(bool /*has_failed*/) override {
    return {host(c_.diagonal()), host(sum(c_, Axis::each_row)), host(sum(c_, Axis::each_column))};
  }

 private:
  Matrix<T> a_, b_, c_;
  bool is_recorded_;
};

/// A destructor must not need memory.
class DeepFormula final : public Trial {
 public:
  DeepFormula() {
    for (int i = 0; i < 1000; ++i) *formula_ = *formula_ + *formula_;
  }

  void act() override { formula_.reset(); }
  [[nodiscard]] std::vector<Reference> state(bool /*has_failed*/) override {
    return {Reference::constant({1, 1}, static_cast<double>(memory_stats().bytes_in_use))};
  }

 private:
  std::optional<Expr<double>> formula_ = Mat::ones({2, 2});
};

}  // namespace

TEST_CASE("each allocation on the device fails in turn", "[device]") {
  Tally tally(Lack::device, "on the device");
  tally.add_small_scenes();
  add_files(tally, Lack::device);
  // Too large for the host to transpose.
  tally.add(general_operations(), Field::real, 24, 1);
}

TEST_CASE("each allocation of the GPU's other solvers fails in turn", "[device]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("the CPU has one way for all sizes");
  Tally tally(Lack::device, "in the GPU's other solvers");
  for (const Route route : {Route::fastest, Route::vendor}) {
    const OnRoute on(route);
    tally.add(solver_operations(), Field::real, 130, 1);
    if (route == Route::vendor) tally.add(solver_operations(), Field::complex, 4, 2);
  }
}

TEST_CASE("a large product with no memory for its packed operands falls back to cuBLAS", "[device]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("only a GPU packs operands");
  const OnRoute on(Route::fastest);
  int points = 0;
  const auto check = [&]<class T>(Index n, Index k, bool is_recorded) {
    CAPTURE(n, is_recorded);
    const Findings findings =
        fail_each_allocation(Lack::device, [&] { return std::make_unique<LargeProduct<T>>(n, k, is_recorded); });
    CHECK(findings.verdict);
    CHECK(findings.fallbacks == findings.points);
    points += findings.points;
  };
  for (const bool is_recorded : {false, true}) {
    check.operator()<float>(2048, 2304, is_recorded);
    check.operator()<double>(2049, 2049, is_recorded);
  }
  if (points == 0) CAYLEY_SKIP("this GPU does not pack operands");
  std::cout << "failed " << points << " allocations: in large products\n";
}

TEST_CASE("each allocation on the host fails in turn", "[host]") {
  const OnDevice cpu(Device::cpu());
  Tally tally(Lack::host, "on the host");
  tally.add_small_scenes();
  add_files(tally, Lack::host);

  const Findings deep = fail_each_allocation(Lack::host, [] { return std::make_unique<DeepFormula>(); });
  CHECK(deep.verdict);
  CHECK(deep.points == 0);
}

TEST_CASE("each operation runs in an arena that is full", "[arena]") {
  Tally tally(Lack::arena, "in a full arena");
  tally.add_small_scenes();
  add_files(tally, Lack::arena);
}

}  // namespace cayley::test
