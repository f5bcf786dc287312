// The kernel for a Gather, one brick a block.
#pragma once

#include <type_traits>

#include <batten/ndimage/detail/stencil.hpp>

#include "kernels/core/warp_stack.cuh"
#include "kernels/ndimage/bricks.cuh"
#include "kernels/ndimage/float_gather.cuh"
#include "kernels/ndimage/reordering.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

/// One thread's part of its block's brick: a few points, in a few arrays of the batch.
template <int Order, int Rank, class Real, class Job>
class BrickPart {
  static constexpr bool kIsGeneral = std::is_same_v<Job, Gather>;
  using Inner = std::conditional_t<kIsGeneral, InteriorStencil<Order, Rank, Real>,
                                   FloatInteriorStencil<Rank, Real>>;
  using Edge = std::conditional_t<kIsGeneral, Stencil<Order, Rank, Real>, FloatStencil<Rank, Real>>;

 public:
  BATTEN_DEVICE BrickPart(const Job& job, const Bricks& bricks, int thread)
      : BrickPart(job, bricks, thread, block_index()) {}

  /// Without this, each turn would wait for memory twice: for its position, and then for its taps.
  BATTEN_DEVICE void prefetch_position() const {
    if (job_.kind() != Positions::Kind::table || turns_ == 0) return;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r)
      prefetch(job_.table().data + point_.table_offset() + r * job_.positions.coordinate_stride);
  }

  /// Takes every turn but those at an edge, for each of which it returns a bit. That of the last
  /// turn is bit 0.
  BATTEN_DEVICE unsigned take_interior(const Interior& interior) {
    unsigned edges = 0;
    BATTEN_NO_UNROLL
    while (turns_ > 0) {
      const GatherPoint<Rank> point = point_;
      const auto x = point.position(job_);
      point_ = point.moved(bricks_.turn, 1);
      --turns_;
      prefetch_position();

      Inner stencil;
      const Zone zone = stencil.place(job_, interior, x);
      edges *= 2;
      if (zone == Zone::interior) {
        write(point, [&](Index array) { return stencil.value(job_, array); });
      } else if (zone == Zone::outside) {
        write(point, [&](Index) { return static_cast<Real>(job_.how.cval); });
      } else {
        ++edges;
      }
    }
    return edges;
  }

  [[nodiscard]] BATTEN_DEVICE int turns() const { return turns_; }

  /// Takes one turn, wherever its position lies.
  BATTEN_DEVICE void take(int turn) const {
    const GatherPoint<Rank> point = point_.moved(bricks_.turn, turn);
    Edge stencil;
    const bool inside = stencil.place(job_, point.position(job_));
    write(point, [&](Index array) {
      return inside ? stencil.value(job_, array) : static_cast<Real>(job_.how.cval);
    });
  }

 private:
  BATTEN_DEVICE BrickPart(const Job& job, const Bricks& bricks, int thread, unsigned brick)
      : job_(job), bricks_(bricks), point_(job, share_points(brick, thread)) {
    if (Job::kMayHaveBatch && job.batch.count() > 1) {
      const Index extent = job.batch.inner_extent();
      const BrickAxis::Share batch = bricks.batch.share(brick, thread, extent, false);
      arrays_ = batch.turns;
      if (arrays_ == 0) turns_ = 0;
      first_array_ = job.batch(brick * extent + batch.first);
    }
  }

  /// Takes the points' digits out of `brick`.
  BATTEN_DEVICE typename GatherPoint<Rank>::Indices share_points(unsigned& brick, int thread) {
    constexpr int kFirstAxis = GatherPoint<Rank>::kFirstAxis;
    const bool may_lean = Rank > 1 && job_.kind() == Positions::Kind::matrix;
    typename GatherPoint<Rank>::Indices indices{};
    BATTEN_UNROLL
    for (int a = kMaxRank - 1; a >= kFirstAxis; --a) {
      if (a < kMaxRank - job_.point_rank) break;
      const auto share = bricks_.points[a].share(brick, thread, job_.to[a].extent, may_lean);
      indices[a - kFirstAxis] = share.first;
      turns_ *= share.turns;
    }
    return indices;
  }

  /// Writes value_in(array) at `point`, for the offset in the input of each array.
  template <class ValueIn>
  BATTEN_DEVICE void write(const GatherPoint<Rank>& point, ValueIn value_in) const {
    Index from = first_array_[0];
    Index to = first_array_[1] + point.output_offset();
    int left = arrays_;
    BATTEN_NO_UNROLL
    do {
      job_.target().write(value_in(from), to);
      from += bricks_.batch_turn[0];
      to += bricks_.batch_turn[1];
    } while (--left > 0);
  }

  const Job& job_;
  const Bricks& bricks_;
  int turns_ = 1;
  GatherPoint<Rank> point_;
  int arrays_ = 1;
  Indexer<2>::Offsets first_array_{};
};

inline constexpr int kEdgeCapacity = 2 * kWarpSize;

/// Calls take(thread, bit) for every bit of every lane's `bits`, and spreads those calls evenly
/// over the warp.
template <class Take>
BATTEN_DEVICE void share_out_bits(unsigned bits, const SharedArray<int>& storage, Take take) {
  constexpr int kBits = 32;
  WarpStack stack(storage, kEdgeCapacity);
  BATTEN_NO_UNROLL
  while (true) {
    if (stack.size() < kWarpSize && ballot(bits != 0) != 0) {
      stack.push_if(bits != 0, bits != 0 ? thread_index() * kBits + lowest_bit(bits) : 0);
      bits &= bits - 1;
    } else if (stack.size() > 0) {
      const int item = stack.pop();
      if (item != WarpStack::kNothing) take(item / kBits, item % kBits);
    } else {
      return;
    }
  }
}

/// Job is a Gather or a FloatGather. Edges are slow and fall to few lanes, so they come last and
/// the whole warp shares them. That also keeps what they need out of the common case's registers.
template <int Order, int Rank, class Real, class Job>
BATTEN_KERNEL(1 << tuning::bricks::kThreadBits,
              (tuning::gather::blocks<Order, Rank, Real>(!std::is_same_v<Job, Gather>)))
gather_kernel(const Job job, const Interior interior, const Bricks bricks,
              const Reordering reordering, const SharedArray<int> edges) {
  using Part = BrickPart<Order, Rank, Real, Job>;
  Part own(job, bricks, thread_index());
  if constexpr (Rank == kAnyRank) {
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < own.turns(); ++turn) own.take(turn);
  } else {
    own.prefetch_position();
    if (job.kind() == Positions::Kind::table && reordering.is_remedied(job.table())) return;
    share_out_bits(own.take_interior(interior), edges, [&](int thread, int turns_from_last) {
      const Part part(job, bricks, thread);
      part.take(part.turns() - 1 - turns_from_last);
    });
  }
}

}  // namespace batten::detail::ndimage::gpu
