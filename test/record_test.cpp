// Recording a step and replaying it.
#include <utility>

#include "support/families.hpp"
#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("recording computes nothing, and each run does the step once", "[record]") {
  using T = TestType;
  const auto b = whole<T>({4, 4}, 1);
  auto a = whole<T>({4, 4}, 2);
  Scalar<T> total;
  Reference expected = host(a);
  int body_calls = 0;
  const Graph step = record([&] {
    ++body_calls;
    const Matrix<T> temporary = a * b;
    a = temporary - transpose(a);
    total = sum(a);
  });
  CHECK(same(a, expected));
  for (int run = 0; run < 3; ++run) {
    const auto would_reuse_a_freed_temporary = Matrix<T>::ones({4, 4});
    CHECK(allocations_in([&] { step.run(); }) == 0);
    CHECK(same(a, expected = expected * host(b) - transpose(expected)));
    CHECK(same(total, sum(expected)));
    CHECK(same(would_reuse_a_freed_temporary, Reference::constant({4, 4}, 1)));
  }
  CHECK(body_calls == 1);
}

TEST_CASE("host numbers are frozen, and Scalars are not", "[record]") {
  Mat a{{1, 2}};
  double frozen = 10;
  Scalar<double> rate = 2;
  const Graph step = record([&] { a = rate * a + frozen; });
  step.run();
  CHECK(same(a, {{12, 14}}));
  frozen = 0;
  rate = -1;
  step.run();
  CHECK(same(a, {{frozen - 2, frozen - 4}}));
}

CAYLEY_TEST_ALL("a step holds solvers that do not wait, and judges new values on each run", "[record]") {
  using T = TestType;
  for (const auto& [n, pages] : {std::pair(5, 1), {5, 4}, {100, 1}, {100, 2}}) {
    CAPTURE(n, pages);
    auto a = Matrix<T>::zeros({n, n, pages});
    const auto b = gaussian<T>({n, 2, pages}, 1);
    Attempt<T> inverted = try_inverse(a);
    Attempt<T> solved = try_solve(a, b);
    Scalar<T> determinant = det(a);
    Matrix<T> adjugated = a;
    const Graph step = record([&] {
      inverted = try_inverse(a);
      solved = try_solve(a, b);
      determinant = det(a);
      adjugated = adjugate(a);
    });

    for (const unsigned seed : {1, 2}) {
      a = well_conditioned<T>(n, pages, seed);
      step.run();
      CHECK(inverted.ok.to_host() == std::vector<bool>(pages, true));
      CHECK(inverse_ratios(a, inverted.x).larger < ratio_limit);
      CHECK(solve_ratio(a, solved.x, b) < ratio_limit);
      CHECK(close(determinant, det(a)));
      CHECK(close(adjugated, adjugate(a)));

      a.col(1).fill(0);
      step.run();
      CHECK(solved.ok.to_host() == std::vector<bool>(pages, false));
      CHECK(all_nan(inverted.x));
      CHECK(close(adjugated, adjugate(a)));
    }
  }
}

TEST_CASE("a step holds reductions that need a workspace", "[record]") {
  Mat a = whole<double>({1031, 300}, 1);
  Mat row_sums = Mat::zeros({1031, 1});
  Scalar<Index> position;
  const Graph step = record([&] {
    row_sums = sum(a, Axis::each_row);
    position = argmax(a);
  });
  for (const Index col : {200, 100, 0}) {
    a.set(7, col, 99);
    step.run();
    CHECK(position.value() == 7 + col * 1031);
    CHECK(same(row_sums, sum(host(a), Axis::each_row)));
  }
}

TEST_CASE("an Rng draws new numbers on each run, and a seed does not", "[record][random]") {
  Rng rng(5);
  Rng twin(5);
  Mat drawn = Mat::zeros({9, 4});
  Mat seeded = drawn;
  const Graph step = record([&] {
    drawn = Mat::normal({9, 4}, rng);
    seeded = Mat::uniform({9, 4}, 5);
  });
  for (int run = 0; run < 3; ++run) {
    step.run();
    CHECK(same(drawn, Mat::normal({9, 4}, twin)));
    CHECK(same(seeded, Mat::uniform({9, 4}, 5)));
  }
  CHECK(same(Mat::uniform({2, 2}, rng), Mat::uniform({2, 2}, twin)));
}

TEST_CASE("values that the body makes start afresh on each run", "[record]") {
  Mat total = Mat::zeros({1, 2});
  const Graph step = record([&] {
    Mat local{{1, 2}};
    local *= 2;
    local = hconcat(local, Mat::ones({1, 1}));
    local.set(0, 2, 5);
    total += local.block(0, 1, 1, 2);
  });
  step.run();
  step.run();
  CHECK(same(total, {{8, 10}}));
}

TEST_CASE("a run inside a recording becomes part of it", "[record]") {
  Mat a{{1}};
  Graph doubles = record([&] { a *= 2; });
  const Graph nested = record([&] {
    doubles.run();
    a += 1;
    doubles.run();
  });
  doubles = Graph();
  doubles.run();
  CHECK(same(a, {{1}}));
  nested.run();
  CHECK(same(a, {{6}}));
  CHECK(nested.calls().size() == 3);
}

