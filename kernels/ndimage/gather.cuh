// The kernel for a Gather, one brick a block.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/ndimage/bricks.cuh"
#include "kernels/ndimage/edge_turns.cuh"
#include "kernels/ndimage/float_gather.hpp"
#include "kernels/ndimage/point_io.cuh"
#include "kernels/ndimage/reordering.cuh"
#include "kernels/ndimage/stepped_position.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

/// One thread's part of its block's brick: a few points of one item, in a few channels. The thread
/// takes the points in turn.
template <class V, class Job>
class BrickPart {
  using Point = GatherPoint<V::kAxes>;

 public:
  /// If the job has stored maps, `item_map` holds the block's.
  BATTEN_DEVICE BrickPart(const Job& job, const Bricks& bricks,
                          const SharedArray<PointMap>& item_map, int thread)
      : job_(job), bricks_(bricks), item_map_(item_map) {
    unsigned item = block_index();
    unsigned brick = bricks.per_item.divide(item);
    share_points(brick, thread);
    if (Job::kMayHaveChannels && job.channels.count() > 1) share_channels(brick, thread);
    input_offset_ += Index{item} * job.items.input;
    point_.output_offset += Index{item} * job.items.output;
    point_.table_offset += Index{item} * job.positions.table_item_stride;
  }

  [[nodiscard]] BATTEN_DEVICE int turns() const { return turns_; }

  /// Without this, each turn would wait for memory twice: for its position, and then for its taps.
  BATTEN_DEVICE void prefetch_position() const {
    if (!reads_table(job_.kind()) || turns_ == 0) return;
    BATTEN_UNROLL
    for (int r = 0; r < V::kRank; ++r)
      prefetch(job_.table().data + point_.table_offset + r * job_.positions.coordinate_stride);
  }

  /// Takes every turn but those at an edge, for each of which it returns a bit. The last turn has
  /// bit 0.
  BATTEN_DEVICE unsigned take_all_but_edges() {
    unsigned edges = 0;
    BATTEN_NO_UNROLL
    while (turns_ > 0) {
      const Index to = point_.output_offset;
      const typename V::Position x = position_of<V>(job_, item_map_, point_);
      point_ = point_.moved(bricks_.turn, 1);
      --turns_;
      prefetch_position();

      InteriorStencil<V, Job::kHasDenseRows> stencil(job_.space);
      const Zone zone = stencil.template place<Job::kTriesTwice>(x);
      edges *= 2;
      if (zone == Zone::interior) {
        write_sums_of(stencil, to);
      } else if (zone == Zone::outside) {
        write_cval(to);
      } else {
        ++edges;
      }
    }
    return edges;
  }

