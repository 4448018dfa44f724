// Every public operation that allocates.
#pragma once

#include "scene.hpp"

namespace cayley::test {

[[nodiscard]] std::vector<Operation> general_operations();
/// Those whose way depends on the size.
[[nodiscard]] std::vector<Operation> solver_operations();

}  // namespace cayley::test
