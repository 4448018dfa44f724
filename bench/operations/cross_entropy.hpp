// The cost of a sigmoid network, as a user would write it out.
#pragma once

#include <cayley/cayley.hpp>

namespace bench {

template <cayley::RealElement T>
[[nodiscard]] cayley::Scalar<T> cross_entropy(const cayley::Expr<T>& h, const cayley::ConstView<T>& y) {
  return sum(-hadamard(y, log(h)) - hadamard(1 - y, log(1 - h)));
}

}  // namespace bench
