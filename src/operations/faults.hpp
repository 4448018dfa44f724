// Learning which pages a call refused, and saying why.
#pragma once

#include "core/checks.hpp"
#include "core/submission.hpp"

namespace cayley::detail {

using pagewise::Fault;

/// What an error message is about: an operation's matrix, or some of its pages.
struct Subject {
  const char* operation;
  Shape shape;
  std::vector<Index> positions = {};  ///< Of the pages at hand in that matrix, unless they are all of it.

  [[nodiscard]] Subject part(std::vector<Index> pages) const;
  [[nodiscard]] std::string name(Index page) const;
  [[noreturn]] void refuse(Index page, Fault fault, double rcond = 0) const;
};

/// Sees whether the calls that follow raise the back end's alarm. All threads share that, so it is never reset: each
/// call has its own stamp, so that no refusal can bring back an earlier value.
class Watch {
 public:
  /// Throws while recording.
  Watch(const char* operation, Backend& backend);

  [[nodiscard]] std::uint64_t* alarm() const { return alarm_; }
  [[nodiscard]] static std::uint64_t next_stamp();
  /// Waits. True may also be another thread's doing.
  [[nodiscard]] bool wait() const;

 private:
  Backend& backend_;
  std::uint64_t* alarm_;
  std::uint64_t before_;
};

/// The fault of each page, which the calls of one operation write and add to.
class Faults {
 public:
  /// For an operation that waits for them.
  Faults(Subject subject, Backend& backend, Index pages);
  /// For one that does not, and has `ok()` instead.
  Faults(Backend& backend, Index pages);

  [[nodiscard]] pagewise::Report report(Submission& call) const;
  [[nodiscard]] const Window& ok() const { return ok_; }

  /// The pages that have one. Waits.
  [[nodiscard]] std::vector<Index> pages() const;
  /// Waits.
  [[nodiscard]] bool has(Fault fault) const;
  /// Throws for the first of them. Waits.
  void require_none() const;

 private:
  [[nodiscard]] std::vector<Fault> wait() const;

  Subject subject_;
  std::optional<Watch> watch_;
  Window faults_, ok_;
};

/// Starts the check that a packed result is finite. It names the result's pages, which may be more than the subject's.
[[nodiscard]] Faults vet(const Subject& subject, const Window& x);

/// Flags the pages of a packed X that are finite and whose real number in `regular` is not 0, and fills the others with
/// NaN. Does not wait.
Window seal(const Window& x, const Window& regular);

}  // namespace cayley::detail
