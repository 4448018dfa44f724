// Views: what they see, what they write, and overlap.
#include <algorithm>
#include <utility>

#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("views see their part of every page", "[view]") {
  const auto a = whole<TestType>({5, 7, 4}, 1);
  const Reference r = host(a);
  CHECK(same(a.block(1, 2, 3, 4), r.block(1, 2, 3, 4)));
  CHECK(same(a.row(4), r.row(4)));
  CHECK(same(a.col(6), r.col(6)));
  CHECK(same(a.diagonal(), r.diagonal()));
  CHECK(same(a.page(2), r.page(2)));
  CHECK(same(a.page_range(1, 2).block(1, 2, 4, 3).diagonal(), r.page_range(1, 2).block(1, 2, 4, 3).diagonal()));
  CHECK(same(a.diagonal().block(1, 0, 3, 1).diagonal(), r.block(1, 1, 1, 1)));
  CHECK(same(transpose(a).block(2, 1, 4, 3).row(1), transpose(r).block(3, 1, 1, 3)));
  CHECK(a.block(5, 7, 0, 0).shape() == Shape{0, 0, 4});
  CHECK(a.page_range(4, 0).shape() == Shape{5, 7, 0});

  const auto part = a.page(3).block(1, 2, 3, 4);
  CHECK(part.data() == a.data() + 1 + 2 * a.leading_dimension() + 3 * a.page_stride());
  CHECK(part.leading_dimension() == a.leading_dimension());
  CHECK(a.diagonal().row_stride() == a.leading_dimension() + 1);
}

CAYLEY_TEST_ALL("assigning to a view writes through", "[view]") {
  using T = TestType;
  auto a = whole<T>({5, 7, 3}, 1);
  const auto b = whole<T>({5, 7, 3}, 2);
  Reference r = host(a);
  const Reference s = host(b);

  a.block(1, 2, 3, 4) = b.block(0, 0, 3, 4);
  CHECK(same(a, r = r.with(s.block(0, 0, 3, 4), 1, 2)));
  a.diagonal() = b.col(6);
  CHECK(same(a, r = r.with_diagonal(s.col(6))));
  a.col(0) = b.diagonal();
  CHECK(same(a, r = r.with(s.diagonal(), 0, 0)));
  a.row(1) += b.row(2);
  CHECK(same(a, r = r.with(r.row(1) + s.row(2), 1, 0)));
  a.diagonal() *= 2;
  CHECK(same(a, r = r.with_diagonal(2 * r.diagonal())));
  a.page_range(1, 2) = b.page(0);
  CHECK(same(a, r = r.with(broadcast(s.page(0), {5, 7, 2}), 0, 0, 1)));
  a.block(4, 6, 1, 1) = sum(b);
  CHECK(same(a, r.with(sum(s), 4, 6)));
}

CAYLEY_TEST_ALL("overlapping assignments give the mathematical answer", "[view][aliasing]") {
  for (const Index n : {3, 301}) {
    CAPTURE(n);
    auto a = whole<TestType>({n, n, 3}, 1);
    const View<TestType> keeps_the_address = a;
    Reference r = host(a);

    a.block(1, 1, n - 1, n - 1) = a.block(0, 0, n - 1, n - 1);
    CHECK(same(a, r = r.with(r.block(0, 0, n - 1, n - 1), 1, 1)));
    a.block(0, 0, n - 1, n) -= a.block(1, 0, n - 1, n);
    CHECK(same(a, r = r.with(r.block(0, 0, n - 1, n) - r.block(1, 0, n - 1, n), 0, 0)));
    a = transpose(a);
    CHECK(same(a, r = transpose(r)));
    a = a + transpose(a);
    CHECK(same(a, r = r + transpose(r)));
    a.page_range(1, 2) = -a.page_range(0, 2);
    CHECK(same(a, r = r.with(-r.page_range(0, 2), 0, 0, 1)));
    a -= a.page(0);
    CHECK(same(a, r = r - r.page(0)));
    a.col(1) = transpose(a.row(2));
    CHECK(same(a, r = r.with(transpose(r.row(2)), 0, 1)));
    a.diagonal() = transpose(a.row(1));
    CHECK(same(a, r = r.with_diagonal(transpose(r.row(1)))));
    a -= broadcast(a.row(0), a.shape());
    CHECK(same(a, r = r - broadcast(r.row(0), r.shape())));
    a = hconcat(a.block(0, 1, n, n - 1), a.col(0));
    CHECK(same(keeps_the_address, hconcat(r.block(0, 1, n, n - 1), r.col(0))));
  }
}

TEST_CASE("a view is live, and keeps its storage alive", "[view]") {
  std::optional<Mat> a = Mat{{1, 2}, {3, 4}};
  const ConstView<double> row = a->row(1);
  a->set(1, 0, 30);
  CHECK(same(row, {{30, 4}}));
  a.reset();
  const Mat reuses_freed_memory = Mat::zeros({2, 2});
  CHECK(same(row, {{30, 4}}));
}

TEST_CASE("views are the types for parameters", "[view]") {
  const auto add_to = [](View<double> target, const ConstView<double>& source) { target += source; };
  Mat a{{1, 2}, {3, 4}};
  add_to(a, Mat::ones({2, 2}));
  add_to(a.col(0), transpose(a.row(1)));
  CHECK(same(a, {{6, 3}, {9, 5}}));
  STATIC_REQUIRE(!std::is_assignable_v<ConstView<double>&, const Mat&>);
  STATIC_REQUIRE(!std::is_constructible_v<View<double>, const Mat&>);
}

