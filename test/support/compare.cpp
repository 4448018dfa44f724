#include "support/compare.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace cayley::test {

namespace {

bool is_nan(Complex x) { return std::isnan(x.real()) || std::isnan(x.imag()); }

/// `allowed` gives the bound on the error at a position in storage.
Verdict compare(const Reference& got, const Reference& expected, const std::function<double(std::size_t)>& allowed) {
  std::ostringstream out;
  if (got.shape() != expected.shape()) {
    out << "the shape is " << got.shape() << ", not " << expected.shape();
    return {out.str()};
  }
  std::size_t wrong = 0;
  for (std::size_t position = 0; position < got.values().size(); ++position) {
    const Complex x = got.values()[position];
    const Complex y = expected.values()[position];
    if (x == y || (is_nan(x) && is_nan(y)) || std::abs(x - y) < allowed(position)) continue;
    if (++wrong > 1) continue;
    const auto index = static_cast<Index>(position);
    out << std::setprecision(17) << "entry (" << index % got.rows() << ", " << index / got.rows() % got.cols()
        << ") of page " << index / got.rows() / got.cols() << " is " << x << ", not " << y << " to within "
        << allowed(position);
  }
  if (wrong > 0) out << "; " << wrong << " wrong in " << got.shape();
  return {out.str()};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
  return out << (verdict ? "as expected" : verdict.complaint);
}

Verdict same(const Values& got, const Values& expected) {
  return compare(got.entries, expected.entries, [](std::size_t) { return 0.0; });
}

Verdict within(const Values& got, const Values& expected, const Reference& scale, double limit) {
  if (scale.shape() != expected.entries.shape()) return {"the scale has the wrong shape"};
  return compare(got.entries, expected.entries,
                 [&](std::size_t position) { return limit * got.precision * std::abs(scale.values()[position]); });
}

Verdict close(const Values& got, const Values& expected, double limit) {
  return within(got, expected, Reference::constant(expected.entries.shape(), largest(expected.entries)), limit);
}

Verdict close_each(const Values& got, const Values& expected, double limit) {
  return within(got, expected, expected.entries, limit);
}

Verdict all_nan(const Values& got) { return same(got, Reference::constant(got.entries.shape(), not_a_number)); }

Verdict mentions(const std::exception& error, std::initializer_list<std::string_view> words) {
  const std::string message = error.what();
  for (const std::string_view word : words) {
    if (!message.contains(word)) return {'"' + message + "\" does not mention " + std::string(word)};
  }
  return {};
}

}  // namespace cayley::test
