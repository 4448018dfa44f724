// Sizes and settings at which the libraries under Cayley give out.
#include "support/suite.hpp"

namespace cayley::test {
namespace {

using Single = Matrix<float>;

/// Null if the device has no room.
float* try_allocate(Arena& arena, Index entries) {
  try {
    return static_cast<float*>(arena.allocate(entries * sizeof(float)));
  } catch (const OutOfMemory&) {
    return nullptr;
  }
}

Single digits(const Shape& shape, unsigned seed) { return floor(9 * Single::uniform(shape, seed)); }

}  // namespace

TEST_CASE("eigh takes floats whose workspace is too large to be counted in a float", "[large][limits]") {
  constexpr Index n = 2896;
  Single a = Single::identity(n);
  a.block(n - 2, n - 2, 2, 2) = Single{{3, 1}, {1, 3}};
  const auto [values, vectors] = eigh(a);
  CHECK(close(values.block(n - 3, 0, 3, 1), Rows{{1}, {2}, {4}}, 100));
  CHECK(close(a * vectors.col(n - 1), 4 * vectors.col(n - 1), 100));
}

TEST_CASE("products take entries that are more than 2^31 apart", "[large][limits]") {
  constexpr Index pitch = (Index{1} << 31) + 8;
  Arena arena("far");
  float* data = try_allocate(arena, pitch + 4);
  if (data == nullptr) CAYLEY_SKIP("this needs 8 GiB of address space");
  const View<float> far = view_of(data, {4, 2}, Layout::col_major, pitch);
  const Reference r = whole({4, 2}, 1, Field::real);
  const Reference s = whole({2, 2}, 2, Field::real);
  const Single near = upload<float>(s);
  for (const Route route : both_routes) {
    const OnRoute on(route);
    far = upload<float>(r);
    CHECK(same(far * near + far, r * s + r));
    CHECK(same(near * transpose(far), s * transpose(r)));
    CHECK(same(transpose(far) * eval(far), transpose(r) * r));
    CHECK(same(eval(far) * far.block(0, 0, 2, 2), r * r.block(0, 0, 2, 2)));
    CHECK(same(far * transpose(far), r * transpose(r)));
    CHECK(same(far * transpose(far.row(1)), r * transpose(r.row(1))));
    CHECK(same(transpose(far) * far.col(1), transpose(r) * r.col(1)));
    CHECK(same(far + 2 * eval(far), 3 * r));

    far.block(0, 0, 2, 2) += near * near;
    CHECK(same(far.block(0, 0, 2, 2), r.block(0, 0, 2, 2) + s * s));
    const View<float> column = view_of(data, {2, 1}, Strides{pitch, 1, 1});
    column = near * near.col(0);
    CHECK(same(column, s * s.col(0)));
  }
}

TEST_CASE("a solve takes more columns than a grid has blocks along y", "[limits]") {
  const Index columns = current_device().is_gpu() ? 3'000'000 : 70'000;
  const Single a = broadcast(Single{{1, 0}, {0.5, 2}}, {2, 2, 3});
  const Single x = digits({2, columns, 3}, 1);
  const Single b = a * x;
  for (const Route route : both_routes) {
    const OnRoute on(route);
    CHECK(same(max(abs(solve(a, b) - x)), Reference::constant({1, 1, 3}, 0)));
    CHECK(same(max(abs(solve_triangular(a, b, Triangle::lower) - x)), Reference::constant({1, 1, 3}, 0)));
    CHECK(max(abs(solve(a.page(0), b.page(0)) - x.page(0))).value() == 0);
  }
}

TEST_CASE("a system of more than 2^31 entries is solved", "[large][limits]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("takes 35 GB, so it runs only on a GPU");
  constexpr Index n = 46'400;
  constexpr Index shift = 7;
  // The large entries lie off the diagonal, so each column needs its pivot.
  Single a = Single::normal({n, n}, 1);
  a.block(shift, 0, n - shift, n - shift).diagonal() = 2000.0F;
  a.block(0, n - shift, shift, shift).diagonal() = 2000.0F;
  const Single x = Single::normal({n, 2}, 2);
  CHECK(max(abs(solve(a, a * x) - x)).value() < 1e-3F);
}

// NVIDIA_TF32_OVERRIDE=1 in the environment is what could break this.
TEST_CASE("a product of floats keeps all their bits", "[limits][tf32]") {
  for (const Route route : both_routes) {
    const OnRoute on(route);
    for (const Index pages : {1, 3}) {
      const Single a = Single::uniform({512, 512, pages}, 1);
      CHECK(same(max(abs(a * Single::identity(512) - a)), Reference::constant({1, 1, pages}, 0)));
    }
  }
}

// It fills the GPU, and so runs only when it is asked for.
TEST_CASE("a host product may be larger than the GPU's free memory", "[.][full-gpu]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  constexpr Index n = 10'000;
  const Single a = digits({n, n}, 1), b = digits({n, n}, 2);
  const Single host_a = a.to(Device::cpu()), host_b = b.to(Device::cpu());
  const Single expected = a * b;
  trim_memory();

  // That leaves less than 1 GiB, and the three matrices take 1.1.
  Arena room("room"), ballast("ballast");
  REQUIRE(try_allocate(room, Index{3} << 26) != nullptr);
  for (Index entries = Index{1} << 32; entries >= Index{1} << 26;) {
    if (try_allocate(ballast, entries) == nullptr) entries /= 2;
  }
  room.release();
  const Single product = host_product(host_a, host_b);
  ballast.release();
  CHECK(max(abs(product.to(current_device()) - expected)).value() == 0);
  trim_memory();
}

CAYLEY_TEST_COMPLEX("sums, real factors and adjoints keep the other part of an infinite entry", "[limits]") {
  using M = Matrix<TestType>;
  for (const Shape shape : {Shape{2, 2}, {40, 40}, {3, 3, 2}}) {
    const M a = M::constant(shape, number<TestType>(infinite, 1));
    const M b = M::constant(shape, number<TestType>(3, 4));
    const auto has_parts = [&](const M& z, double re, double im) {
      return same(hconcat(real(z), imag(z)), hconcat(Reference::constant(shape, re), Reference::constant(shape, im)));
    };
    CHECK(has_parts(a + b, infinite, 5));
    CHECK(has_parts(b - a, -infinite, 3));
    CHECK(has_parts(2 * b - transpose(a), -infinite, 7));
    CHECK(has_parts(-a + 2 * b, -infinite, 7));
    CHECK(has_parts(2 * a, infinite, 2));
    CHECK(has_parts(a * -2, -infinite, -2));
    CHECK(has_parts(a / 2, infinite, 0.5));
    CHECK(has_parts(2 * adjoint(a), infinite, -2));
    CHECK(has_parts(2 * a + 3 * b, infinite, 14));
    CHECK(has_parts(2 * b - 3 * transpose(a), -infinite, 5));
    CHECK(has_parts(Complex(0, 1) * b + 2 * a, infinite, 5));
    CHECK(has_parts(a * Scalar<Real<TestType>>(2), infinite, 2));
    CHECK(has_parts(cast<TestType>(real(a)) * 2, infinite, 0));
    CHECK(has_parts(cast<TestType>(real(a)) * Scalar<Real<TestType>>(2), infinite, 0));
    CHECK(has_parts(hadamard(a, real(b)), infinite, 3));
    CHECK(has_parts(quotient(a, imag(b)), infinite, 0.25));
    CHECK(has_parts(map([](auto z) { return z * 2 + 1; }, a), infinite, 2));
    CHECK(has_parts(adjoint(a), infinite, -1));
    CHECK(has_parts(-transpose(a), -infinite, -1));
    M c = b;
    geam(Scalar<TestType>(2), a, Op::none, 1, b, Op::none, c);
    CHECK(has_parts(c, infinite, 6));
  }
}

TEST_CASE("QR, the SVD and least squares take tens of millions of rows", "[large][limits]") {
  const Index m = current_device().is_gpu() ? 34'000'001 : 8'400'001;
  Mat a = Mat::normal({m, 2}, 1);
  const auto is_small = [](const Expr<double>& error) { return max(abs(error)).value() < 1e-9; };
  for (const Route route : both_routes) {
    const OnRoute on(route);
    const auto [q, r] = qr(a);
    CHECK(is_small(q * r - a));
    CHECK(is_small(transpose(q) * q - eye));
    CHECK(r.at(1, 0) == 0);
    if (!current_device().is_gpu() && route == Route::vendor) break;  // The rest would be the same again.
    const auto [u, s, vh] = svd(a);
    CHECK(is_small(u * diag(s) * vh - a));
    CHECK(is_small(transpose(u) * u - eye));
  }
  if (!current_device().is_gpu()) return;
  a.col(1) = a.col(0);
  CHECK(is_small(lstsq(a, a.col(0)) - 0.5));
}

}  // namespace cayley::test
