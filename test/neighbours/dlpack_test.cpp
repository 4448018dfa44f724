// The bridge to DLPack.
#include "support/suite.hpp"

#if __has_include(<dlpack/dlpack.h>)
#include <cayley/dlpack.hpp>

namespace cayley::test {
namespace {

using Extents = std::vector<std::int64_t>;

/// Another library's tensor over the numbers from 0 to 23, which counts the calls of its deleter.
class Producer {
 public:
  explicit Producer(Extents shape, Extents strides = {}) : shape_(std::move(shape)), strides_(std::move(strides)) {
    auto* data = static_cast<double*>(arena_.allocate(24 * sizeof(double)));
    for (int i = 0; i < 24; ++i) view_of(data + i, {1, 1}, Layout::col_major) = i;
    const DLDevice device{current_device().is_gpu() ? kDLCUDA : kDLCPU, current_device().index()};
    const auto dimensions = static_cast<int>(shape_.size());
    tensor.dl_tensor = {data, device, dimensions, {kDLFloat, 64, 1}, shape_.data(), strides_.data(), 0};
    tensor.manager_ctx = &deletions;
    tensor.deleter = [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); };
  }

  DLManagedTensor tensor;
  int deletions = 0;

 private:
  Arena arena_{"producer"};
  Extents shape_, strides_;
};

Mat imported(Producer&& producer) { return from_dlpack<const double>(&producer.tensor); }

/// The shape and then the strides. It uses the tensor up.
Extents geometry(DLManagedTensor* managed) {
  const DLTensor& tensor = managed->dl_tensor;
  Extents all(tensor.shape, tensor.shape + tensor.ndim);
  all.insert(all.end(), tensor.strides, tensor.strides + tensor.ndim);
  managed->deleter(managed);
  return all;
}

}  // namespace

CAYLEY_TEST_ALL("a matrix goes out and comes back at the same address", "[dlpack]") {
  Matrix<TestType> a = whole<TestType>({4, 3, 2}, 1);
  const Matrix<TestType> before = a;
  DLManagedTensor* managed = to_dlpack(a.block(1, 0, 3, 3));
  const DLTensor& tensor = managed->dl_tensor;
  CHECK(tensor.data == a.data() + 1);
  CHECK(tensor.device.device_type == (a.device().is_gpu() ? kDLCUDA : kDLCPU));
  CHECK(tensor.dtype.code == (ComplexElement<TestType> ? kDLComplex : kDLFloat));
  CHECK(tensor.dtype.bits == 8 * sizeof(TestType));

  const View<TestType> back = from_dlpack<TestType>(managed);
  CHECK(back.data() == a.data() + 1);
  back = a.block(0, 0, 3, 3) * back;
  CHECK(same(a.block(1, 0, 3, 3), before.block(0, 0, 3, 3) * before.block(1, 0, 3, 3)));
}

TEST_CASE("to_dlpack describes the storage", "[dlpack]") {
  Mat a = Mat::ones({4, 3, 2});
  CHECK(geometry(to_dlpack(a)) == Extents{2, 4, 3, 12, 1, 4});
  CHECK(geometry(to_dlpack(a.page(1))) == Extents{4, 3, 1, 4});
  CHECK(geometry(to_dlpack(a.page(1), nullptr, 3)) == Extents{1, 4, 3, 12, 1, 4});
  CHECK(geometry(to_dlpack(a.page(1).row(2), nullptr, 1)) == Extents{3, 4});
  CHECK(geometry(to_dlpack(a.page(1).diagonal(), nullptr, 1)) == Extents{3, 5});
  CHECK(geometry(to_dlpack(transpose(a.page(0)))) == Extents{3, 4, 1, 3});
  CHECK(from_dlpack<double>(to_dlpack(Mat::ones({0, 3}))).shape() == Shape{0, 3});
  CHECK(from_dlpack<double>(to_dlpack(Mat())).shape() == Shape{0, 0});
  CHECK_REFUSED(to_dlpack(a, nullptr, 2), ShapeError, "to_dlpack", "4x3x2");
  CHECK_REFUSED(to_dlpack(a.page(0), nullptr, 1), ShapeError, "to_dlpack", "4x3");
  CHECK_REFUSED(to_dlpack(a, nullptr, 4), ShapeError, "to_dlpack", "4 dimensions");
  CHECK_REFUSED(record([&] { (void)to_dlpack(a); }), RecordingError, "stream");
}

TEST_CASE("a tensor keeps its memory whatever becomes of the matrix", "[dlpack]") {
  const std::size_t in_use = memory_stats().bytes_in_use;
  {
    Arena arena("lender");
    const Arena::Scope scope = arena.enter();
    auto a = std::make_unique<Mat>(Mat{{1, 2}, {3, 4}});
    DLManagedTensor* tensor = to_dlpack(*a);
    *a = Mat{{5, 6}, {7, 8}};
    SECTION("destroyed") { a.reset(); }
    SECTION("resized") { *a = Mat::ones({3, 3}); }
    SECTION("released") { arena.release(); }
    const Mat next = Mat::zeros({2, 2});
    CHECK(same(from_dlpack<double>(tensor), Rows{{5, 6}, {7, 8}}));
  }
  CHECK(memory_stats().bytes_in_use == in_use);
}

