// Objects that are made before main, and destroyed after it while their work may still be running.
#include <cayley/cayley.hpp>

#include <cstdlib>
#include <thread>

namespace {

using Mat = cayley::Matrix<double>;

/// Computes in its destructor.
struct LastWord {
  bool may_find_gpu_gone;

  ~LastWord() {
    try {
      if (trace(Mat::ones({3, 3}) * Mat::ones({3, 3})).value() != 9) std::_Exit(2);
    } catch (const cayley::DeviceError&) {
      if (!may_find_gpu_gone || !cayley::current_device().is_gpu()) std::_Exit(3);
    }
  }
};

// Constructed before the library starts, so destroyed after its statics.
const LastWord of_the_process{true};
Mat assigned_in_main;
cayley::Graph step;
cayley::Arena arena("global");
const Mat made_before_main{{1, 2}, {2, 0}};
thread_local Mat of_this_thread;

}  // namespace

int main() {
  std::thread([] {
    thread_local const LastWord of_the_thread{false};
    of_this_thread = made_before_main * made_before_main + 1;
  }).join();

  assigned_in_main = inverse(made_before_main);
  of_this_thread = assigned_in_main * made_before_main;
  const bool is_right = trace(of_this_thread).value() == 2 && arena.allocate(1024) != nullptr;
  step = cayley::record([] { assigned_in_main = assigned_in_main * made_before_main; });
  step.run();
  return is_right ? 0 : 1;
}
