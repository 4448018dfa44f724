#include "formula/partition.hpp"

#include "core/checks.hpp"
#include "core/window.hpp"
#include "formula/lowering.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace cayley::detail {
namespace {

// The size of a part. It bounds the compile time of a kernel, and the depth to which Lowering recurses.
constexpr int most_operations = 384;
constexpr int most_matrices = 32;
constexpr int most_numbers = 112;
// Each product or reshape may take a temporary, which lives until its part is done.
constexpr int most_barriers = 6;

NodePtr leaf_for(const Node& node, const Window& values) { return node.uniform ? uniform_leaf(values) : leaf(values); }

/// Walks the nodes, each after its operands, and rebuilds them over what has been computed so far. Whenever the nodes
/// since the last cut would fill a part, it computes those of them that are still needed.
class Partition {
 public:
  /// Nodes for which `stored` has values count as leaves.
  Partition(Backend& backend, std::span<const Assignment> roots, const Shape& shape, StoredValues stored = {})
      : backend_(backend), shape_(shape), stored_(std::move(stored)) {
    for (const Assignment& root : roots) {
      order_after_operands(root.source);
      Entry& entry = entries_[root.source.get()];
      if (root.destination.storage) {
        entry.destinations.push_back(&root.destination);
      } else {
        ++entry.uses;
      }
    }
  }

  [[nodiscard]] int operations() const {
    return static_cast<int>(std::ranges::count_if(order_, [&](const NodePtr* node) { return is_operation(**node); }));
  }

  void run(int operations_in_part) {
    for (const NodePtr* node : order_) visit(*node, operations_in_part);
    flush_outputs();
  }

  [[nodiscard]] const NodePtr& rebuilt(const NodePtr& node) { return entries_[node.get()].rebuilt; }

 private:
  struct Entry {
    int uses = 0;  ///< By nodes that are yet to be visited.
    int counted_in_part = -1;
    NodePtr rebuilt;
    std::vector<const Window*> destinations;
  };

  [[nodiscard]] const Window* values_of(const Node& node) const {
    return stored_ && node.arity > 0 ? stored_(node) : nullptr;
  }

  [[nodiscard]] bool is_operation(const Node& node) const { return node.arity > 0 && values_of(node) == nullptr; }

  [[nodiscard]] std::span<const NodePtr> operands_of(const Node& node) const {
    return node.operands().first(is_operation(node) ? node.arity : 0);
  }

  void order_after_operands(const NodePtr& root) {
    std::vector<std::pair<const NodePtr*, bool>> stack{{&root, false}};
    std::vector<const NodePtr*> operands;
    while (!stack.empty()) {
      const auto [node, is_expanded] = stack.back();
      stack.pop_back();
      if (is_expanded) {
        order_.push_back(node);
        for (const NodePtr& operand : operands_of(**node)) ++entries_[operand.get()].uses;
      } else if (entries_.try_emplace(node->get()).second) {
        if (entries_.size() > max_nodes) {
          fail("eval", "the formula has more than {} operations; compute a part of it first", max_nodes);
        }
        stack.emplace_back(node, true);
        // The deepest operand goes first, so that few values wait for it.
        operands.clear();
        for (const NodePtr& operand : operands_of(**node)) operands.push_back(&operand);
        std::ranges::sort(operands, {}, [](const NodePtr* operand) { return (*operand)->depth; });
        for (const NodePtr* operand : operands) stack.emplace_back(operand, false);
      }
    }
  }

