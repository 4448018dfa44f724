// Factors a panel in the registers of one cluster, a few rows in each thread.
//
// Its time is the chain of pivots, so a column costs one barrier in the block and one exchange between the blocks.
// Rows stay where they are: each thread only follows where LAPACK's swaps would have put its rows.
#include "lu/election.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {
namespace {

/// In a block of this size, a thread has registers for 512 bytes of the panel.
constexpr int most_threads = 256;
template <class T, int Rows>
constexpr int width_for = std::min<int>(widest_panel<T>, 512 / (Rows * sizeof(T)));

template <class T, int Rows, PanelMeeting Meeting>
class Panel {
 public:
  static constexpr int width = width_for<T, Rows>;

  __device__ __forceinline__ Panel(const Factoring& matrix, const Moves& moves, Election<T, width, Meeting>& election)
      : matrix_(matrix), moves_(moves), election_(election) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      position_[r] = home(r) < matrix.n ? home(r) : absent;
      next_entry_[r] = entry<T>(matrix.a, min(home(r), matrix.n - 1), moves.first);
      // Past a narrow panel's end, the last column repeats.
#pragma unroll
      for (int k = 0; k < width; ++k) values_[r][k] = next_entry_[r][unsigned(min(k, moves.width - 1) * matrix.n)];
    }
  }

  /// The row that this thread loaded.
  __device__ __forceinline__ int home(int r) const {
    return moves_.first + (blockIdx.x * Rows + r) * blockDim.x + threadIdx.x;
  }
  __device__ __forceinline__ int position(int r) const { return position_[r]; }
  __device__ __forceinline__ int first_zero_pivot() const { return first_zero_pivot_; }
  /// Of the column whose number in the panel is this thread's.
  __device__ __forceinline__ int pivot_row() const { return pivot_row_; }

  /// Eliminates the last `Live` columns. The loop stays rolled, which keeps the code in the cache, since each turn
  /// moves a row's entries down by 16 bytes of registers.
  template <int Live = width>
  __device__ __forceinline__ void eliminate() {
    constexpr int steps = 4 * together;
    if constexpr (Live == steps) release_next_kernel();
#pragma unroll 1
    for (int step = width - Live; step < min(width - Live + steps, moves_.width); step += together) {
      take_steps<Live>(step);
    }
    if constexpr (Live > steps) eliminate<Live - steps>();
  }

 private:
  static constexpr int together = sizeof(uint4) / sizeof(T);
  static constexpr int absent = -1;

  template <int Live, int Col = 0>
  __device__ __forceinline__ void take_steps(int step) {
    offer_best_row<Live, Col>(step);
    use_pivot<Live, Col>(election_.template winner<Live, Col>(step), step);
    if constexpr (Col + 1 < together) {
      // Only the last step moves the entries, but a panel that ends before it needs them no more.
      if (step + 1 < moves_.width) take_steps<Live, Col + 1>(step + 1);
    }
  }

  template <int Live, int Col>
  __device__ __forceinline__ void offer_best_row(int step) const {
    const auto key_at = [&](int r) { return key_of(values_[r][Col], position_[r] >= moves_.first + step); };
    Key key = key_at(0);
    T candidate = values_[0][Col];
    int chosen = 0;
#pragma unroll
    for (int r = 1; r < Rows; ++r) {
      const Key other = key_at(r);
      const bool wins = other > key;
      key = {max(other.upper, key.upper), wins ? other.lower : key.lower};
      candidate = wins ? values_[r][Col] : candidate;
      chosen = wins ? r : chosen;
    }
    const Leader leader(key.upper);
    const T reciprocal = rough_reciprocal(candidate);
    if ((leader.is_tied ? break_tie(key) : leader.which) != lane()) return;
    Offer<T, width>& offer = election_.offer_of_warp(step);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (chosen != r) continue;
      offer.head = {key.upper, position_[r], reciprocal};
#pragma unroll
      for (int k = 0; k < Live; ++k) offer.row.at[k] = values_[r][k];
    }
  }

  template <int Live, int Col>
  __device__ __forceinline__ void use_pivot(const Winner<T, width>& winner, int step) {
    const int from = winner.head.position;
    const int to = moves_.first + step;
    T factor[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) factor[r] = quotient(values_[r][Col], winner.pivot, winner.head.reciprocal);
    if (winner.head.reciprocal == T(0)) {
      if (winner.pivot == T(0) && first_zero_pivot_ == 0) first_zero_pivot_ = to + 1;
#pragma unroll
      for (int r = 0; r < Rows; ++r) factor[r] = careful_quotient(values_[r][Col], winner.pivot);
    }
    if (threadIdx.x == step) pivot_row_ = from;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      position_[r] = position_[r] == from ? to : position_[r] == to ? from : position_[r];
      if (position_[r] != absent) *next_entry_[r] = position_[r] > to ? factor[r] : values_[r][Col];
      next_entry_[r] += matrix_.n;
      if (position_[r] <= to) factor[r] = T(0);
    }

    constexpr int shift = Col + 1 == together ? together : 0;
