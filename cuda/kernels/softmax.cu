// A softmax in one kernel. A block or a cluster holds a line in its registers, or a block reads it twice.
#include "backend/element/functions.hpp"
#include "kernels/divisor.hpp"
#include "kernels/hopper.cuh"
#include "kernels/launch.cuh"
#include "kernels/warp.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda {
namespace {

constexpr int most_threads = 1024;

template <class T>
struct Lines {
  T* data;
  Index along, first, second;  ///< The strides within a line, and of the two dimensions that count the lines.
};

template <class T>
struct Job {
  Lines<const T> in;
  Lines<T> out;
  int length;
  unsigned lines;
  kernels::Divisor first_extent;
  bool lanes_are_neighbours;  ///< Otherwise neighbouring threads have neighbouring lines.
};

struct Larger {
  template <class T>
  __device__ __forceinline__ T operator()(T a, T b) const {
    return fmax(a, b);
  }
};

/// Gives each lane of a line the merge of them all.
template <class V, class Merge>
__device__ __forceinline__ V merge_line(V value, Merge merge, bool lanes_are_neighbours, V* shared) {
  const int thread = threadIdx.x + threadIdx.y * blockDim.x;
  int first = threadIdx.x;
  int step = blockDim.x;
  int count = blockDim.y;
  if (lanes_are_neighbours) {
    value = merge_neighbours(value, min(blockDim.x, warp_size), merge);
    first = threadIdx.y * blockDim.x;
    step = warp_size;
    count = blockDim.x / warp_size;
  }
  if (count <= 1) return value;
  shared[thread] = value;
  __syncthreads();
  value = shared[first];
  for (int other = 1; other < count; ++other) value = merge(value, shared[first + other * step]);
  return value;
}

/// An entry that equals the top gives 1 even if both are infinite. A NaN is no top, but it spoils the total.
template <class T>
__device__ __forceinline__ T weight(T entry, T top) {
  return exp(entry == top ? T(0) : entry - top);
}

/// A lane's entries of its line, K at a time. If they go `ByWarps`, a warp's entries lie end to end, and so need almost
/// no arithmetic.
template <class T, int K, bool ByWarps = false>
class Share {
 public:
  __device__ __forceinline__ explicit Share(const Job<T>& job, unsigned block = blockIdx.x)
      : job_(job),
        start_(job.lanes_are_neighbours ? threadIdx.x : threadIdx.y),
        lanes_(job.lanes_are_neighbours ? blockDim.x : blockDim.y) {
    if (ByWarps) start_ += start_ / warp_size * warp_size * (K - 1);
    const unsigned line =
        job.lanes_are_neighbours ? block * blockDim.y + threadIdx.y : block * blockDim.x + threadIdx.x;
    second_ = line / job.first_extent;
    first_ = line - second_ * job.first_extent.value;
    length_ = line < job.lines ? job.length : 0;
  }

  __device__ __forceinline__ bool has_entries() const { return start_ < length_; }
  __device__ __forceinline__ void advance(int steps = 1) { start_ += steps * K * lanes_; }

  /// Returns the largest.
  __device__ __forceinline__ T load() {
    T top = -element::infinity<T>();
    walk(job_.in, [&](int k, const T* entry) { x_[k] = has(k) ? *entry : -element::infinity<T>(); });
#pragma unroll
    for (int k = 0; k < K; ++k) top = fmax(top, x_[k]);
    return top;
  }

  /// Turns the entries into their weights, and returns the sum of those.
  __device__ __forceinline__ T weigh(T top) {
    T sum = 0;
    if (ByWarps && element::is_finite(top)) {
#pragma unroll
      for (int k = 0; k < K; ++k) sum += x_[k] = exp(x_[k] - top);
      return sum;
    }
#pragma unroll
    for (int k = 0; k < K; ++k) {
      if (!ByWarps && k > K / 2 && k * lanes_ >= job_.length) break;
      sum += x_[k] = has(k) ? weight(x_[k], top) : T(0);
    }
    return sum;
  }

  __device__ __forceinline__ void store(T factor) const {
    walk(job_.out, [&](int k, T* entry) {
      if (has(k)) *entry = x_[k] * factor;
    });
  }

 private:
  __device__ __forceinline__ int step() const { return ByWarps ? warp_size : lanes_; }
  __device__ __forceinline__ bool has(int k) const { return k * step() < length_ - start_; }

  template <class Entry, class Visit>
  __device__ __forceinline__ void walk(const Lines<Entry>& lines, Visit visit) const {
    Entry* entry = lines.data + first_ * lines.first + second_ * lines.second + start_ * lines.along;
    if (ByWarps && lines.along == 1) {
#pragma unroll
      for (int k = 0; k < K; ++k) visit(k, entry + k * warp_size);
      return;
    }
#pragma unroll
    for (int k = 0; k < K; ++k, step_on(entry, step() * lines.along)) visit(k, entry);
  }

