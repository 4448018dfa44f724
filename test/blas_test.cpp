// Products and sums, through the explicit calls and through the operators.
#include <tuple>

#include "support/ratios.hpp"
#include "support/suite.hpp"

namespace cayley::test {

namespace {

struct Product {
  Index m, n, k;
  Index a_pages = 1;
  Index b_pages = 1;
};

constexpr std::array<Product, 15> products{{{1, 1, 1},
                                            {3, 4, 5},
                                            {1, 7, 9},
                                            {7, 1, 9},
                                            {7, 9, 1},
                                            {1, 1, 300},
                                            {67, 33, 130},
                                            {3, 4, 5, 7, 7},
                                            {3, 4, 5, 1, 7},
                                            {3, 4, 5, 7, 1},
                                            {5, 1, 4, 6, 6},
                                            {5, 1, 4, 1, 6},
                                            {0, 4, 5},
                                            {3, 4, 0},
                                            {3, 4, 5, 0, 1}}};

/// Random values that T holds exactly.
template <class T>
Reference values_for(const Shape& shape, unsigned seed) {
  return host(gaussian<T>(shape, seed));
}

}  // namespace

// Each op undoes itself, so an operand stored as with_op(a, op) is read as a.

CAYLEY_TEST_ALL("gemm and gemv take every flag, on views and batches", "[blas]") {
  using T = TestType;
  const T alpha = number<T>(1.5, -0.5);
  const T beta = number<T>(-0.75, 2);
  for (const auto [m, n, k, a_pages, b_pages] : products) {
    const Reference a = values_for<T>({m, k, a_pages}, 1);
    const Reference b = values_for<T>({k, n, b_pages}, 2);
    const Reference c = values_for<T>({m, n, a_pages == 1 ? b_pages : a_pages}, 3);
    INFO(a.shape() << " times " << b.shape());
    for (const Op op_a : all_ops) {
      for (const Op op_b : all_ops) {
        CAPTURE(op_a, op_b);
        const View<T> result = embedded<T>(c);
        gemm(alpha, embedded<T>(with_op(a, op_a)), op_a, embedded<T>(with_op(b, op_b)), op_b, beta, result);
        CHECK(is_product(result, alpha, a, b, beta, c));
      }
      CAPTURE(op_a);
      const View<T> y = embedded<T>(c.col(0));
      gemv(alpha, embedded<T>(with_op(a, op_a)), op_a, embedded<T>(b.col(0)), beta, y);
      CHECK(is_product(y, alpha, a, b.col(0), beta, c.col(0)));
    }
    CHECK(is_product(upload<T>(a) * upload<T>(b), a, b));
  }
}

CAYLEY_TEST_ALL("geam takes every flag, on views and batches", "[blas]") {
  using T = TestType;
  const T alpha = number<T>(1.5, -0.5);
  const T beta = number<T>(-0.75, 2);
  for (const Shape shape : {Shape{1, 1}, Shape{1, 6}, Shape{3, 4}, Shape{131, 67}, Shape{0, 3}, Shape{3, 4, 5}}) {
    const Reference a = whole(shape, 1, field_of<T>);
    const Reference b = whole({shape.rows, shape.cols}, 2, field_of<T>);
    for (const Op op_a : all_ops) {
      for (const Op op_b : all_ops) {
        // A batch is a fused kernel for each pair of flags, so it gets only a few.
        if (shape.pages > 1 && op_b != Op::transpose) continue;
        CAPTURE(shape, op_a, op_b);
        const View<T> c = embedded<T>(Reference::constant(shape, not_a_number));
        geam(alpha, embedded<T>(with_op(a, op_a)), op_a, beta, embedded<T>(with_op(b, op_b)), op_b, c);
        CHECK(same(c, Complex(alpha) * a + Complex(beta) * b));
      }
    }
  }
}

CAYLEY_TEST_ALL("the explicit calls do not read an operand whose factor is 0, but operators do", "[blas]") {
  using T = TestType;
  const auto a = whole<T>({3, 3}, 1);
  const auto nans = upload<T>(Reference::constant({3, 3}, not_a_number));
  const Reference r = host(a);
  Matrix<T> c = nans;
  gemm(2, a, Op::none, a, Op::none, 0, c);
  CHECK(same(c, 2 * r * r));
  gemm(0, nans, Op::none, a, Op::none, 3, c);
  CHECK(same(c, 6 * r * r));
  geam(0, nans, Op::none, 2, a, Op::transpose, c);
  CHECK(same(c, 2 * transpose(r)));
  geam(2, a, Op::none, 0, nans, Op::none, c);
  CHECK(same(c, 2 * r));
  c = nans;
  gemv(1, a, Op::none, a.col(0), 0, c.col(1));
  CHECK(same(c.col(1), r * r.col(0)));
  gemm(1, a.block(0, 0, 3, 0), Op::none, a.block(0, 0, 0, 3), Op::none, 0, c);
  CHECK(same(c, Reference::constant({3, 3}, 0)));

  CHECK(all_nan(0 * nans));
  CHECK(all_nan(0 * nans * a));
  CHECK(all_nan(a + 0 * nans));
  c = nans;
  CHECK(all_nan(c = a * a + 0 * c));
}

CAYLEY_TEST_ALL("a diagonal can be any operand or the destination", "[blas]") {
  using T = TestType;
  const auto a = whole<T>({5, 5}, 1);
  auto c = whole<T>({5, 5}, 2);
  const Reference r = host(a);
  Reference s = host(c);
  gemv(2, a, Op::adjoint, a.diagonal(), 3, c.diagonal());
  CHECK(same(c, s = s.with_diagonal(2 * adjoint(r) * r.diagonal() + 3 * s.diagonal())));
  gemm(1, a.diagonal(), Op::none, a.diagonal(), Op::adjoint, 1, c);
  CHECK(same(c, s = s + r.diagonal() * adjoint(r.diagonal())));
  geam(2, a.diagonal(), Op::none, -1, a.row(1), Op::transpose, c.diagonal());
  CHECK(same(c, s = s.with_diagonal(2 * r.diagonal() - transpose(r.row(1)))));
  c.row(2) = transpose(a.diagonal()) * a;
  CHECK(same(c, s.with(transpose(r.diagonal()) * r, 2, 0)));
  CHECK(same(a * adjoint(a.row(3)), r * adjoint(r.row(3))));
}

CAYLEY_TEST_ALL("the destination of a product or sum may overlap an operand", "[blas][aliasing]") {
  using T = TestType;
  for (const Index n : {3, 130}) {
    CAPTURE(n);
    const auto start = whole<T>({n, n}, 1);
    const Reference r = host(start);
    const auto after = [&](const std::function<void(Matrix<T>&)>& statement) {
      Matrix<T> a = start;
      const View<T> in_place = a;
      statement(a);
      return host(in_place);
    };
    CHECK(same(after([](auto& a) { gemm(1, a, Op::none, a, Op::transpose, 2, a); }), r * transpose(r) + 2 * r));
    CHECK(same(after([](auto& a) { gemv(1, a, Op::none, a.col(0), 1, a.col(1)); }),
               r.with(r * r.col(0) + r.col(1), 0, 1)));
    CHECK(same(after([](auto& a) { geam(2, a, Op::transpose, 1, a, Op::none, a); }), 2 * transpose(r) + r));
    CHECK(same(after([](auto& a) { a = a * a; }), r * r));
    CHECK(same(after([&](auto& a) { a -= start * start; }), r - r * r));
    CHECK(same(after([&](auto& a) { a += start * a; }), r + r * r));
    CHECK(same(after([&](auto& a) { a = start * start + transpose(a); }), r * r + transpose(r)));
  }
}

CAYLEY_TEST_ALL("operators mean what they do on paper", "[blas]") {
  using T = TestType;
  const auto a = whole<T>({3, 4}, 1);
  const auto b = whole<T>({4, 3}, 2);
  const auto c = whole<T>({3, 3}, 3);
  const T s = number<T>(2, -3);
  const std::array on_host{host(a), host(b), host(c)};
  const auto agrees = [&](const auto& formula) { return same(formula(a, b, c), std::apply(formula, on_host)); };
  CHECK(agrees([&](auto& x, auto& y, auto& z) { return z - s * x * (2 * y); }));
  CHECK(agrees([&](auto& x, auto& y, auto& z) { return adjoint(s * x * y) + z; }));
  CHECK(agrees([&](auto& x, auto& y, auto&) { return adjoint(s * x) * transpose(y); }));
  CHECK(agrees([&](auto& x, auto& y, auto&) { return conj(x) * transpose(adjoint(y)); }));
  CHECK(agrees([&](auto& x, auto& y, auto& z) { return x * y * z - z * -z; }));
  CHECK(agrees([&](auto& x, auto& y, auto& z) { return (z * (x + transpose(y))).block(1, 2, 2, 2); }));
  CHECK(agrees([&](auto& x, auto& y, auto&) { return s * (x - adjoint(y)); }));

  const Reference r = host(c);
  CHECK(same(+c, r));
  CHECK(same(c + 1, r + 1));
  CHECK(same(1 - c, 1 - r));
  CHECK(same(c * std::size_t{2}, 2 * r));
  CHECK(same(c + s * eye, r + Complex(s) * Reference::identity(3)));
  CHECK(same(eye - c, Reference::identity(3) - r));
  CHECK(same(c - trace(c) * eye, r - sum(r.diagonal())(0, 0) * Reference::identity(3)));
  CHECK(same(c * (eye / 2), 0.5 * r));
}

CAYLEY_TEST_ALL("factors can be Scalars", "[blas]") {
  using T = TestType;
  const auto a = whole<T>({4, 4, 3}, 1);
  auto c = whole<T>({4, 4, 3}, 2);
  const Scalar<T> of_each_page = whole<T>({1, 1, 3}, 3);
  const Reference expected = hadamard(broadcast(host(of_each_page), a.shape()), host(a) * host(a)) + 2 * host(c);
  gemm(of_each_page, a, Op::none, a, Op::none, Scalar<T>(2), c);
  CHECK(same(c, expected));
}

CAYLEY_TEST_REAL("dividing by a number truly divides", "[blas]") {
  using T = TestType;
  const auto a = whole<T>({9, 9}, 1);
  const auto divided = [](const Reference& x) {
    return each(x, [](Complex v) { return static_cast<T>(v.real()) / T(49); });
  };
  CHECK(same(a / 49, divided(host(a))));
  // The divisor of a product is the exception: it becomes gemm's alpha.
  CHECK(is_product(a * a / 49, 1.0 / 49, host(a), host(a), 0, host(a)));
}

CAYLEY_TEST_REAL("real and complex operands mix", "[blas]") {
  const auto a = whole<TestType>({3, 3}, 1);
  const auto z = whole<std::complex<TestType>>({3, 3}, 2);
  CHECK(same(a * z, host(a) * host(z)));
  CHECK(same(z - a, host(z) - host(a)));
  CHECK(same(Complex(0, 2) * a, Complex(0, 2) * host(a)));
}

CAYLEY_TEST_ALL("a product of more than 65536 pages is right", "[blas]") {
  const auto a = whole<TestType>({2, 3, 70'001}, 1);
  const auto b = whole<TestType>({3, 2, 70'001}, 2);
  CHECK(same(a * b, host(a) * host(b)));
  CHECK(same(a.page(5) * b.col(1), host(a.page(5)) * host(b.col(1))));
}

CAYLEY_TEST_ALL("factors that keep a product in range are applied where they are written", "[blas]") {
  using T = TestType;
  const double big = sizeof(Real<T>) == 4 ? 0x1p70 : 0x1p600;
  for (const double scale : {big, 1 / big}) {
    const auto g = Matrix<T>::constant({2, 2}, number<T>(scale, 0));
    const Reference expected = Reference::constant({2, 2}, 2 * scale);
    CHECK(same(transpose(g / scale) * g, expected));
    CHECK(same(g * (1 / scale * g), expected));
    CHECK(same(g * (g.col(0) / scale), expected.col(0)));
  }
  auto c = Matrix<T>::constant({1, 1}, number<T>(big, 0));
  const auto one = Matrix<T>::ones({1, 1});
  const Matrix<T> a = c;
  CHECK(same(c = big * (a * one - c), 0));
  CHECK(record([&] { gemm(big, a, Op::none, one, Op::none, 1 / big, c); }).calls().size() == 1);
}

}  // namespace cayley::test
