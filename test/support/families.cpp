#include "support/families.hpp"

#include <cmath>

namespace cayley::test {

namespace {

/// Gram-Schmidt on random columns. The second pass restores what rounding took from the first.
Reference unitary(Index n, unsigned seed, Field field) {
  Reference q = gaussian({n, n}, seed, field);
  for (Index j = 0; j < n; ++j) {
    for (Index step = 0; step < 2 * j; ++step) {
      const Index earlier = step % j;
      Complex overlap = 0;
      for (Index i = 0; i < n; ++i) overlap += std::conj(q(i, earlier)) * q(i, j);
      for (Index i = 0; i < n; ++i) q(i, j) -= overlap * q(i, earlier);
    }
    const double length = largest(norm(q.col(j)));
    for (Index i = 0; i < n; ++i) q(i, j) /= length;
  }
  return q;
}

Reference gaussian_kernel(Index n) {
  const Reference points = uniform({n, 1}, 5, 0, 1);
  return Reference::generate({n, n}, [&](Index i, Index j, Index) {
    return std::exp(-10 * std::norm(points(i, 0) - points(j, 0))) + (i == j ? 1e-10 : 0);
  });
}

}  // namespace

Reference with_singular_values(Index n, const std::function<double(double)>& value, unsigned seed, Field field) {
  const Reference values = Reference::generate({1, n}, [&](Index, Index j, Index) {
    return value(n == 1 ? 0.5 : static_cast<double>(j) / static_cast<double>(n - 1));
  });
  return hadamard(unitary(n, 2 * seed, field), broadcast(values, {n, n})) * adjoint(unitary(n, 2 * seed + 1, field));
}

Reference well_conditioned(Index n, Index pages, unsigned seed, Field field) {
  const Reference first = with_singular_values(n, [](double t) { return std::exp2(t - 0.5); }, seed, field);
  // A reflection keeps the singular values, and makes each page's pivots its own.
  const Reference v = gaussian({n, 1, pages}, seed, field);
  const Reference twice_projected = each(adjoint(v) * v, [](Complex length) { return 2.0 / length; }) * adjoint(v);
  return first - v * (twice_projected * first);
}

Reference hilbert(Index n) {
  return Reference::generate({n, n}, [](Index i, Index j, Index) { return 1 / static_cast<double>(i + j + 1); });
}

std::vector<Family> families(Index n, Field field, double precision) {
  const bool is_single = precision > epsilon<double>;
  const double tiny = (is_single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min()) / precision;
  const Reference dense = well_conditioned(n, 1, 1, field);
  const Reference diagonal = Reference::identity(n).with_diagonal(uniform({n, 1}, 2, 2, 4));
  const Reference zeros = Reference::constant({n, 1}, 0);
  std::vector<Family> result{
      {"diagonal", Duty::both_residuals, diagonal},
      {"lower triangular", Duty::both_residuals, lower_triangle(dense + diagonal)},
      {"upper triangular", Duty::both_residuals, upper_triangle(dense + diagonal)},
      {"condition 2", Duty::both_residuals, dense},
      {"near underflow", Duty::both_residuals, tiny * dense},
      {"near overflow", Duty::both_residuals, (1 / tiny) * dense},
      {"dense", Duty::one_residual, gaussian({n, n}, 3, field)},
      {"all positive", Duty::one_residual, uniform({n, n}, 4, 0, 1)},
      {"Gaussian kernel", is_single ? Duty::answer_or_refuse : Duty::one_residual, gaussian_kernel(n)},
      {"zero first column", Duty::refuse, dense.with(zeros, 0, 0)},
      {"zero middle column", Duty::refuse, dense.with(zeros, 0, n / 2)},
      {"zero last column", Duty::refuse, dense.with(zeros, 0, n - 1)},
  };
  const auto add_spectra = [&](const std::string& name, Duty duty, double smallest) {
    const auto add = [&](const char* spectrum, const std::function<double(double)>& value) {
      result.push_back({name + spectrum, duty, with_singular_values(n, value, 6, field)});
    };
    add(", geometric", [&](double t) { return std::pow(smallest, t); });
    add(", one large", [&](double t) { return t == 0 ? 1 : smallest; });
    add(", one small", [&](double t) { return t == 1 ? smallest : 1; });
  };
  add_spectra("condition sqrt(0.1 / epsilon)", Duty::one_residual, std::sqrt(10 * precision));
  add_spectra("condition 0.1 / epsilon", Duty::answer_or_refuse, 10 * precision);
  return result;
}

std::vector<Family> families_of_any_rank(Index rows, Index cols, Field field, double precision) {
  const Index n = std::max(rows, cols);
  std::vector<Family> result = families(n, field, precision);
  const auto add = [&](const char* name, Reference matrix) {
    result.push_back({name, Duty::refuse, std::move(matrix)});
  };
  add("zero", Reference::constant({n, n}, 0));
  add("ones", Reference::constant({n, n}, 1));
  add("shift", Reference::generate({n, n}, [](Index i, Index j, Index) { return i + 1 == j ? 1 : 0; }));
  add("half rank", whole({n, n / 2}, 7, field) * whole({n / 2, n}, 8, field));
  add("falling to nothing", with_singular_values(n, [](double t) { return std::pow(1e-40, t); }, 9, field));
  add("graded columns", Reference::generate({n, n}, [&, dense = gaussian({n, n}, 10, field)](Index i, Index j, Index) {
        return dense(i, j) * std::pow(1e-30, static_cast<double>(j) / static_cast<double>(n));
      }));
  for (Family& family : result) family.matrix = family.matrix.block(0, 0, rows, cols);
  return result;
}

}  // namespace cayley::test