  const Job<T>& job_;
  int start_, lanes_, length_;
  unsigned first_, second_;
  T x_[K];
};

template <class T>
__device__ __forceinline__ T top_of_line(const Job<T>& job, T own) {
  __shared__ T tops[most_threads];
  return merge_line(own, Larger(), job.lanes_are_neighbours, tops);
}

template <class T>
__device__ __forceinline__ T total_of_line(const Job<T>& job, T own) {
  __shared__ T totals[most_threads];
  return merge_line(own, Plus(), job.lanes_are_neighbours, totals);
}

template <class T, int K>
__global__ void __launch_bounds__(most_threads) held_softmax(const __grid_constant__ Job<T> job) {
  follow_previous_kernel();
  Share<T, K> share(job);
  const T top = top_of_line(job, share.load());
  share.store(1 / total_of_line(job, share.weigh(top)));
}

/// Each block of a cluster weighs its part of the line against that part's top, and then reads the others' totals.
template <class T, int K>
__global__ void __launch_bounds__(most_threads) spread_softmax(const __grid_constant__ Job<T> job) {
  __shared__ T published[2];
  follow_previous_kernel();
  // Doubles have no registers for a second way.
  Share<T, K, element::is_same<T, float>> share(job, blockIdx.x / softmax_cluster);
  share.advance(blockIdx.x % softmax_cluster);
  const T own_top = top_of_line(job, share.load());
  const T own_total = total_of_line(job, share.weigh(own_top));
  if (threadIdx.x == 0) {
    published[0] = own_top;
    published[1] = own_total;
  }
  hopper::cluster_arrive();
  hopper::cluster_wait();
  const T* other = hopper::in_block(threadIdx.x % softmax_cluster, published);
  const T top = merge_neighbours(other[0], softmax_cluster, Larger());
  const T total = merge_neighbours(other[1] * weight(other[0], top), softmax_cluster, Plus());
  // No block may end while another still reads its memory.
  hopper::cluster_arrive();
  share.store(weight(own_top, top) / total);
  hopper::cluster_wait();
}

template <class T, int K>
__global__ void __launch_bounds__(most_threads) long_softmax(const __grid_constant__ Job<T> job) {
  follow_previous_kernel();
  T own_top = -element::infinity<T>();
  double own_total = 0;  // Under the top so far.
  for (Share<T, K> share(job); share.has_entries(); share.advance()) {
    const T before = own_top;
    own_top = fmax(own_top, share.load());
    if (own_top != before) own_total *= exp(static_cast<double>(before) - own_top);
    own_total += share.weigh(own_top);
  }
  const T top = top_of_line(job, own_top);
  const T factor = 1 / total_of_line(job, static_cast<T>(own_total) * weight(own_top, top));
  for (Share<T, K> share(job); share.has_entries(); share.advance()) {
    share.load();
    share.weigh(top);
    share.store(factor);
  }
}

template <class T>
Lines<T> lines_of(const StridedPages& pages, Axis axis) {
  T* data = static_cast<T*>(pages.data);
  if (axis == Axis::each_column) return {data, pages.row, pages.col, pages.page};
  return axis == Axis::each_row ? Lines<T>{data, pages.col, pages.row, pages.page}
                                : Lines<T>{data, pages.page, pages.row, pages.col};
}

template <class T>
void launch_softmax(const Lane& lane, const Softmax& call) {
  const Job<T> job{lines_of<const T>(call.a, call.axis),
                   lines_of<T>(call.result, call.axis),
                   narrow(call.length()),
                   narrow<unsigned>(call.lines()),
                   kernels::Divisor(call.axis == Axis::each_column ? call.shape.cols : call.shape.rows),
                   call.writes_contiguous_lines()};
  if (spreads_softmax(lane.gpu(), call)) {
    constexpr int items = 128 / sizeof(T);
    const int lanes = narrow(divide_up(call.length(), items * softmax_cluster * warp_size) * warp_size);
    const dim3 blocks(narrow<unsigned>(call.lines() * softmax_cluster));
    return hopper::launch_early(lane.stream(), spread_softmax<T, items>, {blocks, lanes, softmax_cluster}, job);
  }
  const SoftmaxLayout layout = softmax_layout(call);
  const dim3 threads = job.lanes_are_neighbours ? dim3(layout.lanes, layout.lines) : dim3(layout.lines, layout.lanes);
  // A block that has a multiprocessor to itself needs more loads under way.
  const auto long_kernel =
      call.lines() <= lane.gpu().multiprocessors ? long_softmax<T, 64 / sizeof(T)> : long_softmax<T, 32 / sizeof(T)>;
  const auto kernel = call.length() > layout.items * layout.lanes ? long_kernel
                      : layout.items == 4                         ? held_softmax<T, 4>
                      : layout.items == 8                         ? held_softmax<T, 8>
                                                                  : held_softmax<T, 16>;
  launch_early(lane, kernel, divide_up(call.lines(), layout.lines), threads, 0, job);
}

}  // namespace

bool spreads_softmax(const Gpu& gpu, const Softmax& call) {
  return prefers_spread_softmax(call) && gpu.runs_hopper_kernels();
}

void enqueue(Lane& lane, const Softmax& call) {
  call.type == Type::float32 ? launch_softmax<float>(lane, call) : launch_softmax<double>(lane, call);
}

}  // namespace cayley::detail::cuda
