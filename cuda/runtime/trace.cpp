#include "backend/trace.hpp"

#include <nvtx3/nvToolsExt.h>

#include <array>
#include <string_view>

namespace cayley::detail {
namespace {

/// The hashes of the open ranges' names. They have no destructor, since a global's destructor may still open ranges.
thread_local std::array<std::size_t, 16> open_names;
thread_local std::size_t depth = 0;

/// Null unless a tool is attached.
nvtxDomainHandle_t domain() {
  static nvtxDomainHandle_t handle = nvtxDomainCreateA("cayley");
  return handle;
}

}  // namespace

bool is_profiled() noexcept { return domain() != nullptr; }

bool begin_range(const char* name) noexcept {
  const std::size_t hash = std::hash<std::string_view>()(name);
  if (depth == open_names.size() || (depth > 0 && open_names[depth - 1] == hash)) return false;
  open_names[depth++] = hash;
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &attributes);
  return true;
}

void end_range() noexcept {
  nvtxDomainRangePop(domain());
  --depth;
}

}  // namespace cayley::detail
