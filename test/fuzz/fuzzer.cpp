// libFuzzer's way in. CAYLEY_FUZZ_FORMAT names the format.
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "load.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const char* format = std::getenv("CAYLEY_FUZZ_FORMAT");
  if (format == nullptr) throw std::invalid_argument("set CAYLEY_FUZZ_FORMAT to mtx, npy or csv");
  cayley::test::check_loading(format, {data, data + size});
  return 0;
}
