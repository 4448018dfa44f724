// How the warps of a cluster agree on a pivot row, through shared memory.
#pragma once

#include "lu/pivot.cuh"
#include "routing.hpp"

namespace cayley::detail::cuda::lu {

template <class T>
struct alignas(16) OfferHead {
  unsigned key;  ///< Its upper half.
  int position;
  T reciprocal;
};

/// A row that is offered as the pivot.
template <class T, int Width>
struct Offer {
  OfferHead<T> head;
  Packed<T, Width> row;
};

template <class T, int Width>
struct Winner {
  const Offer<T, Width>* offers;
  unsigned index;
  OfferHead<T> head;
  T pivot;
};

/// Lies in each block's shared memory.
template <class T, int Width, PanelMeeting Meeting>
class Election {
 public:
  __device__ __forceinline__ void open() {
    if constexpr (Meeting != PanelMeeting::in_block) {
      if (threadIdx.x < 2) mailbox_[threadIdx.x].open();
      hopper::cluster_arrive();
      hopper::cluster_wait();
    }
  }

  __device__ __forceinline__ Offer<T, Width>& offer_of_warp(unsigned step) {
    return of_warps_[step % 2][threadIdx.x / warp_size];
  }

  /// Waits for all offers. Their rows have `Live` entries, and the pivot is entry `Col`.
  template <int Live, int Col>
  __device__ __forceinline__ Winner<T, Width> winner(unsigned step) {
    const unsigned warp = threadIdx.x / warp_size;
    const unsigned warps = blockDim.x / warp_size;
    const Offer<T, Width>* offer = &offer_of_warp(step);
    constexpr bool each_warp = Meeting == PanelMeeting::of_warps;
    if constexpr (each_warp) {
      __syncwarp();
    } else {
      __syncthreads();
      const Winner<T, Width> in_block = best_of<Col>(of_warps_[step % 2], warps);
      if constexpr (Meeting == PanelMeeting::in_block) return in_block;
      offer = &of_warps_[step % 2][in_block.index];
    }

    constexpr int pieces = sizeof(Offer<T, Live>) / sizeof(uint4);
    const unsigned offers = each_warp ? gridDim.x * warps : gridDim.x;
    hopper::Mailbox& mailbox = mailbox_[step % 2];
    if (lane() < pieces) {
      const uint4 piece = reinterpret_cast<const uint4*>(offer)[lane()];
      const unsigned sender = each_warp ? blockIdx.x * warps + warp : blockIdx.x;
      const uint4* place = reinterpret_cast<const uint4*>(&received_[step % 2][sender]) + lane();
#pragma unroll 1
      for (unsigned block = each_warp ? 0 : warp; block < gridDim.x; block += each_warp ? 1 : warps) {
        mailbox.send(block, place, piece);
      }
    }
    if (threadIdx.x == 0) mailbox.expect(offers * pieces * sizeof(uint4));
    mailbox.wait(step / 2);
    return best_of<Col>(received_[step % 2], offers);
  }

 private:
  template <int Col>
  __device__ __forceinline__ static Winner<T, Width> best_of(const Offer<T, Width>* offers, unsigned count) {
    const auto read = [&](unsigned i) { return Winner<T, Width>{offers, i, offers[i].head, offers[i].row.at[Col]}; };
    const unsigned upper = lane() < count ? offers[lane()].head.key : 0;
    const Leader leader(upper);
    // In a block whose rows are all used, any lane may lead.
    Winner<T, Width> winner = read(Meeting == PanelMeeting::of_blocks ? min(leader.which, count - 1) : leader.which);
    if (leader.is_tied) winner = read(break_tie(upper != 0 ? key_of(offers[lane()].row.at[Col]) : Key{0, 0}));
    winner.offers = offers;  // Said again after the branch, so that the compiler knows it to be shared memory.
    return winner;
  }

  // Two of each, so that a column's offers can be written while the last one's are still being read.
  Offer<T, Width> of_warps_[2][8];
  Offer<T, Width> received_[2][Meeting == PanelMeeting::in_block ? 1 : warp_size];
  hopper::Mailbox mailbox_[2];
};

}  // namespace cayley::detail::cuda::lu
