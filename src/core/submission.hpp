// The one way from windows to a back-end call.
#pragma once

#include "core/recording.hpp"

namespace cayley::detail {

/// Hands out the addresses for one call, and then runs it or records it.
class Submission {
 public:
  [[nodiscard]] void* read(const Window& window) { return use(window, false); }
  /// Expressions that read the window's storage become stale. The storage must live until `submit`.
  [[nodiscard]] void* write(const Window& window) { return use(window, true); }

  void submit(Call call);

 private:
  void* use(const Window& window, bool writes);

  Recording* recording_ = current_recording();
  Backend* backend_ = nullptr;
  std::vector<Use> uses_;
  /// Marked only once the call has gone through. A call that writes several storages writes only new ones.
  Storage* written_ = nullptr;
};

}  // namespace cayley::detail
