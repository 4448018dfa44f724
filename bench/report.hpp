// Results as a table and as JSON.
#pragma once

#include "catalog.hpp"

namespace bench {

struct Row {
  std::string operation;
  std::string_view type;
  std::string size;
  /// Missing if the case threw.
  std::optional<Measurement> measurement = {};
  std::string error = {};

  /// It threw, or its result is wrong. A missed target is not a failure.
  [[nodiscard]] bool has_failed() const { return !measurement || !measurement->residual.is_good(); }
};

[[nodiscard]] std::string table_header();
[[nodiscard]] std::string table_line(const Row& row);
/// Counts the rows, the failures, the targets met and the kernels compiled.
[[nodiscard]] std::string summary(const std::vector<Row>& rows);
[[nodiscard]] std::string to_json(const std::vector<Row>& rows);

/// Every operation by group, with its statement.
[[nodiscard]] std::string listing(const Catalog& catalog);

}  // namespace bench
