// Turns a connected element-wise part of a formula into one element program.
#pragma once

#include "core/submission.hpp"
#include "formula/node.hpp"

#include <functional>

namespace cayley::detail {

/// A formula and where its values go.
struct Assignment {
  Window destination;
  NodePtr source;
};

/// The window that holds a node's values, or null if the kernel is to compute it.
using StoredValues = std::function<const Window*(const Node&)>;

class Fusion {
 public:
  /// The sources have that shape, or are uniform, or have one page. With a reduction there is one assignment, and its
  /// destination has extent 1 in the reduced dimensions.
  Fusion(std::span<const Assignment> assignments, const Shape& shape, std::optional<Reduction> reduction,
         const StoredValues& stored);

  /// Whether it all fits in one program.
  [[nodiscard]] bool fits() const;
  /// Whether a point would read what another point writes.
  [[nodiscard]] bool overwrites_input() const;
  void submit();

 private:
  /// Which entry of a node each point of the program asks for, and where it asks at all.
  struct Placement {
    Affine row{0, {1, 0, 0}};
    Affine col{0, {0, 1, 0}};
    Affine page{0, {0, 0, 1}};
    std::array<Index, 2> low{};
    std::array<Index, 2> high{};

    friend bool operator==(const Placement&, const Placement&) = default;
  };

  struct Known {
    const Node* node;
    Placement placement;
    int value;
  };

  [[nodiscard]] int value_of(const Node& node, const Placement& placement);
  [[nodiscard]] int translate(const Node& node, const Placement& placement);
  [[nodiscard]] int join(const Node& node, const Placement& placement);
  [[nodiscard]] int load(const Window& window, const Placement& placement);
  [[nodiscard]] Input boxed_input(Type type, Source source, const Placement& placement) const;
  [[nodiscard]] int add(const Input& input, const Window* window = nullptr);
  [[nodiscard]] int add(const Instruction& instruction);

  std::span<const Assignment> assignments_;
  const StoredValues& stored_;
  Program program_;
  std::vector<const Window*> windows_;  ///< For each input, or null.
  std::vector<Known> known_;
  std::size_t memory_inputs_ = 0;
};

}  // namespace cayley::detail
