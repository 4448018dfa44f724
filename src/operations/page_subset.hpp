// Doing a few pages of a batch again, in a slower and surer way.
#pragma once

#include "core/submission.hpp"

namespace cayley::detail {

class PageSubset {
 public:
  /// There is at least one position.
  PageSubset(Backend& backend, const std::vector<Index>& positions);

  /// Those pages, or the one page that stands for all.
  [[nodiscard]] Window take(const Window& all) const;
  void put(const Window& packed, const Window& all) const;

 private:
  void move(const Window& few, const Window& all, bool scatters) const;

  Window positions_;
};

/// The pages whose number is not below the limit, or is NaN.
[[nodiscard]] std::vector<Index> pages_not_below(const std::vector<double>& numbers, double limit);

}  // namespace cayley::detail
