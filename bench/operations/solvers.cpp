// The LU family, with its checks, beside the bare factorization and triangular solves.
#include <cayley/cayley.hpp>

#include "baselines/baseline.hpp"
#include "catalog.hpp"

#include <algorithm>
#include <array>

namespace bench {
namespace {

bool has_solver_targets(const Case& c, const Shape& a) { return c.has_targets && a.pages == 1 && a.rows >= 1000; }

/// How many times as fast as cuSOLVER a call on one matrix is to be. The vendor route only must not add much to it.
template <class T>
std::optional<Target> speed_target(const Case& c, const Shape& a, LuGoal goal) {
  struct Band {
    cy::Index largest;
    double inverse, others;
  };
  constexpr std::array<Band, 6> bands{
      {{7, 1, 1}, {63, 2, 1.5}, {512, 3, 2}, {4096, 3, 2.5}, {8192, 2.5, 2}, {16384, 1.7, 1.5}}};
  if (cy::current_route() == cy::Route::vendor)
    return at_least(1 / 1.1, goal == LuGoal::inverse && has_solver_targets(c, a));
  const auto band = std::ranges::find_if(bands, [&](const Band& b) { return a.rows <= b.largest; });
  if (band == bands.end() || !c.has_targets || a.pages != 1) return std::nullopt;
  const bool is_in_table = std::is_same_v<T, double> || (std::is_same_v<T, float> && a.rows <= 4096);
  return at_least(!is_in_table ? 1 : goal == LuGoal::inverse ? band->inverse : band->others, true);
}

/// Of a factorization and `columns` solves. An inverse by the fewest operations costs as much as 2n/3 of those.
template <class T>
Work lu_work(const Shape& a, double columns) {
  return multiply_adds<T>(static_cast<double>(entry_count(a)) * (static_cast<double>(a.rows) / 3 + columns));
}

template <class T>
Work inverse_work(const Shape& a) {
  return lu_work<T>(a, 2 * static_cast<double>(a.rows) / 3);
}

/// The baseline's call, on copies of A and B that are restored before each sample.
template <class T>
struct Direct {
  Direct(const cy::ConstView<T>& a, const cy::ConstView<T>& b, LuGoal goal)
      : factors(a), x(b), call(baseline<T>().lu(factors, x, goal)) {
    call.prepare = [this, a, b] {
      factors = a;
      x = b;
    };
    sample(call);
  }
  Direct(const Direct&) = delete;
  Direct& operator=(const Direct&) = delete;

