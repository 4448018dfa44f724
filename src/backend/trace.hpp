// NVTX ranges, in the domain "cayley". An operation names its own with one line: `const Trace trace("inverse");`.
#pragma once

namespace cayley::detail {

// Defined by cuda, or by src/backend/without_cuda.cpp.
[[nodiscard]] bool is_profiled() noexcept;
/// Declines if the range around it has the same name, as when an operation passes its name on to a part.
[[nodiscard]] bool begin_range(const char* name) noexcept;
void end_range() noexcept;

/// A range on this thread, until the end of the scope.
class Trace {
 public:
  explicit Trace(const char* name) noexcept : is_open_(is_profiled() && begin_range(name)) {}
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() {
    if (is_open_) end_range();
  }

 private:
  bool is_open_;
};

}  // namespace cayley::detail
