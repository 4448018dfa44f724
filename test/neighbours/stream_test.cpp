// Work on a program's own streams. Each test holds a stream up, so that a missing wait shows as an old value.
#include <cuda_runtime_api.h>

#include <chrono>
#include <future>
#include <thread>

#include "support/suite.hpp"

namespace cayley::test {
namespace {

class OwnStream {
 public:
  OwnStream() {
    require(cudaSetDevice(current_device().index()));
    require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
  ~OwnStream() { (void)cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }

  /// Catch2's assertions are not for other threads.
  static void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }

 private:
  cudaStream_t stream_ = nullptr;
};

void hold_up(cudaStream_t stream) {
  const auto sleep = [](void* /*unused*/) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  OwnStream::require(cudaLaunchHostFunc(stream, sleep, nullptr));
}

/// Stands for the program's own kernel.
void copy_on(cudaStream_t stream, const View<double>& to, const ConstView<double>& from) {
  OwnStream::require(
      cudaMemcpyAsync(to.data(), from.data(), from.size() * sizeof(double), cudaMemcpyDeviceToDevice, stream));
}

void copy_late(cudaStream_t stream, const View<double>& to, const ConstView<double>& from) {
  hold_up(stream);
  copy_on(stream, to, from);
}

}  // namespace

TEST_CASE("on the CPU a stream scope does nothing", "[stream]") {
  const OnDevice on_cpu(Device::cpu());
  const StreamScope scope(cudaStreamPerThread);
  CHECK(current_stream() == nullptr);
  CHECK(same(Mat::ones({2, 2}) * Mat::ones({2, 1}), Rows{{2}, {2}}));
}

TEST_CASE("a recording refuses streams", "[stream]") {
  CHECK_REFUSED(record([] { const StreamScope scope(nullptr); }), RecordingError, "StreamScope", "replay");
  CHECK_REFUSED(record([] { (void)current_stream(); }), RecordingError, "current_stream", "replay");
}

TEST_CASE("every kind of work takes its place in the stream", "[stream]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  const OwnStream own;
  const Index n = 600;
  const Mat source = gaussian<double>({n, n}, 1);
  const std::vector<double> values = eval(source + 1).to_host(Layout::col_major);
  Mat a = Mat::zeros({n, n}), b = a, seen = a;
  const Graph step = record([&] { b = a * a; });
  const std::vector<std::function<void()>> statements{
      [&] { b = a * a; },
      [&] { b = tanh(a) + 1; },
      [&] { b = try_inverse(a).x; },
      [&] { step.run(); },
      [&] { record([&] { b = a + transpose(a); }).run(); },
      [&] { b.copy_from(a.to_host(Layout::col_major), Layout::col_major); },
      [&] {
        a.copy_from(values, Layout::col_major);
        b = a;
      }};
  for (cudaStream_t stream : {cudaStream_t{own}, cudaStream_t{}, cudaStreamPerThread, current_stream()}) {
    for (const Route route : {Route::fastest, Route::vendor}) {
      const OnRoute on_route(route);
      for (const auto& statement : statements) {
        CAPTURE(stream, route, &statement - statements.data());
        a = source;
        statement();
        const Mat expected = b;
        a.fill(0);
        b.fill(0);
        {
          const StreamScope scope(stream);
          CHECK(current_stream() == stream);
          copy_late(stream, a, source);
          statement();
          copy_on(stream, seen, b);
        }
        CHECK(norm(seen - expected).value() <= 1e-9 * norm(expected).value());
      }
    }
  }
}

TEST_CASE("a scope's stream follows earlier work, and later work follows it", "[stream]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  const OwnStream outer, inner;
  // Loading a kernel waits for the GPU, which would hide a missing wait in the first round.
  for (int round = 0; round < 2; ++round) {
    Mat a = Mat::zeros({8, 8}), b = a, c = a, d = a;
    hold_up(current_stream());
    a.fill(1);
    {
      const StreamScope outer_scope(outer);
      copy_on(outer, b, a);
      hold_up(outer);
      copy_on(outer, c, b);
      {
        const StreamScope inner_scope(inner);
        copy_on(inner, d, c);
        b.fill(0);
        copy_late(inner, b, d);
      }
      CHECK(current_stream() == outer);
      copy_on(outer, a, b);
      c.fill(0);
      copy_late(outer, c, a);
    }
    CHECK(same(c, Mat::ones({8, 8})));
  }
}

TEST_CASE("memory that a stream still uses is not given to another thread", "[stream]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  const OwnStream own;
  for (const Index n : {8, 8, 1100, 1100}) {  // Either side of the largest block that the host keeps.
    Mat seen = Mat::zeros({n, n});
    trim_memory();
    const StreamScope scope(own);
    copy_late(own, seen, Mat::ones({n, n}));
    std::thread([n, device = current_device()] {
      set_device(device);
      (void)Mat::constant({n, n}, 7);
    }).join();
    CHECK(max(abs(seen - 1)).value() == 0);
  }
}

TEST_CASE("threads work on streams of their own at once", "[stream]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  const auto worst_error = [device = current_device()](unsigned seed) {
    set_device(device);
    const OwnStream own;
    std::optional<StreamScope> scope;
    if (seed != 0) scope.emplace(own);
    const Mat a = Mat::normal({150, 150}, seed) + 40 * eye;
    Mat x = Mat::zeros({150, 150});
    Scalar<double> worst = 0.0;
    for (int i = 0; i < 50; ++i) {
      copy_on(current_stream(), x, try_inverse(a + i).x);
      worst += norm((a + i) * x - eye);
    }
    return worst.value();
  };
  std::vector<std::future<double>> errors;
  for (unsigned seed = 0; seed < 4; ++seed) errors.push_back(std::async(std::launch::async, worst_error, seed));
  for (std::future<double>& error : errors) CHECK(error.get() < 1e-6);
}

