// Run with a CAYLEY_DEVICE that names no device: the error quotes it, and choosing a device in code still works.
#include <cayley/cayley.hpp>

#include <cstdlib>
#include <iostream>
#include <string>

int main() {
  using Mat = cayley::Matrix<double>;
  const char* wrong = std::getenv("CAYLEY_DEVICE");
  if (wrong == nullptr) {
    std::cerr << "set CAYLEY_DEVICE to a wrong value\n";
    return 1;
  }
  const Mat touches_no_device;
  try {
    std::cerr << "no error, and a matrix on " << Mat::ones({2, 2}).device().name() << '\n';
    return 1;
  } catch (const cayley::DeviceError& error) {
    std::cout << error.what() << '\n';
    if (!std::string(error.what()).contains(wrong)) return 1;
  }
  cayley::set_device(cayley::Device::cpu());
  return sum(Mat::ones({2, 2})).value() == 4 ? 0 : 1;
}
