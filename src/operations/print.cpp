// Matrices, scalars and shapes on a stream.
#include <cayley/scalar.hpp>

#include "backend/types.hpp"
#include "formula/node.hpp"
#include "operations/transfer.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <ostream>
#include <sstream>

namespace cayley {
namespace detail {
namespace {

/// The entries in column-major order, each formatted as `out` would.
std::vector<std::string> cells_of(const std::ostream& out, const Window& window) {
  std::ostringstream text;
  text.copyfmt(out);
  text.width(0);
  text.exceptions(std::ios::badbit);  // Or it would swallow a lack of memory, and leave entries blank.
  std::vector<std::string> cells;
  visit_type(window.type, [&]<class T> {
    for (const auto value : download<std::conditional_t<std::is_same_v<T, bool>, char, T>>("printing", window)) {
      text.str("");
      if constexpr (element::is_complex<T>) {
        text << '(' << value.re << ',' << value.im << ')';  // std::complex would use a stream of its own.
      } else {
        text << static_cast<T>(value);
      }
      cells.push_back(text.str());
    }
  });
  return cells;
}

}  // namespace

void print(std::ostream& out, const NodePtr& node) {
  const auto [rows, cols, pages] = node->shape;
  if (count(node->shape) == 0) {
    out << formatted("(empty {})", node->shape);
    return;
  }
  const std::vector<std::string> cells = cells_of(out, materialize(node));
  const std::size_t width = std::max<std::size_t>(std::ranges::max(cells, {}, &std::string::size).size(), out.width(0));
  for (Index page = 0; page < pages; ++page) {
    if (pages > 1) out << (page > 0 ? "\n" : "") << "page " << std::to_string(page) << ":\n";
    for (Index row = 0; row < rows; ++row) {
      if (row > 0) out << '\n';
      for (Index col = 0; col < cols; ++col) {
        const std::string& cell = cells[row + rows * (col + cols * page)];
        out << std::string(width - cell.size() + (col > 0 ? 1 : 0), ' ') << cell;
      }
    }
  }
}

void print_scalar(std::ostream& out, const Window& window) {
  std::string list;
  for (const std::string& cell : cells_of(out, window)) list.append(list.empty() ? "" : " ").append(cell);
  out << (window.shape.pages == 1 ? list : formatted("[{}]", list));
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << detail::describe(shape); }

}  // namespace cayley
