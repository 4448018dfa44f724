#include "operations/kernel.hpp"

namespace bench {

Shape shape_for(Role role, const Shape& size) {
  if (role == Role::turned) return transposed(size);
  return {role == Role::one_row ? 1 : size.rows, role == Role::one_column ? 1 : size.cols, size.pages};
}

Measurement measure_kernel(const Case& c, const Family& family, const Kernel& kernel, Reference reference,
                           const std::vector<HostMatrix>& operands, std::size_t entry_bytes, const Result& result,
                           std::size_t result_bytes, const std::function<void()>& run) {
  constexpr Index large_side = 4000;
  const Shape size = c.size.shape();
  std::size_t bytes = result_bytes;
  for (const HostMatrix& operand : operands)
    bytes += static_cast<std::size_t>(entry_count(operand.shape)) * entry_bytes;

  const auto expected = [&](Index row, Index col, Index page) { return reference({operands, row, col, page}); };
  const Residual residual =
      kernel.fold ? reduction_residual(result, *kernel.fold, size, expected) : entry_residual(result, expected);
  const bool has_target = c.has_targets && family.target && std::min(size.rows, size.cols) >= large_side;
  return {time_beside_copy({run}, bytes, family.pace, c.seconds), bytes_moved(bytes), residual,
          at_least(family.target.value_or(0), has_target)};
}

}  // namespace bench
