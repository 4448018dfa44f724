// Objects that are made before main, and destroyed after it while their work may still be running.
#include <cayley/cayley.hpp>

namespace {

using Mat = cayley::Matrix<double>;

// Constructed before the library starts, so destroyed after its statics.
Mat assigned_in_main;
cayley::Graph step;
cayley::Arena arena("global");
const Mat made_before_main{{1, 2}, {2, 0}};
thread_local Mat of_this_thread;

}  // namespace

int main() {
  assigned_in_main = inverse(made_before_main);
  of_this_thread = assigned_in_main * made_before_main;
  const bool is_right = trace(of_this_thread).value() == 2 && arena.allocate(1024) != nullptr;
  step = cayley::record([] { assigned_in_main = assigned_in_main * made_before_main; });
  step.run();
  return is_right ? 0 : 1;
}
