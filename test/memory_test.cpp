// The pool, its statistics, and arenas.
#include <cstdlib>

#include "support/families.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr Shape one_mebibyte{256, 512};

}  // namespace

TEST_CASE("statistics follow a matrix's life", "[memory]") {
  trim_memory();
  const MemoryStats before = memory_stats();
  CHECK(before.peak_bytes_in_use == before.bytes_in_use);
  {
    const Mat a = Mat::zeros({4096, 4096});
    const MemoryStats during = memory_stats();
    CHECK(during.bytes_in_use == before.bytes_in_use + 128 * mebibyte);
    CHECK(during.bytes_reserved >= during.bytes_in_use);
    CHECK(during.allocations == before.allocations + 1);
  }
  const MemoryStats after = memory_stats();
  CHECK(after.bytes_in_use == before.bytes_in_use);
  CHECK(after.peak_bytes_in_use == before.bytes_in_use + 128 * mebibyte);
  trim_memory();
  CHECK(memory_stats().bytes_reserved < before.bytes_reserved + 128 * mebibyte);
  CHECK(memory_stats().peak_bytes_in_use == before.bytes_in_use);
}

TEST_CASE("a steady loop takes no more memory from the system", "[memory]") {
  const Mat a = well_conditioned<double>(100, 1, 1);
  const auto step = [&] { return trace(inverse(a) * a).value(); };
  CHECK(close(step(), 100, 100));
  const MemoryStats warm = memory_stats();
  for (int i = 0; i < 50; ++i) step();
  CHECK(memory_stats().bytes_reserved == warm.bytes_reserved);
  CHECK(memory_stats().bytes_in_use == warm.bytes_in_use);
}

TEST_CASE("an inverse takes at most 3 n^2 entries beyond its input", "[memory]") {
  constexpr Index n = 1000;
  const Mat a = Mat::normal({n, n}, 1);
  trim_memory();
  const std::size_t before = memory_stats().bytes_in_use;
  const Mat x = inverse(a);
  CHECK(memory_stats().peak_bytes_in_use - before <= 3 * n * n * sizeof(double));
}

TEST_CASE("releasing an arena frees what was constructed in it, and nothing else", "[arena]") {
  Arena arena("training");
  Mat outer;
  const std::size_t before = memory_stats().bytes_in_use;
  const auto scope = arena.enter();
  Mat inner = Mat::ones(one_mebibyte);
  const View<double> view = inner.row(0);
  const Expr<double> expression = -inner;
  outer = inner + inner;
  outer = Mat(outer);
  CHECK(arena.name() == "training");
  CHECK(arena.bytes_in_use() == mebibyte);
  const Scalar<double> total = sum(inner);

  arena.release();
  CHECK(arena.bytes_in_use() == 0);
  CHECK(memory_stats().bytes_in_use == before + mebibyte);
  CHECK_REFUSED(inner.at(0, 0), StaleExpression, "released");
  CHECK_THROWS_AS(view.at(0, 0), StaleExpression);
  CHECK_THROWS_AS(eval(expression), StaleExpression);
  CHECK_THROWS_AS(total.value(), StaleExpression);
  CHECK(same(outer, Reference::constant(one_mebibyte, 2)));

  inner = outer;
  CHECK(same(inner, outer));
  CHECK(arena.bytes_in_use() == mebibyte);
}

TEST_CASE("scopes nest, and release_arenas frees every arena", "[arena]") {
  Arena first("first");
  Arena second("second");
  std::vector<Mat> made;
  {
    const auto outer_scope = first.enter();
    {
      const auto inner_scope = second.enter();
      made.push_back(Mat::ones(one_mebibyte));
    }
    made.push_back(Mat::ones({512, 512}));
  }
  made.push_back(Mat::ones({1, 1}));
  CHECK(first.bytes_in_use() == 2 * mebibyte);
  CHECK(second.bytes_in_use() == mebibyte);
  release_arenas();
  CHECK_THROWS_AS(made[0].at(0, 0), StaleExpression);
  CHECK_THROWS_AS(made[1].at(0, 0), StaleExpression);
  CHECK(made[2].at(0, 0) == 1);
}

