#include <cayley/map.hpp>

#include "backend/trace.hpp"
#include "core/checks.hpp"
#include "core/devices.hpp"
#include "core/window.hpp"
#include "formula/partition.hpp"

namespace cayley::detail {

std::vector<Window> evaluate_vectors(std::span<const std::vector<NodePtr>> vectors, std::span<const Type> types,
                                     const Shape& arguments, Device device) {
  const Trace trace("map_vector");
  Backend& backend = backend_of(device);
  // A Scalar that the function captured may bring pages of its own.
  Shape shape = arguments;
  for (const std::vector<NodePtr>& vector : vectors) {
    for (const NodePtr& value : vector) shape.pages = pair_pages("map_vector", shape, value->shape);
  }
  const auto [rows, cols, pages] = shape;
  std::vector<Window> results;
  std::vector<Assignment> assignments;
  for (std::size_t v = 0; v < vectors.size(); ++v) {
    const Index length = std::ssize(vectors[v]);
    const Shape stacked(length, rows, cols * pages);
    require_valid("map_vector", stacked);
    const Window& result = results.emplace_back(allocate(backend, types[v], stacked));
    for (Index t = 0; t < length; ++t) {
      const NodePtr& value = vectors[v][t];
      (void)common_backend("map_vector", &backend, value->backend);
      (void)broadcast("map_vector", value, shape);
      // Row t of the result, seen in the shape of the arguments.
      const Strides strides{length, length * rows, length * rows * cols};
      assignments.push_back({{result.storage, result.type, t, shape, strides}, value});
    }
  }
  if (count(shape) != 0) compute_together(backend, assignments, shape);
  return results;
}

}  // namespace cayley::detail
