// Views over memory that Cayley does not own, and products of matrices that stay in host memory.
#include <sys/mman.h>

#include <algorithm>
#include <future>
#include <random>

#include "support/suite.hpp"

#if __has_include(<catch2/generators/catch_generators.hpp>)
#include <catch2/generators/catch_generators.hpp>
#endif

namespace cayley::test {
namespace {

/// Raw memory on the current device, filled with the values.
template <Element T>
T* raw_copy(Arena& arena, const Matrix<T>& values) {
  T* data = static_cast<T*>(arena.allocate(values.size() * sizeof(T)));
  view_of(data, values.shape(), Layout::col_major) = values;
  return data;
}

/// Address space that takes memory only where it is touched.
template <class T>
auto reserve(Index entries, int protection = PROT_READ | PROT_WRITE) {
  const std::size_t bytes = entries * sizeof(T);
  void* data = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  madvise(data, bytes, MADV_NOHUGEPAGE);
  const auto unmap = [bytes](T* pointer) { munmap(pointer, bytes); };
  return std::unique_ptr<T, decltype(unmap)>(data == MAP_FAILED ? nullptr : static_cast<T*>(data), unmap);
}

/// A view with these values on the CPU, in that layout and with gaps, over `memory`.
template <Element T>
View<T> on_host(std::vector<T>& memory, const Matrix<T>& values, Layout layout) {
  const Index pitch = std::max(values.rows(), values.cols()) + 3;
  memory.assign(pitch * pitch * values.pages(), T(not_a_number));
  values.copy_to(memory, layout, pitch);
  return view_of(memory.data(), values.shape(), layout, pitch, Device::cpu());
}

template <Element T>
Expr<T> with_op(const Matrix<T>& a, Op op) {
  if (op == Op::none) return a;
  return op == Op::transpose ? transpose(a) : adjoint(a);
}

}  // namespace

CAYLEY_TEST_ALL("a view of a pointer reads and writes that memory, in either layout", "[foreign]") {
  using M = Matrix<TestType>;
  Arena arena("raw");
  const M a = whole<TestType>({3, 4, 2}, 1);
  const M b = whole<TestType>({4, 4}, 2);
  const M filler = whole<TestType>({48, 1}, 3);
  for (const Layout layout : all_layouts) {
    TestType* data = raw_copy(arena, filler);
    const View<TestType> view = view_of(data + 1, a.shape(), layout, 5);
    CHECK(view.data() == data + 1);
    view = a;
    CHECK(allocations_in([&] { view = 2 * a * b - view; }) == 0);

    std::vector<TestType> expected = filler.to_host(layout);
    eval(2 * a * b - a).copy_to(std::span(expected).subspan(1), layout, 5);
    CHECK(view_of(static_cast<const TestType*>(data), {48, 1}, layout).to_host(layout) == expected);
  }
}

TEST_CASE("a product goes to a row-major view as one call", "[foreign]") {
  Arena arena("raw");
  const Mat a = whole<double>({3, 4}, 1);
  const Mat b = whole<double>({4, 5}, 2);
  const View<double> c = view_of(raw_copy(arena, Mat::ones({15, 1})), {3, 5}, Layout::row_major);
  CHECK(record([&] { c = a * b + 3 * c; }).calls() == Calls{"gemm TT 5x3x4 alpha=1 beta=3"});
}

TEST_CASE("views that were made separately alias as safely as views of one matrix", "[foreign]") {
  std::mt19937 random(7);
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  Arena arena("raw");
  for (unsigned round = 0; round < 300; ++round) {
    const Index n = round % 10 == 0 ? 40 : 2 + below(4);
    const Shape shape{n, n, 1 + below(2)};
    Mat own = whole<double>({(2 * n + 3) * (n + 1) * 2, 1}, round);
    double* data = round % 3 == 0 ? own.data() : raw_copy(arena, own);
    const auto any_view = [&] {
      const Index inner = 1 + below(4) / 3;
      const Index outer = inner * n + below(2);
      const Strides strides = below(2) == 0 ? Strides{inner, outer, outer * n} : Strides{outer, inner, outer * n};
      return view_of(data + below(3), shape, strides);
    };
    const View<double> a = any_view(), b = any_view(), c = any_view();
    const auto formula = [kind = below(6)](ConstView<double> x, ConstView<double> y,
                                           ConstView<double> z) -> Expr<double> {
      if (kind == 0) return x * y;
      if (kind == 1) return x * transpose(x) + y;
      if (kind == 2) return z - 2 * x * y;
      if (kind == 3) return x + transpose(y);
      return kind == 4 ? hadamard(x, y) + z : Expr<double>(x);
    };
    const Mat expected = formula(eval(a), eval(b), eval(c));
    CAPTURE(round);
    if (round % 4 == 0) {
      record([&] { c = formula(a, b, c); }).run();
    } else {
      c = formula(a, b, c);
    }
    REQUIRE(same(c, expected));
  }
}

TEST_CASE("views of one memory as two types alias safely", "[foreign]") {
  using C = std::complex<double>;
  Arena arena("raw");
  const Matrix<C> z = whole<C>({5000, 1}, 1);
  C* data = raw_copy(arena, z);
  const View<double> parts = view_of(reinterpret_cast<double*>(data) + 5000, z.shape(), Layout::col_major);
  parts = imag(view_of(data, z.shape(), Layout::col_major));
  CHECK(same(parts, imag(z)));
}

TEST_CASE("solvers, decompositions and reductions take any strides", "[foreign]") {
  Arena arena("raw");
  for (const Index n : {3, 70}) {
    const double* data = raw_copy(arena, gaussian<double>({4 * n * n, 1}, 1));
    for (const Strides strides : {Strides{n, 1, n * n}, Strides{2, 2 * n, 1}, Strides{1, n, 0}}) {
      const ConstView<double> a = view_of(data, {n, n, 2}, strides);
      const ConstView<double> b = view_of(data, {n, 2}, Strides{0, 1, 0});
      CHECK(close(solve(a, b), solve(eval(a), eval(b)), 1e4));
      CHECK(close(inverse(a), inverse(eval(a)), 1e4));
      CHECK(close_each(det(a), det(eval(a)), 1e4));
      CHECK(close(a * b, eval(a) * eval(b), 100));
      CHECK(close(qr(a).r, qr(eval(a)).r, 1e4));
      CHECK(close(svdvals(a), svdvals(eval(a)), 1e4));
      CHECK(close(lstsq(a, b), lstsq(eval(a), eval(b)), 1e4));
      CHECK(close(solve_triangular(a, b, Triangle::upper), solve_triangular(eval(a), eval(b), Triangle::upper), 1e4));
      CHECK(same(kron(a, b), kron(eval(a), eval(b))));
      CHECK(same(max(a, Axis::each_row), max(eval(a), Axis::each_row)));
    }
  }
}

TEST_CASE("a write through one view makes expressions of its aliases stale", "[foreign]") {
  Arena arena("raw");
  Mat own = Mat::ones({8, 1});
  for (double* data : {raw_copy(arena, own), own.data()}) {
    const auto part = [&](Index first) { return view_of(data + first, {4, 1}, Layout::col_major); };
    const Expr<double> early = part(0) + 1;
    part(3) = 5;
    CHECK_REFUSED(eval(early), StaleExpression, "written");

    const Graph step = record([&] { part(2) = 7; });
    const Expr<double> later = part(0) + 1;
    step.run();
    CHECK_REFUSED(eval(later), StaleExpression, "written");
  }

  double* data = raw_copy(arena, Mat::ones({8, 1}));
  const Expr<double> apart = view_of(data, {4, 1}, Layout::col_major) + 1;
  view_of(data + 4, {4, 1}, Layout::col_major) = 5;
  CHECK(same(apart, Mat::constant({4, 1}, 2)));
}

TEST_CASE("a graph keeps the order of steps that meet through aliases", "[foreign]") {
  Arena arena("raw");
  const Index n = current_device().is_gpu() ? 1500 : 20;
  const Mat a = Mat::ones({n, n});
  double* data = raw_copy(arena, Mat::zeros({n, n}));
  Mat last = Mat::zeros({1, 1});
  record([&] {
    view_of(data, {n, n}, Layout::col_major) = a * a;
    last = view_of(data + n * n - 1, {1, 1}, Layout::col_major) + 1;
  }).run();
  CHECK(same(last, n + 1));
}

TEST_CASE("a view of a matrix's own pointer is a view of that matrix", "[foreign]") {
  auto a = std::make_unique<Mat>(Mat{{1, 2}, {3, 4}});
  const View<double> alias = view_of(a->data(), {2, 2}, Layout::row_major);
  *a = alias * *a;
  CHECK(same(*a, Rows{{10, 14}, {14, 20}}));
  CHECK_REFUSED(view_of(a->data() + 1, {2, 2}, Layout::col_major), ShapeError, "view_of", "bytes");
  SECTION("which it keeps alive") {
    a.reset();
    const Mat next = Mat::zeros({2, 2});
    CHECK(same(alias, Rows{{10, 14}, {14, 20}}));
  }
  SECTION("and whose new shape it notices") {
    *a = Mat::ones({3, 3});
    CHECK_REFUSED(eval(alias), StaleExpression, "changed its shape");
  }
}

TEST_CASE("threads make and use views of their own parts of one buffer", "[foreign]") {
  Arena arena("raw");
  double* data = raw_copy(arena, Mat::zeros({3, 4}));
  const auto count_up = [data, device = current_device()](Index col) {
    const auto column = [&] { return view_of(data + 3 * col, {3, 1}, Layout::col_major, {}, device); };
    for (int i = 0; i < 200; ++i) column() = column() + col;
  };
  std::vector<std::future<void>> threads;
  for (Index col = 0; col < 4; ++col) threads.push_back(std::async(std::launch::async, count_up, col));
  for (std::future<void>& thread : threads) thread.get();
  CHECK(same(view_of(data, {3, 4}, Layout::col_major), broadcast(Mat{{0, 200, 400, 600}}, {3, 4})));
}

TEST_CASE("a span may be the memory of the view that it is copied to or from", "[foreign]") {
  std::vector<double> values{1, 2, 3, 4, 5, 6, 7, 8};
  view_of(values.data(), {2, 3}, Layout::col_major, {}, Device::cpu()).copy_to(values, Layout::col_major, 3);
  CHECK(values == std::vector<double>{1, 2, 3, 3, 4, 6, 5, 6});
  view_of(&values[2], {2, 3}, Layout::col_major, {}, Device::cpu()).copy_from(values, Layout::col_major, 3);
  CHECK(values == std::vector<double>{1, 2, 1, 2, 3, 4, 5, 6});
}

TEST_CASE("view_of refuses what it cannot view", "[foreign]") {
  Arena arena("raw");
  double* data = raw_copy(arena, Mat::ones({12, 1}));
  constexpr Layout by_columns = Layout::col_major;
  double* const null = nullptr;
  CHECK(view_of(null, {0, 3}, by_columns).shape() == Shape{0, 3});
  CHECK_REFUSED(view_of(null, {2, 3}, by_columns), ImportError, "view_of", "null", "2x3");
  CHECK_REFUSED(view_of(reinterpret_cast<std::complex<double>*>(data + 1), {1, 1}, by_columns), ImportError, "aligned",
                "16 bytes");
  CHECK_REFUSED(view_of(data, {3, 2}, by_columns, 2), ShapeError, "leading dimension is 2", "at least 3");
  CHECK_REFUSED(view_of(data, {2, 3}, Layout::row_major, 2), ShapeError, "leading dimension is 2", "at least 3");
  CHECK_REFUSED(view_of(data, {-2, 3}, by_columns), ShapeError, "negative extent");
  CHECK_REFUSED(view_of(data + 6, {2, 3}, Strides{1, -2, 0}), ShapeError, "-2", "negative");
  CHECK_REFUSED(view_of(data, {2, 3, 2}, Strides{1, 2, 5}), ShapeError, "overlap", "const");
  CHECK_REFUSED(view_of(data, {2, 3}, Strides{1, Index{1} << 62, 0}), ShapeError, "overflows");
  CHECK_REFUSED(view_of(data, {1, 1}, by_columns, {}, Device::cuda(99)), DeviceError, "cuda:99");

  const auto guarded = reserve<double>(1 << 15, PROT_NONE);
  CHECK_REFUSED(view_of(guarded.get(), {1, 1}, by_columns, {}, Device::cpu()), DeviceError, "host cannot read");
  REQUIRE(mprotect(guarded.get(), 1 << 16, PROT_READ) == 0);
  CHECK_REFUSED(view_of(guarded.get(), {1 << 15, 1}, by_columns, {}, Device::cpu()), ShapeError, "ends before");
}

TEST_CASE("view_of refuses the memory of another device", "[foreign]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  std::vector<double> values(4);
  Mat a = Mat::ones({2, 2});
  CHECK_REFUSED(view_of(values.data(), {2, 2}, Layout::col_major), DeviceError, "host memory", "cuda:");
  CHECK_REFUSED(view_of(a.data(), {2, 2}, Layout::col_major, {}, Device::cpu()), DeviceError, "GPU", "cpu");
  if (gpu_count() < 2) CAYLEY_SKIP("the rest needs two GPUs");
  const Device other = Device::cuda(current_device().index() == 0 ? 1 : 0);
  CHECK_REFUSED(view_of(a.data(), {2, 2}, Layout::col_major, {}, other), DeviceError, "the memory of cuda:");
}

CAYLEY_TEST_ALL("host_gemm takes every layout and op", "[host_product]") {
  const OnRoute on(GENERATE(Route::fastest, Route::vendor));
  using T = TestType;
  const Matrix<T> a = whole<T>({5, 7}, 1), b = whole<T>({7, 3}, 2), c = whole<T>({5, 3}, 3);
  const T alpha = number<T>(2, 1), beta = number<T>(-3, 2);
  std::array<std::vector<T>, 3> memory;
  unsigned layouts = 0;
  for (const Op op_a : all_ops) {
    for (const Op op_b : all_ops) {
      for (const Layout layout_c : all_layouts) {
        CAPTURE(op_a, op_b, ++layouts);
        const View<T> result = on_host(memory[2], c, layout_c);
        host_gemm(alpha, on_host(memory[0], eval(with_op(a, op_a)), all_layouts[layouts / 2 % 2]), op_a,
                  on_host(memory[1], eval(with_op(b, op_b)), all_layouts[layouts / 4 % 2]), op_b, beta, result);
        CHECK(same(result, alpha * a * b + beta * c));
      }
    }
  }
}

TEST_CASE("host_gemm follows gemm's rules", "[host_product]") {
  const OnRoute on(GENERATE(Route::fastest, Route::vendor));
  const std::vector<Device> devices{current_device()};
  const OnDevice on_cpu(Device::cpu());
  const Mat a = whole<double>({4, 4, 2}, 1);
  const Mat b = whole<double>({4, 4}, 2);
  const Mat nan = Mat::constant(a.shape(), not_a_number);
  Mat c = nan;
  const Expr<double> earlier = c + 1;
  host_gemm(1, a, Op::none, b, Op::none, 0, c, devices);
  CHECK(same(c, a * b));
  CHECK_REFUSED(eval(earlier), StaleExpression, "written");
  host_gemm(0, nan, Op::none, b, Op::none, 2, c, devices);
  host_gemm(1, Mat::ones({4, 0}), Op::none, Mat::ones({0, 4}), Op::none, 3, c, devices);
  CHECK(same(c, 6 * a * b));
  c = a;
  host_gemm(1, c, Op::none, c, Op::transpose, 1, c, devices);
  CHECK(same(c, a * transpose(a) + a));
  CHECK(same(host_product(a + 1, b.diagonal(), devices), (a + 1) * b.diagonal()));
  CHECK(host_product(Mat(), Mat::ones({0, 3}), devices).shape() == Shape{0, 3});

  CHECK_REFUSED(host_product(a, b.row(0), devices), ShapeError, "host_product", "1x4");
  CHECK_REFUSED(host_gemm(1, a, Op::none, b, Op::none, 0, c.page(0), devices), ShapeError, "host_gemm", "4x4x2");
  CHECK_REFUSED(host_product(a, b, {}), DeviceError, "empty");
  CHECK_REFUSED(host_product(a, b, {devices[0], devices[0]}), DeviceError, "twice");
  CHECK_REFUSED(host_product(a, b, {Device::cuda(99)}), DeviceError, "cuda:99");
  CHECK_REFUSED(record([&] { c = host_product(a, b, devices); }), RecordingError, "host_product");
  if (!devices[0].is_gpu()) return;
  CHECK_REFUSED(host_product(a, b.to(devices[0]), devices), DeviceError, "B is on cuda:");
  CHECK_REFUSED(host_product(a, b, {devices[0], Device::cpu()}), DeviceError, "CPU cannot share");
}

TEST_CASE("a host product may have several tiles, long extents and a 64-bit pitch", "[host_product]") {
  const OnRoute on(GENERATE(Route::fastest, Route::vendor));
  std::vector<Device> devices{current_device()};
  for (int index = 0; devices[0].is_gpu() && index < gpu_count(); ++index) {
    if (index != devices[0].index()) devices.push_back(Device::cuda(index));
  }
  const OnDevice on_cpu(Device::cpu());
  const auto digits = [](const Shape& shape, unsigned seed) -> Mat { return floor(9 * Mat::uniform(shape, seed)); };
  const Index lengthy = (1 << 20) + 5;
  for (const auto& [m, n, k] : {Shape{8200, 3, 300}, {3, 8200, 2}, {lengthy, 2, 1}, {1, lengthy, 2}, {2, 2, lengthy}}) {
    const Mat a = digits({m, k}, 1), b = digits({k, n}, 2);
    CHECK(norm(host_product(a, b, devices) - a * b).value() == 0);
  }

  const Index pitch = (Index{1} << 31) + 8;
  const auto memory = reserve<float>(2 * pitch + (8 << 19));
  if (!memory) CAYLEY_SKIP("the rest needs 17 GiB of address space");
  const View<float> wide = view_of(memory.get(), {4, 2}, Layout::col_major, pitch);
  wide = Matrix<float>{{1, 2}, {3, 4}, {1, 1}, {1, 1}};
  const View<float> top = wide.block(0, 0, 2, 2);
  host_gemm(1, top, Op::none, top, Op::none, 1, wide.block(2, 0, 2, 2), devices);
  CHECK(same(wide, Rows{{1, 2}, {3, 4}, {8, 11}, {16, 23}}));

  // Its second tile starts 2³² entries after its first.
  const View<float> spread = view_of(memory.get(), {2, 8200}, Layout::col_major, 1 << 19);
  spread = cast<float>(digits({2, 8200}, 3));
  CHECK(same(host_product(spread, transpose(spread), devices), eval(spread) * transpose(eval(spread))));
}

}  // namespace cayley::test
