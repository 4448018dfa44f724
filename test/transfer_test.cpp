// Copies between host memory and a device, and between devices.
#include <numeric>

#include "support/suite.hpp"

namespace cayley::test {

namespace {

/// Host memory with `gap` entries of −77 after each row or column but the last.
template <class T>
std::vector<T> laid_out(const Reference& a, Layout layout, Index gap) {
  const Reference lines = layout == Layout::row_major ? transpose(a) : a;
  const Reference padded = vconcat(lines, Reference::constant({gap, lines.cols()}, -77));
  std::vector<T> result;
  for (const Complex value : padded.values()) result.push_back(number<T>(value.real(), value.imag()));
  result.resize(result.size() - static_cast<std::size_t>(gap));
  return result;
}

}  // namespace

CAYLEY_TEST_ALL("host data keeps its layout and leading dimension", "[transfer]") {
  using T = TestType;
  for (const Shape shape : {Shape{1, 1}, Shape{1, 9}, Shape{9, 1}, Shape{3, 5}, Shape{5, 3, 4}, Shape{131, 67, 2}}) {
    for (const Layout layout : all_layouts) {
      for (const Index gap : {0, 3}) {
        CAPTURE(shape, layout, gap);
        const Reference values = whole(shape, 1, field_of<T>);
        const std::vector<T> memory = laid_out<T>(values, layout, gap);
        const auto leading =
            gap == 0 ? std::optional<Index>() : gap + (layout == Layout::row_major ? shape.cols : shape.rows);
        CHECK(same(Matrix<T>::from_host(memory, shape, layout, leading), values));

        auto outer = Matrix<T>::ones({shape.rows + 2, shape.cols + 3, shape.pages});
        const Reference before = host(outer);
        View<T> part = outer.block(1, 2, shape.rows, shape.cols);
        part.copy_from(memory, layout, leading);
        CHECK(same(outer, before.with(values, 1, 2)));

        std::vector<T> back(memory.size(), T(-77));
        part.copy_to(back, layout, leading);
        CHECK((back == memory));
      }
    }
  }
}

CAYLEY_TEST_ALL("a diagonal and an expression transfer too", "[transfer]") {
  using T = TestType;
  auto a = Matrix<T>::zeros({3, 3});
  std::vector<T> values{1, 2, 3};
  a.diagonal().copy_from(values, Layout::row_major);
  values.assign(3, T(0));
  CHECK(same(a, {{1, 0, 0}, {0, 2, 0}, {0, 0, 3}}));
  (-a.diagonal()).copy_to(values, Layout::col_major);
  CHECK(values == std::vector<T>{-1, -2, -3});
}

TEST_CASE("a transfer is whole on either side of each size at which its route changes", "[transfer]") {
  for (const Index bytes : {64 << 10, 2 << 20, 4 << 20}) {
    for (const Index count : {bytes / 4 - 1, bytes / 4, bytes / 4 + 1}) {
      CAPTURE(count);
      std::vector<float> memory(static_cast<std::size_t>(count + 1));
      std::ranges::iota(memory, count);
      const auto a = Matrix<float>::from_host(memory, {count + 1, 1}, Layout::col_major);
      for (const Index first : {0, 1}) {
        const std::vector<float> part = a.block(first, 0, count, 1).to_host(Layout::col_major);
        CHECK(std::ranges::equal(part, std::span(memory).subspan(first, count)));
      }
    }
  }
}

TEMPLATE_TEST_CASE("tens of MiB transfer in either layout", "[transfer][large]", float, std::complex<double>) {
  using T = TestType;
  // About 40 MiB each, and few enough entries that a float tells them apart.
  constexpr Index count = Index{40 << 20} / sizeof(T);
  for (const Shape shape :
       {Shape{1531, count / 1531}, Shape{count / 3, 3}, Shape{3, count / 3}, Shape{7, 5, count / 35}}) {
    std::vector<T> memory(static_cast<std::size_t>(shape.rows * shape.cols * shape.pages));
    std::ranges::iota(memory, 0);
    auto outer = Matrix<T>::zeros({shape.rows + 1, shape.cols + 1, shape.pages});
    auto dense = Matrix<T>::zeros(shape);
    for (const View<T>& target : {View<T>(dense), outer.block(1, 1, shape.rows, shape.cols)}) {
      for (const Layout layout : all_layouts) {
        CAPTURE(shape, layout, target.leading_dimension());
        std::vector<T> reused = memory;
        target.copy_from(reused, layout);
        reused.assign(reused.size(), T(-1));  // At once, while a staged copy may still be under way.
        target.copy_to(reused, layout);
        CHECK((reused == memory));

        // A round trip would hide the same mistake made both ways, so read across the layout too.
        const bool by_rows = layout == Layout::row_major;
        CHECK((transpose(target).to_host(by_rows ? Layout::col_major : Layout::row_major) == memory));
        const Index last_page = (shape.pages - 1) * shape.rows * shape.cols;
        const Index position = by_rows ? (shape.rows - 1) * shape.cols + 1 : shape.rows - 1 + shape.rows;
        CHECK(target.at(shape.rows - 1, 1, shape.pages - 1) == memory[last_page + position]);
      }
    }
    CHECK(norm(outer.row(0)).to_host() == std::vector<Real<T>>(shape.pages));
  }
}

TEST_CASE("a large transfer skips the gaps of a leading dimension", "[transfer][large]") {
  const Reference values = whole({1777, 2051}, 1, Field::real);
  for (const Layout layout : all_layouts) {
    const std::vector<double> memory = laid_out<double>(values, layout, 5);
    const Index leading = 5 + (layout == Layout::row_major ? values.cols() : values.rows());
    const Mat a = Mat::from_host(memory, values.shape(), layout, leading);
    CHECK(same(a, values));
    std::vector<double> back(memory.size(), -77);
    a.copy_to(back, layout, leading);
    CHECK((back == memory));
  }
}

CAYLEY_TEST_ALL("a copy to the same device is independent", "[transfer]") {
  auto a = whole<TestType>({3, 4}, 1);
  const Reference before = host(a);
  const auto copy = a.to(current_device());
  a.fill(0);
  CHECK(same(copy, before));
}

CAYLEY_TEST_ALL("matrices move between devices, and results stay with their operands", "[transfer][devices]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("needs a GPU as the second device");
  const auto a = whole<TestType>({5, 4, 2}, 1);
  const auto on_cpu = a.block(1, 1, 3, 2).to(Device::cpu());
  CHECK(on_cpu.device() == Device::cpu());
  CHECK(same(on_cpu, a.block(1, 1, 3, 2)));
  CHECK(eval(transpose(on_cpu) * on_cpu).device() == Device::cpu());
  CHECK(sum(on_cpu).device() == Device::cpu());
  CHECK(sum(on_cpu).to(current_device()).device() == current_device());
  CHECK(same(transpose(on_cpu).to(current_device()), transpose(on_cpu)));

  Matrix<TestType> follows = a;
  follows = on_cpu;
  CHECK(follows.device() == Device::cpu());
  CHECK_REFUSED(a.block(1, 1, 3, 2) + on_cpu, DeviceError, "operator+", "cpu", "cuda");
  CHECK_REFUSED(a.block(0, 0, 3, 3) * on_cpu, DeviceError, "operator*", "cpu", "cuda");
  CHECK_REFUSED(solve(a.block(0, 0, 3, 3), on_cpu), DeviceError, "solve", "cpu", "cuda");
}

TEST_CASE("the current device can be changed, but only to one that exists", "[devices]") {
  const Device before = current_device();
  CHECK(Device::cpu().name() == "cpu");
  CHECK(before.name().starts_with(before.is_gpu() ? "cuda:" : "cpu"));
  {
    const OnDevice cpu(Device::cpu());
    CHECK(Mat::ones({2, 2}).device() == Device::cpu());
  }
  const Device missing = Device::cuda(gpu_count());
  const std::string name = "cuda:" + std::to_string(gpu_count());
  CHECK_REFUSED(set_device(missing), DeviceError, name);
  CHECK_REFUSED(missing.name(), DeviceError, name);
  CHECK_REFUSED(Mat::ones({2, 2}).to(missing), DeviceError, name);
  CHECK(Mat::ones({2, 2}).device() == before);
}

}  // namespace cayley::test