  cy::Matrix<T> factors;
  cy::Matrix<T> x;
  Call call;
};

/// Scaled to a determinant of magnitude 1: that of a large matrix overflows, and so do its cofactors.
template <class T>
Input<T> with_unit_determinant(const Case& c) {
  const Input<T> a = Inputs<T>(c).file_or_random(c.size.shape());
  const double log_abs = slogdet(a.view.page(0)).log_abs.value();
  return std::isfinite(log_abs) ? Inputs<T>::scaled(a, std::exp(-log_abs / static_cast<double>(a.view.rows()))) : a;
}

/// Among thousands of random pages of floats, one is often singular.
template <class T>
Input<T> regular(const Case& c, Inputs<T>& inputs) {
  for (int draws_left = 16;; --draws_left) {
    Input<T> a = inputs.file_or_random(c.size.shape());
    if (a.view.pages() == 1 || draws_left == 0) return a;
    const std::vector<bool> ok = try_inverse(a.view).ok.to_host();
    if (!std::ranges::contains(ok, false)) return a;
  }
}

// Each operation runs Cayley's call first, so that its checks keep bad input from the baseline.

template <class T>
Measurement measure_inverse(const Case& c) {
  Inputs<T> inputs(c);
  const Input<T> a = regular(c, inputs);
  const Shape shape = a.host.shape;
  // The first call also makes what the library keeps for all later ones.
  cy::Matrix<T> x = inverse(a.view);
  cy::trim_memory();
  const std::size_t in_use = cy::memory_stats().bytes_in_use;
  x = inverse(a.view);
  const auto peak = static_cast<double>(cy::memory_stats().peak_bytes_in_use - in_use);

  const Direct<T> direct(a.view, cy::Matrix<T>::identity({shape.rows, shape.rows, shape.pages}), LuGoal::inverse);
  require_right_baseline(direct.call.name, inverse_residual(a.host, result_of(direct.x)));
  const bool has_targets = has_solver_targets(c, shape);
  Measurement m{time_calls({[&] { x = inverse(a.view); }}, direct.call, Pace::single, c.seconds),
                inverse_work<T>(shape), inverse_residual(a.host, result_of(x)),
                speed_target<T>(c, shape, LuGoal::inverse)};
  const double panels = 2 * 1024 / static_cast<double>(shape.rows);
  m.figures.push_back(
      {"peak_n2", peak / static_cast<double>(bytes_of<T>(shape)), at_most(std::min(3.0, 2 + panels), has_targets)});
  m.add_steady_state(c);
  return m;
}

template <class T>
Measurement measure_cofactors(const Case& c) {
  const Input<T> a = with_unit_determinant<T>(c);
  cy::Matrix<T> result;
  cy::Matrix<T> x;
  const Timing timing = time_calls({[&] { result = cofactors(a.view); }}, {[&] { x = inverse(a.view); }, "inverse"},
                                   Pace::single, c.seconds);
  x = transpose(result) / det(a.view);
  return {timing, inverse_work<T>(a.host.shape), inverse_residual(a.host, result_of(x)),
          at_least(1 / 1.2, has_solver_targets(c, a.host.shape))};
}

template <class T>
Runner solver(cy::Matrix<T> (*statement)(const cy::ConstView<T>& a, const cy::ConstView<T>& b), bool has_target) {
  return [=](const Case& c) -> Measurement {
    Inputs<T> inputs(c);
    const Input<T> a = regular(c, inputs);
    const Input<T> b = inputs.random({a.view.rows(), 1, a.view.pages()});
    cy::Matrix<T> x = statement(a.view, b.view);

    const Direct<T> direct(a.view, b.view, LuGoal::solution);
    require_right_baseline(direct.call.name, solve_residual(a.host, result_of(direct.x), b.host));
    return {time_calls({[&] { x = statement(a.view, b.view); }}, direct.call, Pace::single, c.seconds),
            lu_work<T>(a.host.shape, 1), solve_residual(a.host, result_of(x), b.host),
            has_target ? speed_target<T>(c, a.host.shape, LuGoal::solution) : std::nullopt};
  };
}

template <class T>
Measurement measure_det(const Case& c) {
  const Input<T> a = with_unit_determinant<T>(c);
  cy::Scalar<T> result = det(a.view);

  const Direct<T> direct(a.view, a.view.col(0), LuGoal::factors);
  return {time_calls({[&] { result = det(a.view); }}, direct.call, Pace::single, c.seconds),
          lu_work<T>(a.host.shape, 0),
          determinant_residual(result_of<T>(result), result_of<T>(direct.factors.diagonal()),
                               result_of<cy::Real<T>>(rcond(a.view))),
          speed_target<T>(c, a.host.shape, LuGoal::factors)};
}

}  // namespace

void add_solvers(Catalog& catalog) {
  const Plan solvers{"solvers",
                     {"8", "33", "64", "128", "129", "256", "512", "777", "1000", "2048", "4096", "8192", "16384"},
                     {"32", "300"},
                     {"19", "6:block"},
                     InTargets::in_float_and_double,
                     true};
  Plan others = solvers;
  others.gpu_sizes = {"32", "256", "1000", "4096"};
  others.in_targets = InTargets::in_double;

  for_each_type([&]<class T>(T) {
    catalog.add<T>(solvers, "inverse", "x = inverse(a)", measure_inverse<T>);
    catalog.add<T>(others, "cofactors", "c = cofactors(a)", measure_cofactors<T>);
    catalog.add<T>(solvers, "solve", "x = solve(a, b), for one column",
                   solver<T>([](auto& a, auto& b) { return solve(a, b); }, true));
    // It also gives rcond, for which it forms the inverse, so the targets of solve are not its own.
    catalog.add<T>(others, "try-solve", "x = try_solve(a, b).x, for one column",
                   solver<T>([](auto& a, auto& b) { return try_solve(a, b).x; }, false));
    catalog.add<T>(solvers, "det", "d = det(a)", measure_det<T>);
  });
}

}  // namespace bench
