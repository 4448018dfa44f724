#include "residual.hpp"

#include <cmath>
#include <format>
#include <random>
#include <stdexcept>

#include "parallel.hpp"

namespace bench {
namespace {

constexpr double double_epsilon = std::numeric_limits<double>::epsilon();
constexpr double lapack_limit = 30;
constexpr Index entry_samples = 48;
constexpr Index reduction_samples = 8;
constexpr Index column_samples = 2;

/// LAPACK's cheap magnitude, within √2 of the modulus.
double magnitude(const Value& value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// An exact result is good even where nothing could have been rounded.
double in_units(double error, double unit) { return error == 0 ? 0 : error / unit; }

struct Totals {
  std::complex<long double> sum;
  double scale = 0;
  double max = -std::numeric_limits<double>::infinity();
  Index argmax = 0;

  void add(const Totals& later) {
    sum += later.sum;
    scale += later.scale;
    if (later.max > max) {
      max = later.max;
      argmax = later.argmax;
    }
  }
};

/// Over the box of that shape whose first corner is `origin`, in column-major order.
Totals total(const Entries& terms, const Position& origin, const Shape& box) {
  const auto of_part = [&](Index first, Index last) {
    Totals totals;
    Position p{first % box.rows, first / box.rows % box.cols, first / box.rows / box.cols};
    for (Index i = first; i < last; ++i) {
      const Value term = terms(origin.row + p.row, origin.col + p.col, origin.page + p.page);
      totals.add({term, std::max(1.0, magnitude(term)), term.real(), i});
      if (++p.row == box.rows) p = p.col + 1 < box.cols ? Position{0, p.col + 1, p.page} : Position{0, 0, p.page + 1};
    }
    return totals;
  };
  Totals totals;
  for (const Totals& part : in_parts(entry_count(box), 1, of_part)) totals.add(part);
  return totals;
}

/// For one column x of a solution, on one page. `b(i)` is the right-hand side.
double column_ratio(const Entries& a, Index page, const std::vector<Value>& x, const std::function<Value(Index)>& b,
                    double epsilon) {
  const Index n = std::ssize(x);
  const auto of_part = [&](Index first, Index last) {
    Totals totals;
    for (Index i = first; i < last; ++i) {
      Value difference = b(i);
      double column_sum = 0;
      for (Index j = 0; j < n; ++j) {
        difference -= a(i, j, page) * x[static_cast<std::size_t>(j)];
        column_sum += magnitude(a(j, i, page));
      }
      totals.add({magnitude(difference), magnitude(x[static_cast<std::size_t>(i)]), column_sum, i});
    }
    return totals;
  };
  Totals totals;
  for (const Totals& part : in_parts(n, n, of_part)) totals.add(part);
  const double norm_a = totals.max;
  const double norm_x = totals.scale;
  return in_units(static_cast<double>(totals.sum.real()), static_cast<double>(n) * norm_a * norm_x * epsilon / 2);
}

}  // namespace

void Residual::include(double other) {
  if (std::isnan(other) || other > ratio) ratio = other;
}

template <cy::Storable T>
Result result_of(const cy::Matrix<T>& matrix) {
  return {matrix.shape(), std::numeric_limits<cy::Real<T>>::epsilon(),
          [view = cy::ConstView<T>(matrix)](Index row, Index col, Index rows, Index cols, Index page) {
            const std::vector<T> values = view.page(page).block(row, col, rows, cols).to_host(cy::Layout::col_major);
            return std::vector<Value>(values.begin(), values.end());
          }};
}

template Result result_of(const cy::Matrix<float>&);
template Result result_of(const cy::Matrix<double>&);
template Result result_of(const cy::Matrix<std::complex<float>>&);
template Result result_of(const cy::Matrix<std::complex<double>>&);
template Result result_of(const cy::Matrix<Index>&);

std::vector<Position> sample_positions(const Shape& shape, Index count) {
  const Position last{shape.rows - 1, shape.cols - 1, shape.pages - 1};
  std::vector<Position> positions{last, {0, 0, 0}, {0, last.col, last.page}, {last.row, 0, 0}};
  std::mt19937_64 engine(static_cast<std::uint64_t>(entry_count(shape)));
  const auto up_to = [&](Index most) { return std::uniform_int_distribution<Index>(0, most)(engine); };
  while (std::ssize(positions) < count) positions.push_back({up_to(last.row), up_to(last.col), up_to(last.page)});
  positions.resize(static_cast<std::size_t>(std::min(count, entry_count(shape))));
  return positions;
}

Residual entry_residual(const Result& result, const Entries& expected) {
  Residual residual;
  for (const auto& [row, col, page] : sample_positions(result.shape, entry_samples)) {
    const Value value = expected(row, col, page);
    residual.include(magnitude(result.at(row, col, page) - value) / (result.epsilon * std::max(1.0, magnitude(value))));
  }
  return residual;
}

Residual product_residual(const Result& c, double alpha, const Entries& a, const Entries& b, Index k, double beta,
                          const Entries& c_before) {
  const double allowance = k > 16 ? std::sqrt(static_cast<double>(k)) : 1;
  Residual residual;
  for (const auto& [row, col, page] : sample_positions(c.shape, entry_samples)) {
    Value expected = beta * c_before(row, col, page);
    double scale = magnitude(expected);
    for (Index l = 0; l < k; ++l) {
      const Value term = alpha * a(row, l, page) * b(l, col, page);
      expected += term;
      scale += magnitude(term);
    }
    residual.include(in_units(magnitude(c.at(row, col, page) - expected), c.epsilon * scale * allowance));
  }
  return residual;
}

Residual reduction_residual(const Result& result, Fold fold, const Shape& shape, const Entries& terms) {
  const Shape box{shape.rows / result.shape.rows, shape.cols / result.shape.cols, shape.pages / result.shape.pages};
  const double rounding = result.epsilon + std::sqrt(static_cast<double>(entry_count(box))) * double_epsilon;
  Residual residual;
  for (const Position& p : sample_positions(result.shape, reduction_samples)) {
    const Totals totals = total(terms, p, box);
    const Value got = result.at(p.row, p.col, p.page);
    if (fold == Fold::max || fold == Fold::argmax) {
      const double expected = fold == Fold::max ? totals.max : static_cast<double>(totals.argmax);
      residual.include(magnitude(got - expected) / double_epsilon);
    } else {
      const Value sum = fold == Fold::sum ? got : got * got;
      residual.include(magnitude(sum - Value(totals.sum)) / (rounding * totals.scale));
    }
  }
  return residual;
}

Residual solve_residual(const HostMatrix& a, const Result& x, const Entries& b) {
  Residual residual{.limit = lapack_limit};
  for (const Position& p : sample_positions({1, x.shape.cols, x.shape.pages}, column_samples)) {
    const auto column_of_b = [&](Index row) { return b(row, p.col, p.page); };
    residual.include(column_ratio(a, p.page, x.block(0, p.col, x.shape.rows, 1, p.page), column_of_b, x.epsilon));
  }
  return residual;
}

Residual inverse_residual(const HostMatrix& a, const Result& x) {
  const auto identity = [](Index row, Index col, Index) { return Value(row == col ? 1 : 0); };
  const auto a_transposed = [&](Index i, Index j, Index page) { return a(j, i, page); };
  const Residual right = solve_residual(a, x, identity);
  Residual left{.limit = lapack_limit};
  for (const Position& p : sample_positions({x.shape.rows, 1, x.shape.pages}, column_samples)) {
    const auto row_of_identity = [&](Index col) { return identity(p.row, col, p.page); };
    const std::vector<Value> row = x.block(p.row, 0, 1, x.shape.cols, p.page);
    left.include(column_ratio(a_transposed, p.page, row, row_of_identity, x.epsilon));
  }
  return left.ratio < right.ratio && !std::isnan(right.ratio) ? left : right;
}

Residual determinant_residual(const Result& det, const Result& pivots, const Result& rcond) {
  const Index n = pivots.shape.rows;
  Residual residual{.limit = lapack_limit};
  for (const Position& p : sample_positions(det.shape, reduction_samples)) {
    long double logarithm = 0;
    for (const Value& pivot : pivots.block(0, 0, n, 1, p.page)) logarithm += std::log(std::abs(pivot));
    const auto expected = static_cast<double>(std::exp(logarithm));
    const double error = std::abs(std::abs(det.at(0, 0, p.page)) - expected) * rcond.at(0, 0, p.page).real();
    residual.include(in_units(error, expected * static_cast<double>(n) * det.epsilon / 2));
  }
  return residual;
}

void require_right_baseline(const std::string& name, const Residual& residual) {
  if (!residual.is_good()) {
    throw std::runtime_error(std::format("the baseline {} is wrong, with a residual of {:.3g}", name, residual.ratio));
  }
}

}  // namespace bench
