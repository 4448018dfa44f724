// Runs an operation again and again, with each of its allocations failing in turn.
#pragma once

#include <functional>
#include <memory>

#include "support/compare.hpp"

namespace cayley::test {

/// Where memory runs out.
enum class Lack {
  device,  ///< The pool of the current device.
  host,    ///< `operator new`. Only on the CPU device, since CUDA's libraries call it too.
  arena,   ///< An arena that is entered, and full.
};

/// One operation with fresh operands. Each one from the same maker does the same.
class Trial {
 public:
  virtual ~Trial() = default;
  virtual void act() = 0;
  /// All that `act` may change, and its result. Throws if an expression from before a failed `act` is stale.
  [[nodiscard]] virtual std::vector<Reference> state(bool has_failed) = 0;
};

/// For `act`, before it reads its result: no more allocations fail.
void end_lack() noexcept;

struct Findings {
  Verdict verdict;
  int points = 0;     ///< The allocations that were failed.
  int fallbacks = 0;  ///< Those that the operation did without.
};

/// Fails each allocation alone, and then with all that follow it. Each time the operation must give its usual result,
/// or throw with nothing changed and then work. Nothing may leak.
[[nodiscard]] Findings fail_each_allocation(Lack lack, const std::function<std::unique_ptr<Trial>()>& make_trial);

}  // namespace cayley::test