TEST_CASE("swapping views swaps their contents", "[view]") {
  Mat a{{1, 2, 3}, {4, 5, 6}};
  swap(a.row(0), a.row(1));
  CHECK(same(a, {{4, 5, 6}, {1, 2, 3}}));
  View<double> first = a.col(0);
  View<double> last = a.col(2);
  std::swap(first, last);
  swap(a.col(1), a.col(1));
  CHECK_REFUSED(swap(a.row(0), a.col(0)), ShapeError, "swap", "1x3", "2x1");
  CHECK_REFUSED(swap(a.block(0, 0, 2, 2), a.block(0, 1, 2, 2)), ShapeError, "swap", "overlap");
  CHECK(same(a, {{6, 5, 4}, {3, 2, 1}}));
}

TEST_CASE("sorting views, or objects that hold them, loses no entries", "[view]") {
  constexpr int count = 40;
  const auto first_entry = [](const View<double>& view) { return view.at(0, 0); };
  const auto ascending = [&](const auto& x, const auto& y) { return first_entry(x) < first_entry(y); };
  const std::vector<std::function<void(std::vector<View<double>>&)>> sorts{
      [&](auto& views) { std::sort(views.begin(), views.end(), ascending); },
      [&](auto& views) { std::ranges::sort(views, ascending); },
      [&](auto& views) { std::partial_sort(views.begin(), views.end(), views.end(), ascending); },
  };
  for (const auto& sort : sorts) {
    Mat a = Mat::zeros({1, count});
    std::vector<View<double>> views;
    for (int j = 0; j < count; ++j) views.push_back(a.col(j) = j * 17 % count);
    sort(views);
    std::vector<double> entries = a.to_host(Layout::col_major);
    std::sort(entries.begin(), entries.end());
    for (int j = 0; j < count; ++j) CHECK((entries[j] == j && first_entry(views[j]) == j));
  }

  struct Holder {
    View<double> view;
  };
  Mat a{{1, 2, 3}};
  Holder x{a.col(0)};
  Holder y{a.block(0, 1, 1, 2)};
  std::swap(x, y);
  CHECK(same(a, {{1, 2, 3}}));
  CHECK(same(x.view, {{2, 3}}));
  x.view = a.block(0, 0, 1, 2);
  CHECK(same(a, {{1, 1, 2}}));

  Mat empty;
  View<double> of_nothing = empty;
  CHECK_REFUSED(of_nothing = a.col(0), ShapeError, "0x0", "1x1");
}

TEST_CASE("a const View writes", "[view]") {
  Mat a = Mat::zeros({2, 2});
  const View<double> view = a;
  view.copy_from({1, 2, 3, 4}, Layout::row_major);
  view = transpose(view);
  view += 1;
  view.set(0, 0, 9);
  view.row(1) *= 2;
  CHECK(same(a, {{9, 4}, {6, 10}}));
  const View<double> first = a.col(0);
  first = view.col(1);
  view.diagonal().fill(0);
  CHECK(same(a, {{0, 4}, {10, 0}}));
  STATIC_REQUIRE(std::same_as<decltype(view.data()), double*>);
  STATIC_REQUIRE(std::same_as<decltype(std::as_const(a).row(0)), ConstView<double>>);
}

CAYLEY_TEST_ALL("a number, a Scalar or eye fills a view", "[view]") {
  auto a = Matrix<TestType>::ones({2, 3});
  a.row(0) = 0.0;
  a.col(2) = 5;
  a.diagonal() = sum(Mat::ones({2, 2}));
  CHECK(same(a, {{4, 0, 5}, {1, 4, 5}}));
  a.block(0, 1, 2, 2) = 3 * eye;
  CHECK(same(a + eye, {{5, 3, 0}, {1, 1, 3}}));
  CHECK(same(transpose(a) - trace(a.block(0, 0, 2, 2)) * eye, {{0, 1}, {3, -4}, {0, 3}}));

  auto batch = Matrix<TestType>::ones({1, 2, 3});
  const Scalar<TestType> of_each_page = whole<TestType>({1, 1, 3}, 1);
  batch.row(0) = of_each_page;
  CHECK(same(batch, broadcast(of_each_page, batch.shape())));
  batch.row(0) = eye;
  CHECK(same(batch.page(2), {{1, 0}}));
  STATIC_REQUIRE(std::is_assignable_v<View<TestType>, Complex> == ComplexElement<TestType>);
}

TEST_CASE("an expression has the parts that a matrix has", "[view]") {
  Mat a = whole<double>({4, 6, 5}, 1);
  const Mat b = whole<double>({6, 4}, 2);
  const auto agrees = [&](const auto& part) {
    const Expr<double> e = hconcat(a.block(0, 0, 4, 2) * 2, transpose(b).block(0, 0, 4, 4)) + square(a);
    const Mat values = e;
    return same(part(e), part(values));
  };
  CHECK(agrees([](const auto& x) { return x.diagonal(); }));
  CHECK(agrees([](const auto& x) { return transpose(x).block(1, 0, 5, 3).diagonal(); }));
  CHECK(agrees([](const auto& x) { return x.page_range(1, 3).page(2).diagonal(); }));
  CHECK(agrees([](const auto& x) { return x.page_range(5, 0); }));
  CHECK(agrees([](const auto& x) { return (x.page(1) - x).page_range(2, 2) + x.page_range(0, 2); }));
  CHECK(agrees([&](const auto& x) { return (x * b).page(3).diagonal(); }));
  CHECK_REFUSED((-a).page(5), ShapeError, "page", "4x6x5");

  const Reference r = host(a);
  a -= (2 * a).page(1);
  CHECK(same(a, r - 2 * r.page(1)));
}

}  // namespace cayley::test
