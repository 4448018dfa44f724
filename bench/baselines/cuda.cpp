// The baselines on a GPU: direct calls, on a stream of their own.
#include <algorithm>
#include <bit>
#include <tuple>

#include "baselines/baseline.hpp"
#include "baselines/cuda_resources.hpp"

namespace bench {
namespace {

using namespace cuda;

template <class T>
using Native = std::tuple_element_t<type_index<T>, std::tuple<float, double, cuComplex, cuDoubleComplex>>;

/// The one of the S, D, C and Z routines that takes T.
template <class T, class... Routine>
auto pick(Routine*... routine) {
  return std::get<type_index<T>>(std::tuple(routine...));
}

cublasOperation_t flag(cy::Op op) { return op == cy::Op::none ? CUBLAS_OP_N : CUBLAS_OP_T; }

/// A matrix as the vendor's calls take it. N is const for one that is only read.
template <class N>
struct Raw {
  template <cy::MatrixLike A>
  explicit Raw(A& a)
      : data(reinterpret_cast<N*>(a.data())),
        rows(narrow(a.rows())),
        cols(narrow(a.cols())),
        pages(narrow(a.pages())),
        ld(narrow(a.leading_dimension())),
        stride(a.page_stride()) {}

  N* data;
  int rows, cols, pages, ld;
  Index stride;
};

template <class T>
Call lu_of_one(Raw<Native<T>> a, Raw<Native<T>> x, LuGoal goal) {
  const auto workspace_size = pick<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize,
                                      cusolverDnCgetrf_bufferSize, cusolverDnZgetrf_bufferSize);
  const auto getrf = pick<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf);
  const auto getrs = pick<T>(cusolverDnSgetrs, cusolverDnDgetrs, cusolverDnCgetrs, cusolverDnZgetrs);

  const Stream stream = make_stream();
  const auto solver = make_solver(stream);
  const int n = a.rows;
  int size = 0;
  check(workspace_size(solver.get(), n, n, a.data, a.ld, &size));
  const auto workspace = allocate<Native<T>>(size);
  const auto pivots = allocate<int>(n);
  const auto info = allocate<int>(1);
  return call_on(stream, goal == LuGoal::factors ? "getrf" : "getrf+getrs", [=] {
    check(getrf(solver.get(), n, n, a.data, a.ld, workspace.get(), pivots.get(), info.get()));
    if (goal == LuGoal::factors) return;
    check(getrs(solver.get(), CUBLAS_OP_N, n, x.cols, a.data, a.ld, pivots.get(), x.data, x.ld, info.get()));
  });
}

template <class T>
Call lu_of_batch(Raw<Native<T>> a, Raw<Native<T>> x, LuGoal goal) {
  const auto getrf = pick<T>(cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched, cublasZgetrfBatched);
  const auto getrs = pick<T>(cublasSgetrsBatched, cublasDgetrsBatched, cublasCgetrsBatched, cublasZgetrsBatched);
  const auto getri = pick<T>(cublasSgetriBatched, cublasDgetriBatched, cublasCgetriBatched, cublasZgetriBatched);

  const Stream stream = make_stream();
  const auto blas = make_blas(stream);
  const int n = a.rows;
  const auto as = page_pointers(a.data, a.stride, a.pages);
  const auto xs = page_pointers(x.data, x.stride, x.pages);
  const auto pivots = allocate<int>(Index{n} * a.pages);
  const auto infos = allocate<int>(a.pages);
  const char* name = goal == LuGoal::factors   ? "getrfBatched"
                     : goal == LuGoal::inverse ? "getrf+riBatch"
                                               : "getrf+rsBatch";
  Call factored = call_on(stream, name, [=] {
    check(getrf(blas.get(), n, as.get(), a.ld, pivots.get(), infos.get(), a.pages));
    if (goal == LuGoal::inverse) {
      check(getri(blas.get(), n, as.get(), a.ld, pivots.get(), xs.get(), x.ld, infos.get(), a.pages));
    } else if (goal == LuGoal::solution) {
      int info_on_host = 0;
      check(getrs(blas.get(), CUBLAS_OP_N, n, x.cols, as.get(), a.ld, pivots.get(), xs.get(), x.ld, &info_on_host,
                  a.pages));
    }
  });
  constexpr int largest_for_matinv = 32;
  if (goal != LuGoal::inverse || n > largest_for_matinv) return factored;

  // Either way to invert is the faster at some sizes.
  const auto matinv = pick<T>(cublasSmatinvBatched, cublasDmatinvBatched, cublasCmatinvBatched, cublasZmatinvBatched);
  const Call direct = call_on(stream, "matinvBatched", [=] {
    check(matinv(blas.get(), n, as.get(), a.ld, xs.get(), x.ld, infos.get(), a.pages));
  });
  const auto seconds = [](const Call& call) { return std::min({sample(call), sample(call), sample(call)}); };
  const double direct_seconds = seconds(direct);
  return direct_seconds < seconds(factored) ? direct : factored;
}