TEST_CASE("from_dlpack reads dimensions and strides as PyTorch means them", "[dlpack]") {
  CHECK(same(imported(Producer({})), 0));
  CHECK(same(imported(Producer({3})), Rows{{0}, {1}, {2}}));
  CHECK(same(imported(Producer({3}, {4})), Rows{{0}, {4}, {8}}));
  CHECK(same(imported(Producer({2, 3})), Rows{{0, 1, 2}, {3, 4, 5}}));
  CHECK(same(imported(Producer({2, 3}, {1, 4})), Rows{{0, 4, 8}, {1, 5, 9}}));
  CHECK(same(imported(Producer({2, 3}, {0, 1})), Rows{{0, 1, 2}, {0, 1, 2}}));
  CHECK(same(imported(Producer({1, 2}, {-99, 2})), Rows{{0, 2}}));
  CHECK(same(imported(Producer({4, 2, 3})).page(3), Rows{{18, 19, 20}, {21, 22, 23}}));
  CHECK(same(imported(Producer({4, 2, 3}, {1, 4, 8})).page(3), Rows{{3, 11, 19}, {7, 15, 23}}));

  Producer shifted({2});
  shifted.tensor.dl_tensor.byte_offset = 5 * sizeof(double);
  shifted.tensor.deleter = nullptr;
  CHECK(same(from_dlpack<double>(&shifted.tensor), Rows{{5}, {6}}));
}

TEST_CASE("a tensor is deleted once, when nothing needs it any more", "[dlpack]") {
  Producer producer({2, 2});
  Mat result = Mat::zeros({2, 2});
  {
    Graph step;
    {
      const Expr<double> twice = 2 * from_dlpack<double>(&producer.tensor);
      step = record([&] { result = twice; });
    }
    step.run();
    CHECK(producer.deletions == 0);
  }
  CHECK(producer.deletions == 1);
  CHECK(same(result, Rows{{0, 2}, {4, 6}}));

  Producer empty({0, 2});
  (void)from_dlpack<double>(&empty.tensor);
  CHECK(empty.deletions == 1);
}

TEST_CASE("a tensor that is refused stays the caller's", "[dlpack]") {
  Producer producer({2, 2}, {2, 1});
  DLManagedTensor* const managed = &producer.tensor;
  DLTensor& tensor = managed->dl_tensor;
  CHECK_REFUSED(from_dlpack<double>(static_cast<DLManagedTensor*>(nullptr)), ImportError, "null");
  CHECK_REFUSED(from_dlpack<float>(managed), ImportError, "holds float64", "float32");
  CHECK_REFUSED(from_dlpack<std::complex<float>>(managed), ImportError, "holds float64", "complex64");
  tensor.strides[0] = 0;
  CHECK_REFUSED(from_dlpack<double>(managed), ShapeError, "from_dlpack", "overlap");
  tensor.strides[0] = -2;
  CHECK_REFUSED(from_dlpack<const double>(managed), ShapeError, "from_dlpack", "negative");
  tensor.strides[0] = 2;
  tensor.byte_offset = 4;
  CHECK_REFUSED(from_dlpack<double>(managed), ImportError, "aligned");
  tensor.device.device_type = kDLROCM;
  CHECK_REFUSED(from_dlpack<double>(managed), DeviceError, "device type is 10");
  tensor.ndim = 4;
  CHECK_REFUSED(from_dlpack<double>(managed), ShapeError, "4 dimensions");
  tensor.dtype.lanes = 2;
  CHECK_REFUSED(from_dlpack<double>(managed), ImportError, "float64x2");
  CHECK(producer.deletions == 0);
}

TEST_CASE("what is const is read-only", "[dlpack]") {
#ifdef DLPACK_FLAG_BITMASK_READ_ONLY
  Mat a{{1, 2}, {3, 4}};
  CHECK(from_dlpack<double>(to_dlpack<DLManagedTensorVersioned>(a)).data() == a.data());
  DLManagedTensorVersioned* tensor = to_dlpack<DLManagedTensorVersioned>(std::as_const(a));
  CHECK(tensor->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  CHECK_REFUSED(from_dlpack<double>(tensor), ImportError, "read-only", "const");
  ++tensor->version.major;
  CHECK_REFUSED(from_dlpack<const double>(tensor), ImportError, "DLPack 2");
  --tensor->version.major;
  CHECK(same(from_dlpack<const double>(tensor), a));
#else
  CAYLEY_SKIP("this needs DLPack 1.0 or later");
#endif
}

}  // namespace cayley::test
#else
TEST_CASE("the bridge to DLPack", "[dlpack]") { CAYLEY_SKIP("this needs dlpack/dlpack.h, from libdlpack-dev"); }
#endif
