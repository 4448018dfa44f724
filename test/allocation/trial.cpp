#include "trial.hpp"

#include <cayley/arena.hpp>

#include <cstdlib>
#include <future>

#include "core/devices.hpp"

namespace cayley::test {
namespace {

/// The allocations numbered from `first` to `last` fail.
struct Shortage {
  Lack lack;
  long first, last;
  long seen = 0;
};

thread_local Shortage* shortage = nullptr;
thread_local bool counts_blocks = false;
std::atomic<long> host_blocks = 0;

bool refuses(Lack lack) {
  if (shortage == nullptr || shortage->lack != lack) return false;
  const long number = shortage->seen++;
  return number >= shortage->first && number <= shortage->last;
}

void* take_block(std::size_t bytes) noexcept {
  if (refuses(Lack::host)) return nullptr;
  if (counts_blocks) ++host_blocks;
  return std::malloc(bytes);
}

void* take_block_or_throw(std::size_t bytes) {
  void* block = take_block(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void free_block(void* block) noexcept {
  if (counts_blocks && block != nullptr) --host_blocks;
  std::free(block);
}

/// Whether it ran out of memory. A new thread has no work memory yet.
bool fails_in_new_thread(Trial& trial, Shortage& plan) {
  const auto act = [&trial, &plan, device = current_device()] {
    counts_blocks = true;
    set_device(device);
    Arena full("full", 0);
    const std::unique_ptr<Arena::Scope> scope(plan.lack == Lack::arena ? new Arena::Scope(full.enter()) : nullptr);
    shortage = &plan;
    try {
      trial.act();
    } catch (...) {
      end_lack();
      throw;
    }
    end_lack();
  };
  try {
    std::async(std::launch::async, act).get();
    return false;
  } catch (const OutOfMemory&) {
    if (plan.lack == Lack::arena) plan.seen = 1;
  } catch (const std::bad_alloc&) {
    if (plan.lack != Lack::host) throw;
  }
  return true;
}

template <class Compare>
void require_all(const char* claim, const std::vector<Reference>& got, const std::vector<Reference>& expected,
                 const Compare& compare) {
  if (got.size() != expected.size()) throw std::logic_error(claim + std::string(": it has another number of parts"));
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (const Verdict verdict = compare(got[i], expected[i]); !verdict) {
      throw std::logic_error(claim + (", but in part " + std::to_string(i) + " " + verdict.complaint));
    }
  }
}

/// A fallback rounds in its own way.
Verdict close_in_float(const Reference& got, const Reference& expected) {
  return close(got, expected, 256 * epsilon<float> / epsilon<double>);
}

class Series {
 public:
  explicit Series(const std::function<std::unique_ptr<Trial>()>& make_trial) : make_trial_(make_trial) {
    const auto trial = make_trial();
    before_ = trial->state(true);
    trial->act();
    after_ = trial->state(false);
  }

  /// Whether the operation threw.
  bool attempt(Shortage& plan) const {
    const std::size_t bytes = memory_stats().bytes_in_use;
    const long blocks = host_blocks;
    const bool has_failed = attempt_with(*make_trial_(), plan);
    if (memory_stats().bytes_in_use != bytes) throw std::logic_error("device memory leaked");
    if (plan.lack == Lack::host && host_blocks != blocks) throw std::logic_error("host memory leaked");
    return has_failed;
  }

 private:
  bool attempt_with(Trial& trial, Shortage& plan) const {
    const std::size_t bytes = memory_stats().bytes_in_use;
    const bool has_failed = fails_in_new_thread(trial, plan);
    if (has_failed) {
      if (memory_stats().bytes_in_use != bytes) throw std::logic_error("the memory in use changed");
      require_all("nothing should have changed", trial.state(true), before_, same);
      trial.act();
    }
    require_all("the result should be the usual one", trial.state(false), after_, close_in_float);
    return has_failed;
  }

  const std::function<std::unique_ptr<Trial>()>& make_trial_;
  std::vector<Reference> before_, after_;
};

}  // namespace

void end_lack() noexcept { shortage = nullptr; }

Findings fail_each_allocation(Lack lack, const std::function<std::unique_ptr<Trial>()>& make_trial) {
  counts_blocks = true;
  detail::current_backend().set_veto([] { return refuses(Lack::device); });
  Findings findings;
  try {
    const Series series(make_trial);
    for (long point = 0;; ++point) {
      Shortage once{lack, point, point};
      const bool has_failed = series.attempt(once);
      if (once.seen <= point) {
        if (has_failed && lack != Lack::arena) throw std::logic_error("it failed with memory to spare");
        break;
      }
      // If it asked for no more, the two kinds of shortage are the same.
      Shortage lasting{lack, point, std::numeric_limits<long>::max()};
      if (once.seen > point + 1) (void)series.attempt(lasting);
      ++findings.points;
      if (!has_failed) ++findings.fallbacks;
    }
  } catch (const std::exception& error) {
    findings.verdict = {"at allocation " + std::to_string(findings.points) + ": " + error.what()};
  }
  return findings;
}

}  // namespace cayley::test

// All plain forms are replaced, since a sanitizer would pair the others with its own.
void* operator new(std::size_t bytes) { return cayley::test::take_block_or_throw(bytes); }
void* operator new[](std::size_t bytes) { return cayley::test::take_block_or_throw(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return cayley::test::take_block(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t&) noexcept { return cayley::test::take_block(bytes); }
void operator delete(void* block) noexcept { cayley::test::free_block(block); }
void operator delete[](void* block) noexcept { cayley::test::free_block(block); }
void operator delete(void* block, std::size_t) noexcept { cayley::test::free_block(block); }
void operator delete[](void* block, std::size_t) noexcept { cayley::test::free_block(block); }
