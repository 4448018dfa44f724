// Factors a panel in the registers of one cluster, a row or two in each thread.
//
// Its time is the chain of pivots, so a column costs one barrier in the block and one exchange between the blocks.
// Rows are never swapped: each thread follows where LAPACK's swaps would have put its row, and stores it there.
#include "lu/arithmetic.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

constexpr int most_threads = 512;
constexpr int most_rows = most_threads * hopper::largest_cluster;

/// The columns of one loop. The loop stays rolled, since each step moves a row's entries down by one register.
constexpr int phase_steps = 8;

/// Orders rows as pivots, by the full magnitude of their entry. It is 0 for a row that is already used.
struct Key {
  unsigned low, high;
};

template <class T>
__device__ __forceinline__ Key key_of(T value, bool is_free) {
  element::Real<T> size = element::real_part(value);
  if constexpr (element::is_complex<T>) size = fabs(value.re) / 2 + fabs(value.im) / 2;
  // Setting the sign bit drops the sign and marks the row as free. NaN is the largest, so it cannot stall anything.
  constexpr unsigned free = 1U << 31;
  if constexpr (sizeof(size) == sizeof(float)) {
    return {0, is_free ? __float_as_uint(size) | free : 0};
  } else {
    return {static_cast<unsigned>(__double2loint(size)), is_free ? __double2hiint(size) | free : 0};
  }
}

/// The first lane with the largest key.
template <class T>
__device__ __forceinline__ int best_lane(Key key) {
  const bool leads = key.high == hopper::warp_max(key.high);
  unsigned leaders = __ballot_sync(all_lanes, leads);
  if constexpr (sizeof(element::Real<T>) == sizeof(double)) {
    if ((leaders & (leaders - 1)) != 0) {
      const unsigned low = hopper::warp_max(leads ? key.low : 0);
      leaders = __ballot_sync(all_lanes, leads && key.low == low);
    }
  }
  return __ffs(leaders) - 1;
}

/// value / pivot for |value| ≤ |pivot|, or 0 if both are 0.
template <class T>
__device__ __forceinline__ T multiplier(T value, T pivot) {
  if constexpr (!element::is_complex<T>) {
    // A rough reciprocal and one correction of the quotient take half the time of a division, and round as well.
    const T size = fabs(pivot);
    if (size > T(64) / element::huge<T> / element::epsilon<T> && size < element::huge<T> / 4) {
      T reciprocal;
      if constexpr (sizeof(T) == sizeof(float)) {
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(pivot));
      } else {
        asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(pivot));
        reciprocal = fma(reciprocal, fma(-pivot, reciprocal, 1.0), reciprocal);
      }
      const T rough = value * reciprocal;
      return fma(fma(-pivot, rough, value), reciprocal, rough);
    }
  }
  return pivot == T(0) ? T(0) : value / pivot;
}

/// A row that is offered as the pivot.
template <class T, int Width>
struct alignas(16) Offer {
  Key key;
  int position;
  Packed<T, Width> row;
};

template <class T, int Width>
struct Exchange {
  // Two of each, so that a column's offers can be written while the last one's are still being read.
  Offer<T, Width> of_warp[2][most_threads / warp_size];
  Offer<T, Width> of_block[2][hopper::largest_cluster];
  hopper::Mailbox mailbox[2];
};

template <class T, int Width>
__device__ __forceinline__ const Offer<T, Width>& best_offer(const Offer<T, Width>* offers, unsigned count) {
  const unsigned lane = threadIdx.x % warp_size;
  return offers[best_lane<T>(lane < count ? offers[lane].key : Key{0, 0})];
}

