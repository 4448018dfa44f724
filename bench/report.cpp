#include "report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view case_columns = "{:<16} {:<7} {:<16} ";

double rate_of(const Measurement& m) { return m.work.amount / m.timing.seconds; }

std::optional<Figure> ratio_of(const Measurement& m) {
  if (!m.timing.baseline_seconds) return std::nullopt;
  return Figure{"ratio", *m.timing.baseline_seconds / m.timing.seconds, m.target};
}

std::vector<Figure> all_figures(const Measurement& m) {
  std::vector<Figure> figures = m.figures;
  if (const auto ratio = ratio_of(m)) figures.insert(figures.begin(), *ratio);
  return figures;
}

std::string verdict(const Figure& figure) {
  if (!figure.target) return {};
  return std::format(" ({}{:.3g} {})",
                     figure.target->side == Target::Side::at_least ? ">=" : "<=", figure.target->bound,
                     figure.target->is_met_by(figure.value) ? "ok" : "MISS");
}

/// Four digits, and no exponent for a large value.
std::string digits(double value) { return value >= 1000 ? std::format("{:.0f}", value) : std::format("{:.4g}", value); }

Json to_json(const Figure& figure) {
  Json json{{"value", figure.value}};
  if (figure.target) {
    json[figure.target->side == Target::Side::at_least ? "at_least" : "at_most"] = figure.target->bound;
    json["met"] = figure.target->is_met_by(figure.value);
  }
  return json;
}

Json to_json(const Row& row) {
  Json json{{"operation", row.operation}, {"type", row.type}, {"size", row.size}, {"failed", row.has_failed()}};
  if (!row.measurement) {
    json["error"] = row.error;
    return json;
  }
  const Measurement& m = *row.measurement;
  json["ms"] = 1e3 * m.timing.seconds;
  json["samples"] = m.timing.samples;
  json["calls_per_sample"] = m.timing.calls_per_sample;
  json["rate"] = rate_of(m);
  json["rate_unit"] = m.work.unit;
  json["residual"] = m.residual.ratio;
  json["residual_limit"] = m.residual.limit;
  if (m.timing.baseline_seconds) {
    json["baseline"] = m.timing.baseline;
    json["baseline_ms"] = 1e3 * *m.timing.baseline_seconds;
  }
  for (const Figure& figure : all_figures(m)) json["figures"][figure.name] = to_json(figure);
  return json;
}

}  // namespace

std::string table_header() {
  return std::format("On {}. The ratio is the baseline's time over Cayley's.\n", cy::current_device().name()) +
         std::format(case_columns, "operation", "type", "size") +
         std::format("{:>9} {:>11} {:>7} {:<13} {:>9} ratio\n", "ms", "rate", "resid", "baseline", "ms");
}

std::string table_line(const Row& row) {
  std::string line = std::format(case_columns, row.operation, row.type, row.size);
  if (!row.measurement) return line + "FAILED: " + row.error + "\n";

  const Measurement& m = *row.measurement;
  const double rate = rate_of(m);
  line += std::format("{:>9} {:>6.{}f} {} {:>7.2g}", digits(1e3 * m.timing.seconds), rate, rate < 100 ? 2 : 0,
                      m.work.unit, m.residual.ratio);
  if (const auto ratio = ratio_of(m)) {
    line += std::format(" {:<13} {:>9} {:.3f}{}", m.timing.baseline,
                        digits(1e3 * m.timing.baseline_seconds.value_or(0)), ratio->value, verdict(*ratio));
  }
  for (const Figure& figure : m.figures)
    line += std::format(" {}={:.3g}{}", figure.name, figure.value, verdict(figure));
  if (row.has_failed()) line += std::format(" FAILED: the residual must be below {}", m.residual.limit);
  return line + "\n";
}

std::string summary(const std::vector<Row>& rows) {
  int targets = 0;
  int met = 0;
  for (const Row& row : rows) {
    if (!row.measurement) continue;
    for (const Figure& figure : all_figures(*row.measurement)) {
      if (!figure.target) continue;
      ++targets;
      if (figure.target->is_met_by(figure.value)) ++met;
    }
  }
  std::string text = std::format("Rows: {}, failed: {}.", rows.size(), std::ranges::count_if(rows, &Row::has_failed));
  if (cy::current_device().is_gpu()) {
    const cy::KernelStats kernels = cy::kernel_stats();
    text += std::format(" Targets met: {} of {}. Kernels compiled: {}, read from disk: {}.", met, targets,
                        kernels.compiled, kernels.read_from_disk);
  }
  return text + "\n";
}

std::string to_json(const std::vector<Row>& rows) {
  const cy::KernelStats kernels = cy::kernel_stats();
  Json json{{"device", cy::current_device().name()},
            {"kernels_compiled", kernels.compiled},
            {"kernels_read_from_disk", kernels.read_from_disk},
            {"rows", Json::array()}};
  for (const Row& row : rows) json["rows"].push_back(to_json(row));
  // An error may quote a path or a file's bytes, which need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string listing(const Catalog& catalog) {
  std::vector<std::string> groups;
  std::string text;
  for (const Operation& first : catalog.operations()) {
    if (std::ranges::contains(groups, first.plan.group)) continue;
    text += groups.emplace_back(first.plan.group) + "\n";
    for (const Operation* operation : catalog.select({first.plan.group})) {
      const bool is_real_only = !operation->runners[type_index<std::complex<double>>];
      text += std::format("  {} {:<17} {}{}\n", operation->plan.in_targets == InTargets::no ? ' ' : '*',
                          operation->name, operation->statement, is_real_only ? "; real types only" : "");
    }
  }
  return text + "* is part of --targets\n";
}

}  // namespace bench
