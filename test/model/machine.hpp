// Takes random steps with the library and with the model. Results are whole numbers, and so must be the same. They are
// read only now and then, so that much work is in flight on a GPU.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "formulas.hpp"
#include "world.hpp"

namespace cayley::test::model {

template <Element T>
class Machine : World<T> {
 public:
  using World<T>::World;

  /// Throws Mismatch, which names the step.
  void take_steps(long count) {
    for (const long end = steps_ + count; steps_ < end;) {
      const Kind& kind = dice.among(kinds);
      formula_name_ = "";
      try {
        if (!(this->*kind.step)()) continue;
      } catch (const std::exception& error) {
        throw Mismatch("step " + std::to_string(steps_) + ", " + kind.name + " " + formula_name_ + ": " + error.what());
      }
      ++steps_;
      taken_.insert(kind.name);
    }
  }

  /// The kinds of step that never found anything to work on.
  [[nodiscard]] std::vector<std::string> kinds_left_out() const {
    std::vector<std::string> names;
    for (const Kind& kind : kinds) {
      if (!taken_.contains(kind.name)) names.emplace_back(kind.name);
    }
    return names;
  }

 private:
  using typename World<T>::KeptView, typename World<T>::Part, typename World<T>::Variable;
  using World<T>::arenas, World<T>::dice, World<T>::variables, World<T>::views;

  /// With entries up to this, every sum in a formula is exact in float.
  static constexpr double largest_entry = 64;

  /// A formula with its operands.
  struct Bound {
    const Formula<T>* formula;
    Extents extents;
    std::array<std::optional<Part>, 4> operands;

    [[nodiscard]] Reference value() const {
      return formula->on_host([&](int i, Index, Index) { return operands[i]->region.read(); }, extents);
    }
    [[nodiscard]] Expr<T> expression() const {
      return formula->on_device([&](int i, Index, Index) { return Expr<T>(operands[i]->view); }, extents);
    }
    [[nodiscard]] std::vector<std::shared_ptr<Buffer>> buffers() const {
      std::vector<std::shared_ptr<Buffer>> result;
      for (const auto& operand : operands) {
        if (operand) result.push_back(operand->region.buffer);
      }
      return result;
    }
  };

  struct KeptExpression {
    Expr<T> expression;
    Reference value;
    std::map<std::shared_ptr<Buffer>, int> writes_before;
  };

  struct KeptGraph {
    Graph graph;
    std::vector<std::pair<Part, Bound>> statements;
    std::map<std::shared_ptr<Buffer>, std::shared_ptr<char>> pins;
  };

  [[nodiscard]] const Formula<T>& any_formula() { return dice.among(dice.one_in(3) ? rearrangements_ : arithmetic_); }

  /// Picks operands for a result of that shape, and gives the result.
  [[nodiscard]] std::pair<Bound, Reference> bind(const Formula<T>& formula, const Shape& shape,
                                                 const std::optional<Part>& liked) {
    formula_name_ = formula.name;
    Bound bound{&formula, {shape.rows, shape.cols, 1 + dice.below(6)}, {}};
    const auto pick = [&](int i, Index rows, Index cols) {
      const Index pages = i > 0 && dice.one_in(3) ? 1 : shape.pages;
      return bound.operands[i].emplace(this->part_of_shape({rows, cols, pages}, liked)).region.read();
    };
    Reference value = formula.on_host(pick, bound.extents);
    return {std::move(bound), std::move(value)};
  }

  // Each step returns false if it found nothing to do.

  bool construct() {
    Variable& variable = dice.among(variables);
    variable.buffer = nullptr;
    variable.arena = nullptr;
    const Reference values = this->any_values(this->any_shape());
    if (dice.one_in(2)) {
      auto& kept = dice.among(arenas);
      const Arena::Scope scope = kept.arena.enter();
      variable.matrix.emplace(upload<T>(values));
      variable.arena = kept.shadow;
    } else {
      variable.matrix.emplace(upload<T>(values));
    }
    variable.assign(values);
    return true;
  }