TEST_CASE("a graph keeps its matrices alive, and frees them with its last copy", "[record]") {
  Mat result = Mat::zeros({2, 2});
  const std::size_t before = memory_stats().bytes_in_use;
  Graph copy;
  {
    const Mat a{{1, 2}, {3, 4}};
    const Graph step = record([&] { result = a * a * a; });
    copy = step;
  }
  copy.run();
  copy = Graph();
  CHECK(same(result, {{37, 54}, {81, 118}}));
  CHECK(memory_stats().bytes_in_use == before);
}

TEST_CASE("what cannot be replayed is refused, and the library goes on", "[record][errors]") {
  Mat a{{1, 2}, {3, 4}};
  Mat b = a;
  Mat empty;
  const Scalar<double> s = 1;
  const auto after_a_write = [&](const std::function<void()>& mistake) {
    return record([&] {
      a *= 2;
      mistake();
    });
  };
  CHECK_REFUSED(after_a_write([&] { static_cast<void>(a.at(0, 0)); }), RecordingError, "at", "record");
  CHECK_REFUSED(after_a_write([&] { static_cast<void>(a.to_rows()); }), RecordingError, "record");
  CHECK_REFUSED(after_a_write([&] { static_cast<void>(s.value()); }), RecordingError, "record");
  CHECK_REFUSED(after_a_write([&] { b = inverse(a); }), RecordingError, "inverse");
  CHECK_REFUSED(after_a_write([&] { b = solve(a, b); }), RecordingError, "solve");
  CHECK_REFUSED(after_a_write([&] { b = map_on_host([](double x) { return x; }, a); }), RecordingError, "record");
  CHECK_REFUSED(after_a_write([] { synchronize(); }), RecordingError, "synchronize");
  CHECK_REFUSED(after_a_write([] { trim_memory(); }), RecordingError, "trim_memory");
  CHECK_REFUSED(after_a_write([&] { b = add_bias(a); }), RecordingError, "2x2", "2x3");
  CHECK_REFUSED(after_a_write([&] { empty = a; }), RecordingError, "0x0", "2x2");
  CHECK_REFUSED(after_a_write([&] { swap(a, b); }), RecordingError, "swap");
  CHECK_REFUSED(after_a_write([&] { std::swap(a, b); }), RecordingError, "record");
  CHECK_REFUSED(after_a_write([&] { b = a * a.row(0); }), ShapeError, "operator*");

  CHECK(same(a, {{1, 2}, {3, 4}}));
  CHECK(same(b, a));
  after_a_write([] {}).run();
  CHECK(same(a, {{2, 4}, {6, 8}}));
}

TEST_CASE("a graph whose matrix changed shape throws, and runs nothing", "[record][errors]") {
  Mat first{{1}};
  Mat second{{1}};
  const Graph step = record([&] {
    first *= 2;
    second *= 2;
  });
  second = Mat::ones({2, 2});
  CHECK_REFUSED(step.run(), StaleExpression, "shape");
  CHECK(same(first, {{1}}));
}

TEST_CASE("a refused move leaves two independent matrices", "[record][errors]") {
  Mat a{{1, 2}};
  std::optional<Mat> b;
  CHECK_REFUSED(record([&] { b.emplace(std::move(a)); }), RecordingError, "moved");
  *b *= 2;
  CHECK(same(*b, {{2, 4}}));
  b = Mat::ones({3, 3});
  CHECK(same(a, {{1, 2}}));

  std::vector<Mat> list{a};
  CHECK_REFUSED(record([&] { list.reserve(100); }), RecordingError, "moved");
  CHECK(same(list[0], a));
}

TEST_CASE("a recorded write makes expressions stale in the body, and outside only when it runs", "[record]") {
  Mat a{{1}};
  Mat b{{0}};
  const Expr<double> before = a + 1;
  const Graph step = record([&] {
    b = before;
    a *= 3;
    CHECK_THROWS_AS(b = before, StaleExpression);
    const Expr<double> inside = a + 1;
    b += inside;
    a *= 2;
    CHECK_THROWS_AS(b = inside, StaleExpression);
  });
  const Graph nested = record([&] {
    step.run();
    CHECK_THROWS_AS(b = before, StaleExpression);
  });
  CHECK(same(before, 2));
  step.run();
  CHECK_THROWS_AS(eval(before), StaleExpression);
  CHECK(same(b, 6));
}

CAYLEY_TEST_REAL("a step compares Scalars anew on each run", "[record][scalar]") {
  Matrix<TestType> a{{1, 2}};
  Scalar<TestType> s;
  Scalar<TestType> sign;
  const Graph step = record([&] {
    sign = select(!(s >= 0), -1, 1);
    a = map([&](auto x) { return select(s > 0 && x > 1, 10 * x, -x); }, a);
  });
  s = 3;
  step.run();
  CHECK(same(sign * a, {{-1, 20}}));
  s = -3;
  step.run();
  CHECK(same(sign * a, {{-1, 20}}));
  CHECK(same(sign, -1));
}

}  // namespace cayley::test