template <class T, int Width, int Rows, bool InCluster>
class Panel {
 public:
  __device__ __forceinline__ Panel(const Factoring& matrix, const Moves& moves, Exchange<T, Width>& exchange)
      : matrix_(matrix), moves_(moves), exchange_(exchange) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      position_[r] = home(r);
      is_free_[r] = home(r) < matrix.n;
      const T* row = entry<T>(matrix.a, home(r), moves.first);
#pragma unroll
      for (int k = 0; k < Width; ++k) values_[r][k] = is_free_[r] && k < moves.width ? row[k * matrix.n] : T(0);
    }
  }

  /// The row that this thread loaded.
  __device__ __forceinline__ int home(int r) const {
    return moves_.first + (blockIdx.x * Rows + r) * blockDim.x + threadIdx.x;
  }
  __device__ __forceinline__ int position(int r) const { return position_[r]; }
  __device__ __forceinline__ int first_zero_pivot() const { return first_zero_pivot_; }

  /// Eliminates the last `Live` columns. Each phase leaves its finished columns at the end of the registers it used.
  template <int Live = Width>
  __device__ __forceinline__ void eliminate() {
    if constexpr (Live == phase_steps) hopper::release_next_kernel();
#pragma unroll 1
    for (int done = 0; done < phase_steps; ++done) {
      const int step = Width - Live + done;
      if (step < moves_.width) {
        use_pivot<Live>(choose_pivot<Live>(step), step, Live - done);
      } else {
        rotate<Live>();
      }
    }
    if constexpr (Live > phase_steps) eliminate<Live - phase_steps>();
  }

  __device__ __forceinline__ void store(int r) const {
    T* row = entry<T>(matrix_.a, position_[r], moves_.first);
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (k < moves_.width)
        row[k * matrix_.n] = values_[r][Width - phase_steps - k / phase_steps * phase_steps + k % phase_steps];
    }
  }

 private:
  template <int Live>
  __device__ __forceinline__ const Offer<T, Width>& choose_pivot(int step) {
    const int turn = step % 2;
    const int warp = threadIdx.x / warp_size;
    const int lane = threadIdx.x % warp_size;

    Key key = key_of(values_[0][0], is_free_[0]);
    bool takes_last = false;
    if constexpr (Rows == 2) {
      const Key other = key_of(values_[1][0], is_free_[1]);
      takes_last = other.high > key.high || (other.high == key.high && other.low > key.low);
      if (takes_last) key = other;
    }
    const bool offers = best_lane<T>(key) == lane;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (offers && takes_last == (r == 1)) {
        Offer<T, Width>& offer = exchange_.of_warp[turn][warp];
        offer.key = key;
        offer.position = position_[r];
#pragma unroll
        for (int k = 0; k < Live; ++k) offer.row.at[k] = values_[r][k];
      }
    }
    __syncthreads();
    const Offer<T, Width>& best = best_offer(exchange_.of_warp[turn], blockDim.x / warp_size);
    if constexpr (!InCluster) return best;

    constexpr int pieces = 1 + Live * sizeof(T) / sizeof(uint4);
    hopper::Mailbox& mailbox = exchange_.mailbox[turn];
    if (lane < pieces) {
      const uint4 piece = reinterpret_cast<const uint4*>(&best)[lane];
      const uint4* place = reinterpret_cast<const uint4*>(&exchange_.of_block[turn][blockIdx.x]) + lane;
#pragma unroll 1
      for (unsigned block = warp; block < gridDim.x; block += blockDim.x / warp_size) mailbox.send(block, place, piece);
    }
    if (threadIdx.x == 0) mailbox.expect(gridDim.x * pieces * sizeof(uint4));
    mailbox.wait(step / 2);
    return best_offer(exchange_.of_block[turn], gridDim.x);
  }

  /// The first `unfinished` of the `Live` registers hold columns that are still to be eliminated.
  template <int Live>
  __device__ __forceinline__ void use_pivot(const Offer<T, Width>& offer, int step, int unfinished) {
    const T pivot = offer.row.at[0];
    const int from = offer.position;
    const int to = moves_.first + step;
    if (pivot == T(0) && first_zero_pivot_ == 0) first_zero_pivot_ = to + 1;
    T factor[Rows];
    T finished[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const bool is_pivot = position_[r] == from;
      position_[r] = is_pivot ? to : position_[r] == to ? from : position_[r];
      is_free_[r] &= !is_pivot;
      if (is_pivot) matrix_.pivots[to] = from + 1;
      const T quotient = multiplier(values_[r][0], pivot);
      factor[r] = is_free_[r] ? quotient : T(0);
      finished[r] = is_free_[r] ? quotient : values_[r][0];
    }

    constexpr int together = sizeof(uint4) / sizeof(T);
#pragma unroll
    for (int first = 0; first < Live; first += together) {
      const auto piece = *reinterpret_cast<const Packed<T, together>*>(&offer.row.at[first]);
#pragma unroll
      for (int k = first == 0 ? 1 : first; k < first + together; ++k) {
        const T above = k <= Live - phase_steps || k < unfinished ? piece.at[k - first] : T(0);
#pragma unroll
        for (int r = 0; r < Rows; ++r) values_[r][k - 1] = minus_product(values_[r][k], factor[r], above);
      }
    }
#pragma unroll
    for (int r = 0; r < Rows; ++r) values_[r][Live - 1] = finished[r];
  }

  template <int Live>
  __device__ __forceinline__ void rotate() {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const T first = values_[r][0];
#pragma unroll
      for (int k = 1; k < Live; ++k) values_[r][k - 1] = values_[r][k];
      values_[r][Live - 1] = first;
    }
  }

  const Factoring& matrix_;
  const Moves& moves_;
  Exchange<T, Width>& exchange_;
  T values_[Rows][Width];
  int position_[Rows];
  bool is_free_[Rows];
  int first_zero_pivot_ = 0;
};