  bool assign_to_matrix() {
    Variable& target = dice.among(variables);
    const bool keeps_shape = target.has_entries() && !dice.one_in(6);
    const Shape shape = keeps_shape ? target.matrix->shape() : this->any_shape();
    if (shape.rows == 0) return false;
    Expr<T> expression;
    Reference value;
    {  // The views end here, so that the matrix may be unpinned when it is assigned.
      std::optional<Part> itself;
      if (target.has_entries()) itself.emplace(Part{*target.matrix, Region::whole(target.buffer)});
      const auto bound = bind(any_formula(), shape, itself);
      value = bound.second;
      expression = bound.first.expression();
    }
    if (largest(value) > largest_entry) return false;
    // An arena that is entered must not take a matrix from outside.
    const Arena::Scope scope = dice.among(arenas).arena.enter();
    *target.matrix = expression;
    target.assign(value);
    return true;
  }

  bool assign_to_view() {
    const auto target = this->any_part();
    if (!target) return false;
    const auto [bound, value] = bind(any_formula(), target->region.shape(), target);
    if (largest(value) > largest_entry) return false;
    target->view = bound.expression();
    target->region.write(value);
    return true;
  }

  bool copy_from_host() {
    const auto target = this->any_part();
    if (!target) return false;
    const Reference values = this->any_values(target->region.shape());
    const Layout layout = dice.one_in(2) ? Layout::row_major : Layout::col_major;
    const Reference ordered = layout == Layout::row_major ? transpose(values) : values;
    std::vector<T> entries;
    for (const Complex value : ordered.values()) entries.push_back(number<T>(value.real(), value.imag()));
    target->view.copy_from(entries, layout);
    target->region.write(values);
    return true;
  }

  bool copy_or_move() {
    Variable& target = dice.among(variables);
    Variable& source = dice.among(variables);
    if (&target == &source) return false;
    if (dice.one_in(3)) {
      target.matrix.emplace(std::move(*source.matrix));
      target.buffer = std::exchange(source.buffer, nullptr);
      target.arena = source.arena;
    } else if (source.buffer && !source.buffer->is_live()) {
      require_refusal<StaleExpression>([&] { *target.matrix = std::move(*source.matrix); });
    } else if (source.has_entries() && dice.one_in(2)) {
      *target.matrix = *source.matrix;
      target.assign(source.buffer->values);
    } else {
      *target.matrix = std::move(*source.matrix);
      target.take(std::exchange(source.buffer, nullptr));
    }
    return true;
  }

  bool swap_matrices() {
    Variable& a = dice.among(variables);
    Variable& b = dice.among(variables);
    swap(*a.matrix, *b.matrix);
    std::swap(a.buffer, b.buffer);
    for (Variable* variable : {&a, &b}) {
      if (variable->buffer) variable->buffer->join(variable->arena);
    }
    return true;
  }

  bool keep_view() {
    const auto part = this->any_part();
    if (part) dice.among(views).emplace(KeptView{*part});
    return part.has_value();
  }

  bool swap_views() {
    const auto a = this->any_part();
    if (!a) return false;
    const Part b = this->part_of_shape(a->region.shape(), a);
    const bool share_buffer = a->region.buffer == b.region.buffer;
    if (throws<ShapeError>([&] { swap(a->view, b.view); })) {
      if (!share_buffer) throw Mismatch("views of two matrices were said to overlap");
      return true;
    }
    const auto these = a->region.positions.values();
    const auto those = b.region.positions.values();
    if (share_buffer && !std::ranges::equal(these, those) && std::ranges::find_first_of(these, those) != these.end()) {
      throw Mismatch("views that overlap were swapped");
    }
    const Reference first = a->region.read();
    a->region.write(b.region.read());
    b.region.write(first);
    return true;
  }

  bool release_or_close_arena() {
    if (!dice.one_in(4)) return false;
    auto& kept = dice.among(arenas);
    if (dice.one_in(3)) {
      kept = {};
    } else {
      kept.arena.release();
      ++kept.shadow->releases;
    }
    return true;
  }

  bool keep_expression() {
    const Formula<T>& formula = dice.among(arithmetic_);
    const Shape shape{1 + dice.below(4), 1 + dice.below(4), 1};
    const auto [bound, value] = bind(formula, shape, std::nullopt);
    KeptExpression& kept = dice.among(expressions_).emplace(KeptExpression{bound.expression(), value, {}});
    for (const auto& buffer : bound.buffers()) kept.writes_before[buffer] = buffer->writes;
    return true;
  }

