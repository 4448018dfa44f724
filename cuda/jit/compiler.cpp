#include "jit/compiler.hpp"

#include "jit/embedded.hpp"
#include "support/fail.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace cayley::detail::cuda {
namespace {

void check(nvrtcResult status, const char* call) {
  if (status == NVRTC_ERROR_OUT_OF_MEMORY) fail<OutOfMemory>(call, "the host is out of memory");
  if (status != NVRTC_SUCCESS) fail<DeviceError>(call, "{}", nvrtcGetErrorString(status));
}

/// Machine code for the architecture itself, or for a GPU that is newer than NVRTC the PTX of the last one before it.
struct Target {
  explicit Target(int architecture) {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    std::vector<int> rising(count);
    check(nvrtcGetSupportedArchs(rising.data()), "nvrtcGetSupportedArchs");
    const auto newer = std::ranges::upper_bound(rising, architecture);
    const int known = newer == rising.begin() ? architecture : *std::prev(newer);
    is_machine_code = known == architecture;
    // --minimal leaves out the parts of CUDA that no formula uses, and --no-cache the driver's copy of the result.
    options = {formatted("--gpu-architecture={}_{}", is_machine_code ? "sm" : "compute", known), "--std=c++20",
               "--minimal", "--no-cache"};
  }

  bool is_machine_code;
  std::vector<std::string> options;
};

struct DestroyProgram {
  void operator()(nvrtcProgram program) const noexcept { (void)nvrtcDestroyProgram(&program); }
};

/// What one of NVRTC's pairs of getters, for a size and then the bytes, gives.
template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size), "nvrtc");
  std::string bytes(size, '\0');
  check(get(program, bytes.data()), "nvrtc");
  return bytes;
}

}  // namespace

std::string compile(const std::string& source, int architecture) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : embedded_headers) {
    names.push_back(name);
    texts.push_back(text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "formula.cu", static_cast<int>(names.size()), texts.data(),
                           names.data()),
        "nvrtcCreateProgram");
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram> owner(program);

  const auto [is_machine_code, options] = Target(architecture);
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());
  const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
  if (status != NVRTC_SUCCESS) {
    fail<DeviceError>("compiling a formula", "{}\n{}", nvrtcGetErrorString(status),
                      fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  }
  return is_machine_code ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                         : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

std::string compilation_key(const std::string& source, int architecture) {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor), "nvrtcVersion");
  return formatted("{}\nnvrtc {}.{}\n{}\n{}", library_identity, major, minor, Target(architecture).options, source);
}

}  // namespace cayley::detail::cuda
