#include "core/submission.hpp"

#include "backend/trace.hpp"
#include "core/window.hpp"

namespace cayley::detail {

void* Submission::use(const Window& window, bool writes) {
  if (!window.storage) return nullptr;
  void* pointer = address(window);
  backend_ = &window.storage->backend();
  if (writes && written_ != window.storage.get()) {
    if (written_ != nullptr) written_->mark_written();
    written_ = window.storage.get();
  }
  if (recording_ != nullptr) uses_.push_back({window.storage, writes});
  return pointer;
}

void Submission::submit(Call call) {
  if (recording_ != nullptr) {
    recording_->add(*backend_, std::move(call), std::move(uses_));
  } else {
    std::optional<Trace> trace;
    if (is_profiled()) trace.emplace(describe(call).c_str());
    backend_->run(call);
  }
  if (written_ != nullptr) written_->mark_written();
}

}  // namespace cayley::detail