#pragma unroll
    for (int first = shift; first < Live; first += together) {
      const auto above = *reinterpret_cast<const Packed<T, together>*>(&winner.offers[winner.index].row.at[first]);
#pragma unroll
      for (int k = first == 0 ? Col + 1 : first; k < first + together; ++k) {
#pragma unroll
        for (int r = 0; r < Rows; ++r)
          values_[r][k - shift] = minus_product(values_[r][k], above.at[k - first], factor[r]);
      }
    }
  }

  const Factoring& matrix_;
  const Moves& moves_;
  Election<T, width, Meeting>& election_;
  T values_[Rows][width];
  T* next_entry_[Rows];
  int position_[Rows];
  int pivot_row_ = 0;
  int first_zero_pivot_ = 0;
};

__device__ __forceinline__ void note_move(const Moves& moves, int from, int to) {
  moves.came_from[to] = from;
  if (from < moves.first + moves.width) moves.went_to[from] = to;
}

template <class T, int Rows, PanelMeeting Meeting>
__global__ void __launch_bounds__(most_threads, 1)
    panel_kernel(const __grid_constant__ Factoring matrix, const __grid_constant__ Moves moves,
                 const __grid_constant__ Moves block) {
  __shared__ Election<T, width_for<T, Rows>, Meeting> shared;
  auto& election = *hopper::in_register(&shared);
  election.open();
  wait_for_previous_kernel();

  Panel<T, Rows, Meeting> panel(matrix, moves, election);
  int row_of_a[Rows];
  int row_in_block[Rows];
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const int home = panel.home(r);
    row_of_a[r] = moves.first > 0 && home < matrix.n ? matrix.order[home] : home;
    row_in_block[r] = moves.first > block.first && home < matrix.n ? block.came_from[home] : home;
  }
  const int earlier_zero_pivot = moves.first > 0 ? matrix.info[0] : 0;

  panel.eliminate();

#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    if (panel.home(r) >= matrix.n) continue;
    matrix.order[panel.position(r)] = row_of_a[r];
    block.place_of[row_of_a[r]] = panel.position(r);
    note_move(moves, panel.home(r), panel.position(r));
    note_move(block, row_in_block[r], panel.position(r));
  }
  if (panel.home(0) < moves.first + moves.width) matrix.pivots[panel.home(0)] = panel.pivot_row() + 1;
  if (panel.home(0) == moves.first && earlier_zero_pivot == 0) matrix.info[0] = panel.first_zero_pivot();
}

struct PanelKernel {
  void (*function)(Factoring, Moves, Moves);
  int width;
};

template <class T, int Rows, PanelMeeting Meeting>
constexpr PanelKernel instance{panel_kernel<T, Rows, Meeting>, width_for<T, Rows>};

PanelKernel kernel_for(Type type, const PanelLayout& layout) {
  return visit_floating(type, [&]<class T> {
    using enum PanelMeeting;
    if (layout.meeting == in_block) return layout.rows == 1 ? instance<T, 1, in_block> : instance<T, 2, in_block>;
    if (layout.meeting == of_warps) return instance<T, 2, of_warps>;
    if constexpr (sizeof(T) < sizeof(Complex<double>)) {
      if (layout.rows == 4) return instance<T, 4, of_blocks>;
    }
    return instance<T, 2, of_blocks>;
  });
}

}  // namespace

int panel_width(Type type, int m) { return kernel_for(type, panel_layout(m)).width; }

void factor_panel(cudaStream_t stream, const Factoring& matrix, const Moves& panel, const Moves& block) {
  const PanelLayout layout = panel_layout(matrix.n - panel.first);
  hopper::launch_early(stream, kernel_for(matrix.a.type, layout).function,
                       {on_each_page(matrix.a, layout.blocks), layout.threads, layout.blocks}, matrix, panel, block);
}

bool set_up_kernels() {
  for (const Type type : {Type::float32, Type::float64, Type::complex64, Type::complex128}) {
    for (const int rows : {2, 4}) {
      const PanelLayout largest{rows, most_threads, hopper::largest_cluster, PanelMeeting::of_blocks};
      if (!hopper::allow_largest_cluster(kernel_for(type, largest).function, most_threads)) return false;
    }
    if (!set_up_update_kernels(type)) return false;
    set_up_permutation_kernels(type);
  }
  return true;
}

}  // namespace cayley::detail::cuda::lu
