// Transposes, reshapes, broadcasts, concatenations, tables and bias edges.
#include "support/suite.hpp"

namespace cayley::test {

CAYLEY_TEST_ALL("transpose and adjoint work page by page", "[rearrange]") {
  const auto a = whole<TestType>({3, 5, 2}, 1);
  CHECK(same(transpose(a), transpose(host(a))));
  CHECK(same(adjoint(a), adjoint(host(a))));
  CHECK(same(adjoint(adjoint(a)), a));
  CHECK(same(transpose(a.diagonal()), transpose(host(a).diagonal())));
  CHECK(transpose(Matrix<TestType>::zeros({0, 3})).shape() == Shape{3, 0});
}

CAYLEY_TEST_ALL("reshape keeps column-major order, across pages too", "[rearrange]") {
  auto a = whole<TestType>({4, 6, 2}, 1);
  const Reference r = host(a);
  for (const Shape shape : {Shape{48, 1}, Shape{1, 48}, Shape{3, 4, 4}, Shape{1, 1, 48}}) {
    CAPTURE(shape);
    CHECK(same(reshape(a, shape), reshape(r, shape)));
    CHECK(same(reshape(embedded<TestType>(r), shape), reshape(r, shape)));
    CHECK(same(reshape(transpose(a), shape), reshape(transpose(r), shape)));
    CHECK(same(transpose(reshape(-a, shape)), transpose(reshape(-r, shape))));
  }
  a = reshape(a, {6, 8});
  CHECK(same(a, reshape(r, {6, 8})));
}

CAYLEY_TEST_ALL("broadcast repeats along extents of 1", "[rearrange]") {
  for (const Shape shape : {Shape{1, 1}, Shape{3, 1}, Shape{1, 4}, Shape{3, 4}, Shape{1, 4, 2}, Shape{1, 1, 2}}) {
    CAPTURE(shape);
    const auto a = whole<TestType>(shape, 1);
    CHECK(same(broadcast(a, {3, 4, 2}), broadcast(host(a), {3, 4, 2})));
  }
  CHECK(eval(broadcast(Matrix<TestType>::ones({1, 4}), {0, 4})).shape() == Shape{0, 4});
}

CAYLEY_TEST_ALL("concatenation joins any number of matrices", "[rearrange]") {
  const auto a = whole<TestType>({3, 2, 4}, 1);
  const auto b = whole<TestType>({3, 5}, 2);
  const Reference both = hconcat(host(a), host(b));
  CHECK(same(hconcat(a, b), both));
  CHECK(same(hconcat(a, b, a.col(1)), hconcat(both, host(a).col(1))));
  CHECK(same(vconcat(transpose(a), transpose(b)), transpose(both)));
  CHECK(same(hconcat(a, b).block(1, 1, 2, 3), both.block(1, 1, 2, 3)));
  CHECK(same(hconcat(b.block(0, 0, 3, 0), b), b));

  Matrix<TestType> grown;
  for (Index i = 0; i < b.rows(); ++i) grown = vconcat(grown, b.row(i));
  CHECK(same(grown, b));
}

CAYLEY_TEST_ALL("the rows of a table become pages, and back", "[rearrange]") {
  const Matrix<TestType> table{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}};
  CHECK(same(eval(to_pages(table, 2, 3, Layout::row_major)).page(1), {{7, 8, 9}, {10, 11, 12}}));
  CHECK(same(eval(to_pages(table, 2, 3, Layout::col_major)).page(0), {{1, 3, 5}, {2, 4, 6}}));
  const auto batch = whole<TestType>({3, 5, 131}, 1);
  for (const Layout layout : all_layouts) {
    const Reference in_order = layout == Layout::row_major ? transpose(host(batch)) : host(batch);
    CHECK(same(from_pages(batch, layout), transpose(reshape(in_order, {15, 131}))));
    CHECK(same(to_pages(from_pages(batch, layout), 3, 5, layout), batch));
  }
}

CAYLEY_TEST_ALL("a bias is added, removed and zeroed on four edges", "[rearrange]") {
  for (const Shape shape : {Shape{1, 1}, Shape{3, 4}, Shape{67, 131, 2}}) {
    for (const Edge edge : all_edges) {
      CAPTURE(shape, edge);
      const Reference r = whole(shape, 1, field_of<TestType>);
      View<TestType> a = embedded<TestType>(r);
      CHECK(same(add_bias(a, edge), add_bias(r, edge)));
      CHECK(same(remove_bias(a, edge), remove_bias(r, edge)));
      CHECK(same(remove_bias(add_bias(a, edge), edge), r));
      CHECK(same(a = zero_bias(a, edge), zero_bias(r, edge)));
    }
  }
}

TEST_CASE("the edges are where their names say", "[rearrange]") {
  const Mat a{{2, 3}, {4, not_a_number}};
  CHECK(same(add_bias(a.row(0)), {{2, 3, 1}}));
  CHECK(same(add_bias(a.row(0), Edge::left), {{1, 2, 3}}));
  CHECK(same(add_bias(a.row(0), Edge::top), {{1, 1}, {2, 3}}));
  CHECK(same(add_bias(a.row(0), Edge::bottom), {{2, 3}, {1, 1}}));
  CHECK(same(add_bias(Mat::zeros({2, 0})), {{1}, {1}}));
  CHECK(same(zero_bias(a), {{2, 0}, {4, 0}}));
}

CAYLEY_TEST_ALL("triangles have zeros on the other side", "[rearrange]") {
  for (const Shape shape : {Shape{3, 5, 2}, Shape{131, 67}}) {
    const auto a = whole<TestType>(shape, 1);
    CHECK(same(lower_triangle(a), lower_triangle(host(a))));
    CHECK(same(upper_triangle(a), upper_triangle(host(a))));
    CHECK(same(transpose(lower_triangle(a)).block(1, 0, 2, 3), transpose(lower_triangle(host(a))).block(1, 0, 2, 3)));
  }
}

CAYLEY_TEST_ALL("any part of a triangle has its zeros in place, as has one that overwrites its operand",
                "[rearrange]") {
  const Reference r = whole({45, 38, 2}, 1, field_of<TestType>);
  const auto a = upload<TestType>(r);
  for (Index first = 0; first < 20; first += 3) {
    CAPTURE(first);
    const auto agrees = [&](const auto& part) {
      return same(hconcat(part(lower_triangle(a)), part(upper_triangle(a))),
                  hconcat(part(lower_triangle(r)), part(upper_triangle(r))));
    };
    CHECK(agrees([&](const auto& x) { return x.block(first, 9, 25, 18); }));
    CHECK(agrees([&](const auto& x) { return transpose(x.block(9, first, 25, 18)); }));
    CHECK(agrees([&](const auto& x) { return x.block(first, 9, 25, 18).diagonal(); }));
    CHECK(agrees([&](const auto& x) { return broadcast(x.block(first, 0, 1, 38), r.shape()); }));
  }
  Matrix<TestType> b = a;
  b = upper_triangle(b);
  CHECK(same(b, upper_triangle(r)));
}

}  // namespace cayley::test