  /// It has its old value or is refused, and it is refused only with a reason.
  bool use_expression() {
    const std::optional<KeptExpression>& kept = dice.among(expressions_);
    if (!kept) return false;
    const bool is_untouched = std::ranges::all_of(kept->writes_before, [](const auto& entry) {
      return entry.first->is_live() && entry.first->writes == entry.second;
    });
    if (throws<StaleExpression>([&] { require(same(kept->expression, kept->value)); }) && is_untouched) {
      throw Mismatch("an expression went stale, though nothing was written");
    }
    return true;
  }

  bool record_graph() {
    if (!dice.one_in(3)) return false;
    KeptGraph kept;
    for (Index left = 1 + dice.below(4); left > 0; --left) {
      const auto target = this->any_part();
      if (!target) continue;
      Bound bound = bind(dice.among(arithmetic_), target->region.shape(), target).first;
      for (const auto& buffer : bound.buffers()) kept.pins[buffer] = buffer->pin;
      kept.pins[target->region.buffer] = target->region.buffer->pin;
      kept.statements.emplace_back(*target, std::move(bound));
    }
    kept.graph = record([&] {
      for (const auto& [target, bound] : kept.statements) target.view = bound.expression();
    });
    dice.among(graphs_).emplace(std::move(kept));
    return true;
  }

  bool run_graph() {
    const std::optional<KeptGraph>& kept = dice.among(graphs_);
    if (!kept || kept->statements.empty()) return false;
    if (!std::ranges::all_of(kept->pins, [](const auto& entry) { return entry.first->is_live(); })) {
      if (!dice.one_in(4)) return false;
      require_refusal<StaleExpression>([&] { kept->graph.run(); });
      return true;
    }
    std::map<Buffer*, Reference> before;
    for (const auto& [target, bound] : kept->statements) {
      before.try_emplace(target.region.buffer.get(), target.region.buffer->values);
      const Reference value = bound.value();
      if (largest(value) > largest_entry) {
        for (const auto& [buffer, values] : before) buffer->values = values;
        return false;
      }
      target.region.write(value);
    }
    dice.one_in(10) ? record([&] { kept->graph.run(); }).run() : kept->graph.run();
    return true;
  }

  bool solve_system() {
    const auto x = this->any_part();
    if (!x || x->view.rows() > 6 || !dice.one_in(2)) return false;
    const Index n = x->view.rows();
    const Matrix<T> a = this->part_of_shape({n, n, x->view.pages()}, x).view + 16 * largest_entry * eye;
    const Matrix<T> solution = dice.one_in(2) ? solve(a, a * x->view) : Matrix<T>(try_inverse(a).x * (a * x->view));
    require(close(solution, x->region.read(), 64));
    return true;
  }

  bool read_back() {
    this->check(dice.among(variables));
    if (const auto& view = dice.among(views)) this->check(view->part);
    return true;
  }

  struct Kind {
    const char* name;
    bool (Machine::*step)();
  };

  /// The commonest are listed twice.
  static constexpr std::array kinds = std::to_array<Kind>({
      {"construct", &Machine::construct},
      {"assign to a matrix", &Machine::assign_to_matrix},
      {"assign to a matrix", &Machine::assign_to_matrix},
      {"assign to a view", &Machine::assign_to_view},
      {"assign to a view", &Machine::assign_to_view},
      {"copy from the host", &Machine::copy_from_host},
      {"copy or move", &Machine::copy_or_move},
      {"swap matrices", &Machine::swap_matrices},
      {"keep a view", &Machine::keep_view},
      {"swap views", &Machine::swap_views},
      {"release or close an arena", &Machine::release_or_close_arena},
      {"keep an expression", &Machine::keep_expression},
      {"use an expression", &Machine::use_expression},
      {"record a graph", &Machine::record_graph},
      {"run a graph", &Machine::run_graph},
      {"run a graph", &Machine::run_graph},
      {"solve", &Machine::solve_system},
      {"read back", &Machine::read_back},
      {"read back", &Machine::read_back},
  });

  const std::vector<Formula<T>> arithmetic_ = arithmetic<T>();
  const std::vector<Formula<T>> rearrangements_ = rearrangements<T>();
  std::array<std::optional<KeptExpression>, 2> expressions_;
  std::array<std::optional<KeptGraph>, 2> graphs_;
  long steps_ = 0;
  const char* formula_name_ = "";
  std::set<std::string_view> taken_;
};

}  // namespace cayley::test::model
