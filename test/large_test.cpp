// Sizes at which single precision and 32-bit indices give out.
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

using Single = Matrix<float>;

TEST_CASE("float uniform matrices invert, although their rcond is near epsilon", "[large][singular]") {
  for (const auto& [n, seed] : {std::pair(1000, 1U), {1000, 2U}, {1000, 3U}, {4096, 1U}}) {
    CAPTURE(n, seed);
    const Single a = upload<float>(uniform({n, n}, seed, 0, 1));
    // The columns of the inverse solve A·x = e. A few of them stand for all, whose product takes Eigen a minute.
    const Single last_columns = Single::identity(n).block(0, n - 16, n, 16);
    const Values on_host = a;
    CHECK(solve_ratio(on_host, inverse(a).block(0, n - 16, n, 16), last_columns) < ratio_limit);
    CHECK(solve_ratio(on_host, solve(a, last_columns), last_columns) < ratio_limit);
  }
}

TEST_CASE("the sum of 10^8 float ones is exact", "[large][reductions]") {
  const Single a = Single::ones({10'000, 10'000});
  CHECK(sum(a).value() == 1e8F);
  CHECK(mean(a).value() == 1);
  CHECK(sum(reshape(a, {1, 100'000'000}), Axis::each_row).at(0, 0) == 1e8F);
}

TEST_CASE("a matrix of more than 2^31 entries", "[large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("takes 26 GB, so it runs only on a GPU");
  constexpr Index n = 46'349;
  Single a = Single::ones({n, n});
  a.set(n - 2, n - 1, 5);
  CHECK(argmax(a).value() == n * n - 2);
  CHECK(sum(a).value() == static_cast<float>(n * n + 4));
  const Reference row_sums = Reference::constant({n, 1}, n).with({{n + 4}}, n - 2, 0);
  CHECK(same(sum(a, Axis::each_row), row_sums));
  CHECK(same(a * Single::ones({n, 1}), row_sums));

  Single b = transpose(a);
  CHECK(same(sum(b, Axis::each_column), transpose(row_sums)));
  b = 2 * a - b;
  CHECK(same(b.block(n - 2, n - 2, 2, 2), {{1, 9}, {-3, 1}}));
  b = hadamard(b, transpose(a)) + 1;
  CHECK(same(b.block(n - 2, n - 2, 2, 2), {{2, 10}, {-14, 2}}));

  a = Single();
  b = reshape(b, {n * n, 1});
  b += b;
  CHECK(b.at(n * n - 2, 0) == 20);
  CHECK(dot(b.block(n * n - 2, 0, 2, 1), b.block(0, 0, 2, 1)).value() == 96);
}

TEST_CASE("a batch of more than 2^31 entries", "[large]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("takes 35 GB, so it runs only on a GPU");
  constexpr Index pages = (Index{1} << 23) + 3;
  Single a = Single::identity({16, 16, pages});
  a.set(0, 15, 3, pages - 1);
  const Reference last = host(a.page(pages - 1));
  CHECK(same(eval(a * a).page(pages - 1), last * last));
  CHECK(same(inverse(a).page(pages - 1), last.with({{-3}}, 0, 15)));
}

}  // namespace cayley::test