TEST_CASE("an arena keeps to its limit, which workspaces do not count against", "[arena][errors]") {
  const Mat large = Mat::identity(600);
  Arena arena("small", mebibyte + mebibyte / 2);
  const auto scope = arena.enter();
  Mat a = Mat::ones(one_mebibyte);
  CHECK_REFUSED(Mat::ones(one_mebibyte), OutOfMemory, "small", "1048576", "1572864");
  CHECK_REFUSED(a = large, OutOfMemory, "small");
  CHECK_REFUSED(arena.allocate(mebibyte), OutOfMemory, "small", "1048576");
  CHECK(same(a, Reference::constant(one_mebibyte, 1)));
  CHECK(det(large).value() == 1);
  CHECK(arena.bytes_in_use() == mebibyte);
  a = Mat();
  CHECK(sum(Mat::ones(one_mebibyte)).value() == 256 * 512);
}

TEST_CASE("a matrix outlives its arena, but raw memory does not", "[arena]") {
  const std::size_t before = memory_stats().bytes_in_use;
  const Mat survivor = [] {
    Arena arena("short-lived");
    const auto scope = arena.enter();
    CHECK(arena.allocate(4 * mebibyte) != nullptr);
    CHECK(arena.bytes_in_use() == 4 * mebibyte);
    return Mat::ones(one_mebibyte);
  }();
  release_arenas();
  CHECK(memory_stats().bytes_in_use == before + mebibyte);
  CHECK(same(survivor, Reference::constant(one_mebibyte, 1)));
}

TEST_CASE("a factorization belongs to no arena", "[arena]") {
  Arena arena("solving");
  const auto scope = arena.enter();
  const Lu<double> factors = lu(Mat{{1, 2}, {2, 0}});
  CHECK(arena.bytes_in_use() == 0);
  arena.release();
  CHECK(same(factors.inverse(), {{0, 0.5}, {0.5, -0.25}}));
}

TEST_CASE("a graph whose matrix was released throws", "[arena][record]") {
  Arena arena("step");
  const auto scope = arena.enter();
  Mat a = Mat::ones({2, 2});
  const Graph step = record([&] { a *= 2; });
  arena.release();
  CHECK_THROWS_AS(step.run(), StaleExpression);
}

TEST_CASE("a full arena has room for what replaces one of its matrices", "[arena]") {
  Mat outer{{5, 6, 7, 8}};
  Arena first("first", 32);
  Arena second("second", 32);
  const auto first_scope = first.enter();
  Mat w{{1, 2}, {3, 4}};
  w = w * w;
  w = reshape(w, {4, 1});
  const auto second_scope = second.enter();
  Mat v = outer;
  swap(v, w);
  std::swap(w, outer);
  std::swap(v, w);
  CHECK(same(w, {{7}, {15}, {10}, {22}}));
  CHECK((first.bytes_in_use() == 32 && second.bytes_in_use() == 32));

  outer = hconcat(w, w);
  CHECK_REFUSED(std::swap(outer, w), OutOfMemory, "first", "64");
  CHECK_REFUSED(std::swap(w, outer), OutOfMemory, "first", "64");
  CHECK(same(outer, hconcat(w, w)));
}

TEST_CASE("a formula's memory does not grow with its terms", "[memory][fusion]") {
  using E = Expr<double>;
  constexpr Index n = 32;
  const auto shifted = [](const E& e) { return hconcat(e.block(0, 1, n, n - 1), e.col(0)); };
  const Mat a = whole<double>({n, n}, 1);
  const Mat shift = shifted(Mat::identity(n));
  const Mat wide = whole<double>({n, n + 200}, 2);
  const std::vector<std::function<E(const E&, int)>> steps{
      [&](const E& e, int) { return e + abs(a * shift); },
      [&](const E& e, int) { return e * shift; },
      [&](const E& e, int) { return reshape(transpose(reshape(e, {n / 2, 2 * n})), {n, n}); },
      [&](const E& e, int) { return 0.5 * (e + shifted(e)); },
      [&](const E& e, int k) { return e + (-wide).block(0, k, n, n); },
  };
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const int terms : {25, 200}) {
      CAPTURE(step, terms);
      E formula = a;
      Mat expected = a;
      for (int k = 0; k < terms; ++k) {
        formula = steps[step](formula, k);
        expected = steps[step](expected, k);
      }
      trim_memory();
      const std::size_t before = memory_stats().bytes_in_use;
      const Mat result = formula;
      CHECK(memory_stats().peak_bytes_in_use - before < 16 * n * n * sizeof(double));
      CHECK(close(result, expected));
    }
  }
}

}  // namespace cayley::test