template <class T>
class CudaBaseline final : public Baseline<T> {
  using In = typename Baseline<T>::In;
  using Out = typename Baseline<T>::Out;
  using N = Native<T>;

 public:
  [[nodiscard]] Call product(T alpha_value, In a_view, cy::Op op_a, In b_view, cy::Op op_b, T beta_value,
                             Out result) const override {
    const Raw<const N> a(a_view);
    const Raw<const N> b(b_view);
    const Raw<N> c(result);
    const auto alpha = std::bit_cast<N>(alpha_value);
    const auto beta = std::bit_cast<N>(beta_value);
    const cublasOperation_t op = flag(op_a);
    const int inner = op_b == cy::Op::none ? b.rows : b.cols;
    const Stream stream = make_stream();
    const auto blas = make_blas(stream);

    if (c.pages > 1) {
      const auto gemm = pick<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched, cublasCgemmStridedBatched,
                                cublasZgemmStridedBatched);
      return call_on(stream, "gemmBatched", [=] {
        check(gemm(blas.get(), op, flag(op_b), c.rows, c.cols, inner, &alpha, a.data, a.ld, a.stride, b.data, b.ld,
                   b.stride, &beta, c.data, c.ld, c.stride, c.pages));
      });
    }
    if (c.cols == 1 && op_b == cy::Op::none) {
      const auto gemv = pick<T>(cublasSgemv, cublasDgemv, cublasCgemv, cublasZgemv);
      return call_on(stream, "gemv", [=] {
        check(gemv(blas.get(), op, a.rows, a.cols, &alpha, a.data, a.ld, b.data, 1, &beta, c.data, 1));
      });
    }
    const auto gemm = pick<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm);
    return call_on(stream, "gemm", [=] {
      check(gemm(blas.get(), op, flag(op_b), c.rows, c.cols, inner, &alpha, a.data, a.ld, b.data, b.ld, &beta, c.data,
                 c.ld));
    });
  }

  [[nodiscard]] Call sum(T alpha_value, In a_view, T beta_value, In b_view, cy::Op op_b, Out result) const override {
    const Raw<const N> a(a_view);
    const Raw<const N> b(b_view);
    const Raw<N> c(result);
    const auto alpha = std::bit_cast<N>(alpha_value);
    const auto beta = std::bit_cast<N>(beta_value);
    const auto geam = pick<T>(cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam);
    const Stream stream = make_stream();
    const auto blas = make_blas(stream);

    // There is no batched geam, but the pages of an input are evenly spaced: untransposed, they are more columns.
    const int calls = op_b == cy::Op::none ? 1 : c.pages;
    const int cols = narrow(Index{c.cols} * c.pages / calls);
    return call_on(stream, "geam", [=] {
      for (int k = 0; k < calls; ++k) {
        check(geam(blas.get(), CUBLAS_OP_N, flag(op_b), c.rows, cols, &alpha, a.data + k * a.stride, a.ld, &beta,
                   b.data + k * b.stride, b.ld, c.data + k * c.stride, c.ld));
      }
    });
  }

  [[nodiscard]] Call lu(Out a, Out x, LuGoal goal) const override {
    return (a.pages() == 1 ? lu_of_one<T> : lu_of_batch<T>)(Raw<N>(a), Raw<N>(x), goal);
  }

  [[nodiscard]] Call copy(In from, Out to) const override {
    const Stream stream = make_stream();
    const std::size_t bytes = bytes_of<T>(to.shape());
    return call_on(stream, "device copy", [=, source = from.data(), destination = to.data()] {
      check(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDeviceToDevice, stream.get()));
    });
  }

  [[nodiscard]] Call transfer(std::span<T> host, Out matrix, Direction direction) const override {
    use_current_device();
    return call_on(nullptr, "cudaMemcpy", [=, device = matrix.data()] {
      check(direction == Direction::to_device
                ? cudaMemcpy(device, host.data(), host.size_bytes(), cudaMemcpyHostToDevice)
                : cudaMemcpy(host.data(), device, host.size_bytes(), cudaMemcpyDeviceToHost));
    });
  }
};

}  // namespace

template <cy::Element T>
const Baseline<T>& cuda_baseline() {
  static const CudaBaseline<T> instance;
  return instance;
}

template const Baseline<float>& cuda_baseline();
template const Baseline<double>& cuda_baseline();
template const Baseline<std::complex<float>>& cuda_baseline();
template const Baseline<std::complex<double>>& cuda_baseline();

}  // namespace bench
