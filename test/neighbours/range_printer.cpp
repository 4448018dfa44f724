// The least that NVTX accepts as a profiler. It prints each range as it begins, behind those around it.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <iostream>
#include <string>
#include <vector>

namespace {

/// Only Cayley's ranges are printed, and not those of the libraries that it calls.
char cayley_domain;
char other_domain;
thread_local std::vector<std::string> open_ranges;

void* create_domain(const char* name) { return name == std::string("cayley") ? &cayley_domain : &other_domain; }

int push(void* domain, const nvtxEventAttributes_t* attributes) {
  if (domain != &cayley_domain) return 0;
  open_ranges.push_back((open_ranges.empty() ? "cayley" : open_ranges.back()) + " > " + attributes->message.ascii);
  std::cout << open_ranges.back() << '\n';
  return 0;
}

int pop(void* domain) {
  if (domain == &cayley_domain) open_ranges.pop_back();
  return 0;
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size) == 0) return 0;
  *table[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}
