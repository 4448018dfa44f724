// Matrices, views and arenas, each beside its shadow, and ways to pick parts of them at random.
#pragma once

#include <cayley/cayley.hpp>

#include <array>

#include "shadow.hpp"
#include "support/compare.hpp"

namespace cayley::test::model {

inline void require(const Verdict& verdict) {
  if (!verdict) throw Mismatch(verdict.complaint);
}

template <class Refusal, class Action>
[[nodiscard]] bool throws(const Action& action) {
  try {
    action();
    return false;
  } catch (const Refusal&) {
    return true;
  }
}

template <class Refusal, class Action>
void require_refusal(const Action& action) {
  if (!throws<Refusal>(action)) throw Mismatch("nothing was thrown");
}

template <Element T>
class World {
 public:
  struct Variable {
    std::optional<Matrix<T>> matrix{std::in_place};
    std::shared_ptr<Buffer> buffer;  ///< Null until it has storage.
    std::shared_ptr<ShadowArena> arena;

    [[nodiscard]] bool has_entries() const { return buffer && buffer->is_live() && !buffer->values.values().empty(); }
    [[nodiscard]] bool can_hold(const Shape& shape) const {
      return buffer && buffer->is_live() && buffer->values.shape() == shape;
    }

    /// The shadow's side of taking over a storage.
    void take(std::shared_ptr<Buffer> source) {
      if (source && can_hold(source->values.shape())) {
        if (buffer->is_pinned()) return Region::whole(buffer).write(source->values);
        ++buffer->writes;
        buffer->join(nullptr);
      } else if (buffer) {
        buffer->is_resized = true;
      }
      buffer = std::move(source);
      if (buffer) buffer->join(arena);
    }

    /// The shadow's side of an assignment.
    void assign(const Reference& values) {
      if (can_hold(values.shape())) return Region::whole(buffer).write(values);
      auto fresh = std::make_shared<Buffer>();
      fresh->values = values;
      take(std::move(fresh));
    }
  };

  struct Part {
    View<T> view;
    Region region;

    /// A block of that shape, which must fit, from anywhere in this.
    [[nodiscard]] Part narrowed(Dice& rolls, const Shape& shape) const {
      const Index row = rolls.below(view.rows() - shape.rows + 1);
      const Index col = rolls.below(view.cols() - shape.cols + 1);
      const Index page = rolls.below(view.pages() - shape.pages + 1);
      const auto cut = [&](const auto& whole) {
        return whole.page_range(page, shape.pages).block(row, col, shape.rows, shape.cols);
      };
      return {cut(view), {region.buffer, cut(region.positions)}};
    }
  };

  struct KeptView {
    Part part;
    std::shared_ptr<char> pin = part.region.buffer->pin;
  };

  struct KeptArena {
    Arena arena{"model"};
    std::shared_ptr<ShadowArena> shadow = std::make_shared<ShadowArena>();
  };

  explicit World(unsigned seed) : dice(seed) {}

  /// Mostly small, so that parts often overlap. A few are empty, and a few span several tiles.
  [[nodiscard]] Shape any_shape() {
    const auto extent = [&] { return dice.one_in(60) ? 33 * dice.below(2) : 1 + dice.below(6); };
    return {extent(), extent(), dice.one_in(3) ? 2 + dice.below(2) : 1};
  }

  /// Small whole numbers, so that every result is exact.
  [[nodiscard]] Reference any_values(const Shape& shape) {
    Reference values = Reference::constant(shape, 0);
    for (Complex& value : values.values()) {
      value.real(static_cast<double>(dice.below(5) - 2));
      if (ComplexElement<T>) value.imag(static_cast<double>(dice.below(3) - 1));
    }
    return values;
  }

  /// The whole of a matrix or view that has entries, if the one that the dice pick does.
  [[nodiscard]] std::optional<Part> any_whole() {
    if (dice.one_in(3)) {
      const std::optional<KeptView>& view = dice.among(views);
      if (!view || !view->part.region.buffer->is_live()) return std::nullopt;
      return view->part;
    }
    Variable& variable = dice.among(variables);
    if (!variable.has_entries()) return std::nullopt;
    return Part{*variable.matrix, Region::whole(variable.buffer)};
  }

  /// A part with entries, of any shape.
  [[nodiscard]] std::optional<Part> any_part() {
    const auto whole = any_whole();
    if (!whole) return std::nullopt;
    const auto& [view, region] = *whole;
    if (dice.one_in(8)) return Part{view.diagonal(), {region.buffer, region.positions.diagonal()}};
    const auto up_to = [&](Index extent) { return dice.one_in(2) ? extent : 1 + dice.below(extent); };
    return whole->narrowed(dice, {up_to(view.rows()), up_to(view.cols()), up_to(view.pages())});
  }

  /// A part of that shape: often of `liked`, or else of anything that is large enough, or else of a new matrix.
  [[nodiscard]] Part part_of_shape(const Shape& shape, const std::optional<Part>& liked = {}) {
    for (int attempt = 0; attempt < 4; ++attempt) {
      const auto whole = attempt == 0 && dice.one_in(2) ? liked : any_whole();
      if (!whole) continue;
      const auto [rows, cols, pages] = whole->region.shape();
      if (rows >= shape.rows && cols >= shape.cols && pages >= shape.pages) return whole->narrowed(dice, shape);
    }
    const auto buffer = std::make_shared<Buffer>();
    buffer->values = any_values(shape);
    Matrix<T> matrix = upload<T>(buffer->values);
    return {matrix, Region::whole(buffer)};
  }

  static void check(const Variable& variable) {
    if (variable.buffer && !variable.buffer->is_live()) {
      return require_refusal<StaleExpression>([&] { (void)eval(*variable.matrix); });
    }
    require(same(*variable.matrix, variable.buffer ? variable.buffer->values : Reference()));
  }

  static void check(const Part& part) {
    if (part.region.buffer->is_live()) return require(same(part.view, part.region.read()));
    require_refusal<StaleExpression>([&] { part.view.fill(1); });
  }

  Dice dice;
  std::array<KeptArena, 2> arenas;
  std::array<Variable, 6> variables;
  std::array<std::optional<KeptView>, 4> views;
};

}  // namespace cayley::test::model