__device__ __forceinline__ void note_move(const Moves& moves, int from, int to) {
  moves.came_from[to] = from;
  if (from < moves.first + moves.width) moves.went_to[from] = to;
}

template <class T, int Width, int Rows, bool InCluster>
__global__ void __launch_bounds__(most_threads, 1)
    panel_kernel(const __grid_constant__ Factoring matrix, const __grid_constant__ Moves moves,
                 const __grid_constant__ Moves block) {
  __shared__ Exchange<T, Width> exchange;
  if constexpr (InCluster) {
    if (threadIdx.x < 2) exchange.mailbox[threadIdx.x].open();
    hopper::cluster_arrive();
    hopper::cluster_wait();
  }
  hopper::wait_for_previous_kernel();

  Panel<T, Width, Rows, InCluster> panel(matrix, moves, exchange);
  int row_of_a[Rows];
  int row_in_block[Rows];
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const int home = panel.home(r);
    row_of_a[r] = moves.first > 0 && home < matrix.n ? matrix.order[home] : home;
    row_in_block[r] = moves.first > block.first && home < matrix.n ? block.came_from[home] : home;
  }
  const int earlier_zero_pivot = moves.first > 0 ? *matrix.info : 0;

  panel.eliminate();

#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    if (panel.home(r) >= matrix.n) continue;
    panel.store(r);
    matrix.order[panel.position(r)] = row_of_a[r];
    note_move(moves, panel.home(r), panel.position(r));
    note_move(block, row_in_block[r], panel.position(r));
  }
  if (panel.home(0) == moves.first && earlier_zero_pivot == 0) *matrix.info = panel.first_zero_pivot();
}

/// A thread has registers for 256 bytes of the panel.
template <class T, int Rows>
constexpr int width_for = std::min<int>(warp_size, 256 / (Rows * sizeof(T)));

int rows_per_thread(Type type, int m) {
  static const int f2 = knob("F2", 0);
  return m > most_rows || (type == Type::float32 && m > most_threads && m <= f2) ? 2 : 1;
}

}  // namespace

int panel_width(Type type, int m) {
  return visit_floating(type,
                        [&]<class T> { return rows_per_thread(type, m) == 1 ? width_for<T, 1> : width_for<T, 2>; });
}

void factor_panel(cudaStream_t stream, const Factoring& matrix, const Moves& panel, const Moves& block) {
  const int m = matrix.n - panel.first;
  const int rows = rows_per_thread(matrix.a.type, m);
  const int threads = panel_threads(divide_up(m, rows));
  const auto blocks = static_cast<unsigned>(divide_up(m, rows * threads));
  const auto kernel = visit_floating(matrix.a.type, [&]<class T> {
    if constexpr (sizeof(T) == 4) {
      if (rows == 2 && blocks == 1) return panel_kernel<T, width_for<T, 2>, 2, false>;
    }
    if (rows == 2) return panel_kernel<T, width_for<T, 2>, 2, true>;
    return blocks > 1 ? panel_kernel<T, width_for<T, 1>, 1, true> : panel_kernel<T, width_for<T, 1>, 1, false>;
  });
  hopper::launch_early(stream, kernel, {blocks, threads, blocks}, matrix, panel, block);
}

bool set_up_kernels() {
  const auto set_up = []<class... T> {
    return ((hopper::allow_largest_cluster(panel_kernel<T, width_for<T, 1>, 1, true>, most_threads) &&
             hopper::allow_largest_cluster(panel_kernel<T, width_for<T, 2>, 2, true>, most_threads)) &&
            ...);
  };
  if (!set_up.operator()<float, double, Complex<float>, Complex<double>>() || !set_up_update_kernels()) return false;
  set_up_permutation_kernels();
  return true;
}

}  // namespace cayley::detail::cuda::lu
