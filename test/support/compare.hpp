// Comparisons for CHECK. Each gives a Verdict, which names the first entry that is wrong.
#pragma once

#include <exception>
#include <iosfwd>
#include <string>
#include <string_view>

#include "support/inputs.hpp"

namespace cayley::test {

struct Verdict {
  std::string complaint;

  explicit operator bool() const { return complaint.empty(); }
};

std::ostream& operator<<(std::ostream& out, const Verdict& verdict);

/// Either side of a comparison, on the host, with the precision in which it was computed.
struct Values {
  Values(Reference values) : entries(std::move(values)) {}
  Values(Rows rows) : entries(rows) {}
  template <HostNumber N>
  Values(N value) : entries(Reference::constant({1, 1}, static_cast<Complex>(value))), precision(epsilon<N>) {}
  template <MatrixLike A>
  Values(const A& a) : entries(host(a)), precision(epsilon<typename A::value_type>) {}
  template <Storable T>
  Values(const Scalar<T>& a) : entries(host(a)), precision(epsilon<T>) {}

  Reference entries;
  double precision = epsilon<double>;
};

/// The same shape and values, where NaN equals NaN.
[[nodiscard]] Verdict same(const Values& got, const Values& expected);

/// Each entry's error is below limit × epsilon × that entry of `scale`. What is not finite must be the same.
[[nodiscard]] Verdict within(const Values& got, const Values& expected, const Reference& scale, double limit);

/// `within`, on the scale of the largest expected entry.
[[nodiscard]] Verdict close(const Values& got, const Values& expected, double limit = 16);

/// `within`, on the scale of each expected entry.
[[nodiscard]] Verdict close_each(const Values& got, const Values& expected, double limit = 16);

[[nodiscard]] Verdict all_nan(const Values& got);

[[nodiscard]] Verdict mentions(const std::exception& error, std::initializer_list<std::string_view> words);

}  // namespace cayley::test

/// The statement throws that type, with all the words in its message.
#define CHECK_REFUSED(statement, Type, ...)                        \
  do {                                                             \
    cayley::test::Verdict refusal{"nothing was thrown"};           \
    try {                                                          \
      static_cast<void>(statement);                                \
    } catch (const Type& error) {                                  \
      refusal = cayley::test::mentions(error, {__VA_ARGS__});      \
    } catch (const std::exception& error) {                        \
      refusal = {std::string("not a " #Type ": ") + error.what()}; \
    }                                                              \
    CHECK(refusal);                                                \
  } while (false)