  /// The same for a SteppedGather.
  [[nodiscard]] BATTEN_DEVICE unsigned step_past_edges() const {
    if (turns_ == 0) return 0;
    SteppedPosition<V> x(job_.space, item_map_[0], point_, bricks_.turn);
    unsigned edges = 0;
    Index to = point_.output_offset;
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < turns_; ++turn, to += bricks_.turn.output) {
      edges *= 2;
      if (x.is_interior()) {
        InteriorStencil<V, Job::kHasDenseRows> stencil(job_.space);
        stencil.place_in_interior(x.position());
        if (SteppedPosition<V>::may_have_crossed_knot(stencil)) [[unlikely]] {
          asm volatile("" ::: "memory");  // Or the map is read before the loop, and spilt.
          stencil.place_in_interior(
              position_of<V>(job_, item_map_, point_.moved(bricks_.turn, turn)));
        }
        write_sums_of(stencil, to);
      } else if (x.is_outside()) {
        write_cval(to);
      } else {
        ++edges;
      }
      x.advance();
    }
    return edges;
  }

  /// Takes one turn, wherever its position lies.
  BATTEN_DEVICE void take(int turn) const {
    const Point point = point_.moved(bricks_.turn, turn);
    FoldedStencil<V> stencil;
    if (stencil.place(job_.space, position_of<V>(job_, item_map_, point))) {
      write_sums_of(stencil, point.output_offset);
    } else {
      write_cval(point.output_offset);
    }
  }

 private:
  /// Takes the points' digits out of `brick`.
  BATTEN_DEVICE void share_points(unsigned& brick, int thread) {
    const bool may_lean =
        V::kRank > 1 && V::kRank <= kMaxFixedRank && job_.kind() == PositionKind::matrix;
    const bool finds_leans = may_lean && job_.has_stored_maps() && bricks_.follower.is_set();
    Rises rises{};
    if (finds_leans) {
      rises = bricks_.follower.rises(item_map_[0], V::kRank);
      if (!RowFollower::are_within(rises, tuning::bricks::kSteepestStoredLean)) {
        rises = {};
        thread = in_compact_warps(thread);
      }
    }
    std::array<Index, Point::kAxes> indices{};
    BATTEN_UNROLL
    for (int a = kMaxRank - 1; a >= Point::kFirstAxis; --a) {
      if (a < kMaxRank - job_.positions.point_rank) break;
      int lag = 0;
      if (may_lean) {
        const Lean& lean = bricks_.points[a].lean;
        lag = (finds_leans ? lean.towards(rises[std::max(0, a - kFirstLeaningAxis)]) : lean)
                  .lag(thread);
      }
      const auto share = bricks_.points[a].share(brick, thread, job_.to[a].extent, lag);
      indices[a - Point::kFirstAxis] = share.first;
      turns_ *= share.turns;
    }
    point_ = Point::at(job_, indices);
  }

  /// `brick` has only the channels' digits left.
  BATTEN_DEVICE void share_channels(unsigned brick, int thread) {
    const Index extent = job_.channels.inner_extent();
    const BrickAxis::Share share = bricks_.channels.share(brick, thread, extent);
    const Gather::Channel first = job_.channels(brick * extent + share.first);
    channels_ = share.turns;
    if (channels_ == 0) turns_ = 0;
    input_offset_ = first[Gather::kInput];
    point_.output_offset += first[Gather::kOutput];
    first_cval_ = static_cast<int>(first[Gather::kCval]);
  }

  template <class Stencil>
  BATTEN_DEVICE void write_sums_of(const Stencil& stencil, Index to) const {
    const auto sums_in = [&](Index channel, int cval) {
      return sum_channel(job_, stencil, channel, cval);
    };
    constexpr bool kIsQuick = !Job::kMayWriteIntegers && !std::is_same_v<Stencil, FoldedStencil<V>>;
    write<kIsQuick && Job::kMayHaveChannels ? tuning::gather::kChannelsAtOnce<V> : 1>(to, sums_in);
  }

  BATTEN_DEVICE void write_cval(Index to) const {
    write<1>(to, [&](Index /*channel*/, int cval) { return constant_sums<V>(job_.cvals[cval]); });
  }

  /// Writes sums_in(offset in the input, index of the cval) for each of this thread's channels.
  /// A store would hold back the next channel's loads, so it sums AtOnce before it writes any.
  template <int AtOnce, class SumsIn>
  BATTEN_DEVICE void write(Index to, SumsIn sums_in) const {
    Index from = input_offset_;
    int cval = first_cval_;
    const auto take = [&](auto sums) {
      BATTEN_UNROLL
      for (Sums<V>& own : sums) {
        own = sums_in(from, cval);
        from += bricks_.channel_turn[Gather::kInput];
        cval += static_cast<int>(bricks_.channel_turn[Gather::kCval]);
      }
      BATTEN_UNROLL
      for (const Sums<V>& own : sums) {
        write_sums(job_, own, to);
        to += bricks_.channel_turn[Gather::kOutput];
      }
    };
    int left = channels_;
    if constexpr (AtOnce > 1) {
      BATTEN_NO_UNROLL
      for (; left >= AtOnce; left -= AtOnce) take(std::array<Sums<V>, AtOnce>{});
      if (left == 0) return;
    }
    BATTEN_NO_UNROLL
    do {
      take(std::array<Sums<V>, 1>{});
    } while (--left > 0);
  }

  const Job& job_;
  const Bricks& bricks_;
  const SharedArray<PointMap>& item_map_;
  Point point_;
  int turns_ = 1;
  int channels_ = 1;
  int first_cval_ = 0;
  Index input_offset_ = 0;
};

struct BrickMemory {
  SharedArray<PointMap> item_map;
  SharedArray<int> edges;
};

/// Job is a Gather or a FloatGather.
template <class V, class Job>
BATTEN_KERNEL(1 << tuning::bricks::kThreadBits, (tuning::gather::blocks<V, Job, kIsStepped<Job>>()))
gather_kernel(const Job job, const Bricks bricks, const Reordering reordering,
              const BrickMemory memory) {
  using Part = BrickPart<V, Job>;
  if (job.has_stored_maps()) {
    unsigned item = block_index();
    bricks.per_item.divide(item);
    load_item_map<V>(job, item, memory.item_map[0]);
  }
  Part own(job, bricks, memory.item_map, thread_index());
  own.prefetch_position();
  if (job.kind() == PositionKind::table && reordering.is_remedied(job.table())) return;
  if constexpr (V::kRank != kAnyRank) {
    unsigned edges = 0;
    if constexpr (kIsStepped<Job>) {
      edges = own.step_past_edges();
    } else {
      edges = own.take_all_but_edges();
    }
    share_out_bits(edges, memory.edges, [&](int thread, int turns_from_last) {
      const Part part(job, bricks, memory.item_map, thread);
      part.take(part.turns() - 1 - turns_from_last);
    });
  } else {
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < own.turns(); ++turn) own.take(turn);
  }
}

/// Takes all of a job's points, unless the device finds that `reordering` takes them.
template <class V>
void launch_bricks(const Executor& executor, const Gather& job, const Reordering& reordering) {
  const BrickPlan plan = plan_bricks(job, device_limits(executor.device()).multiprocessors);
  const int warps = plan.shape.threads / kWarpSize;
  SharedLayout layout;
  const BrickMemory memory{layout.add<PointMap>(job.has_stored_maps() ? 1 : 0),
                           layout.add<int>(warps * kEdgeCapacity)};
  visit_job<V>(job, [&]<class Job>(const Job& typed) {
    launch(executor, gather_kernel<V, Job>, {plan.shape.blocks, plan.shape.threads, layout.bytes()},
           typed, plan.bricks, reordering, memory);
  });
}

}  // namespace batten::detail::ndimage::gpu