  void visit(const NodePtr& node, int operations_in_part) {
    const bool computes = is_operation(*node);
    const bool is_barrier = computes && node->ends_fusion();
    const bool is_full = operations_ >= operations_in_part || std::ssize(windows_) >= most_matrices ||
                         numbers_ >= most_numbers || outputs_.size() >= max_outputs ||
                         (is_barrier && barriers_ >= most_barriers);
    Entry& entry = entries_[node.get()];
    if (is_full && (computes || !entry.destinations.empty())) cut();

    if (computes) {
      entry.rebuilt = rebuild(node);
      ++operations_;
      pending_.push_back(&entry);
    } else {
      const Window* values = values_of(*node);
      entry.rebuilt = values != nullptr ? leaf_for(*node, *values) : node;
    }
    if (is_barrier) ++barriers_;
    const auto uses = entry.uses + entry.destinations.size();
    if (is_barrier && node->kind == Node::Kind::product && uses > 1) replace_by_values({&entry});
    for (const Window* destination : entry.destinations) outputs_.push_back({*destination, entry.rebuilt});
    if (entry.uses == 0) entry.rebuilt = nullptr;
  }

  NodePtr rebuild(const NodePtr& node) {
    std::vector<NodePtr> operands;
    for (const NodePtr& original : node->operands()) {
      Entry& operand = entries_[original.get()];
      operands.push_back(operand.rebuilt);
      if (operand.rebuilt->arity == 0 && std::exchange(operand.counted_in_part, part_) != part_)
        count_input(*operand.rebuilt);
      if (--operand.uses == 0) operand.rebuilt = nullptr;
    }
    if (std::ranges::equal(operands, node->operands())) return node;
    const auto copy = make_node("eval", node->kind, node->type, node->shape, operands);
    copy->function = node->function;
    copy->uniform = node->uniform;
    copy->row = node->row;
    copy->col = node->col;
    copy->page = node->page;
    return copy;
  }

  /// Each mention of a matrix is a leaf of its own, but a kernel reads it once.
  void count_input(const Node& input) {
    if (input.kind != Node::Kind::leaf) {
      ++numbers_;
    } else if (std::ranges::none_of(windows_, [&](const Window& seen) { return is_same_place(seen, input.window); })) {
      windows_.push_back(input.window);
    }
  }

  void cut() {
    flush_outputs();
    std::erase_if(pending_, [](const Entry* entry) { return entry->uses == 0; });
    replace_by_values(pending_);
    pending_.clear();
    windows_.clear();
    operations_ = numbers_ = barriers_ = 0;
    ++part_;
  }

  void replace_by_values(const std::vector<Entry*>& entries) {
    Lowering lowering(backend_);
    for (Entry* entry : entries) entry->rebuilt = leaf_for(*entry->rebuilt, lowering.materialize(entry->rebuilt));
  }

  void flush_outputs() {
    if (!outputs_.empty()) Lowering(backend_).fuse(outputs_, shape_);
    outputs_.clear();
  }

  Backend& backend_;
  Shape shape_;
  StoredValues stored_;
  std::unordered_map<const Node*, Entry> entries_;
  std::vector<const NodePtr*> order_;

  // The current part.
  int part_ = 0;
  int operations_ = 0;
  int numbers_ = 0;
  int barriers_ = 0;
  std::vector<Window> windows_;
  std::vector<Entry*> pending_;
  std::vector<Assignment> outputs_;
};

}  // namespace

NodePtr bounded(Backend& backend, const NodePtr& node) {
  const bool is_small = node->weight <= most_numbers && node->leaves <= most_matrices;
  if (is_small && node->products <= 1 && node->barriers <= most_barriers) return node;
  const Assignment root{{}, node};
  Partition partition(backend, {&root, 1}, node->shape);
  partition.run(most_operations);
  return partition.rebuilt(node);
}

NodePtr halved(Backend& backend, const NodePtr& node, const StoredValues& stored) {
  const Assignment root{{}, node};
  Partition partition(backend, {&root, 1}, node->shape, stored);
  partition.run((partition.operations() + 1) / 2);
  return partition.rebuilt(node);
}

void compute_together(Backend& backend, std::span<const Assignment> assignments, const Shape& shape) {
  Partition(backend, assignments, shape).run(most_operations);
}

}  // namespace cayley::detail