TEST_CASE("a stream that is being captured is refused", "[stream]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  const OwnStream own;
  Mat a = Mat::ones({2, 2});
  {
    const StreamScope scope(own);
    OwnStream::require(cudaStreamBeginCapture(own, cudaStreamCaptureModeRelaxed));
    CHECK_REFUSED(StreamScope(own), DeviceError, "captured", "record");
    CHECK_REFUSED(a.fill(2), DeviceError, "captured", "record");
    cudaGraph_t graph = nullptr;
    OwnStream::require(cudaStreamEndCapture(own, &graph));
    OwnStream::require(cudaGraphDestroy(graph));
  }
  CHECK(same(a, Mat::ones({2, 2})));
}

TEST_CASE("Cayley's own stream is refused while it is being captured", "[stream]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  Mat a = Mat::ones({2, 2});
  OwnStream::require(cudaStreamBeginCapture(current_stream(), cudaStreamCaptureModeRelaxed));
  CHECK_REFUSED(a.fill(2), DeviceError, "captured", "record");
  CHECK_REFUSED(Mat::zeros({1100, 1100}), DeviceError, "captured", "record");
  cudaGraph_t graph = nullptr;
  OwnStream::require(cudaStreamEndCapture(current_stream(), &graph));
  OwnStream::require(cudaGraphDestroy(graph));
  CHECK(same(a, Mat::ones({2, 2})));
}

TEST_CASE("a thread computes while another captures a graph of its own", "[stream]") {
  if (!current_device().is_gpu()) CAYLEY_SKIP("this needs a GPU");
  const OwnStream own;
  const auto compute = [device = current_device()] {
    set_device(device);
    return sum(inverse(2 * Mat::identity(1100))).value();
  };
  OwnStream::require(cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal));
  std::future<double> total = std::async(std::launch::async, compute);
  total.wait();
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(own, &graph) == cudaSuccess);
  (void)cudaGraphDestroy(graph);
  CHECK(total.get() == 550);
}

}  // namespace cayley::test
