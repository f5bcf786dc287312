// The kernel for a Gather. A block takes a compact brick of points, because near points mostly read
// near samples, and those then come from the cache.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <batten/ndimage/detail/stencil.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::gpu {

/// How one axis is shared among blocks, threads and a thread's turns.
struct BrickAxis {
  Divisor bricks;
  int shift = 0;  ///< A thread's place in the brick is `bits` bits of its number, from this one up.
  int bits = 0;
  int turns = 1;  ///< Each moves a thread on by 2^bits.

  /// A thread's first index, and how many of its turns are within an axis of `extent`.
  struct Share {
    Index first;
    int turns;
  };

  /// Takes this axis's digit out of `block`.
  BATTEN_DEVICE Share share(unsigned& block, Index extent) const {
    const int place = (thread_index() >> shift) & ((1 << bits) - 1);
    const Index first = Index{bricks.divide(block)} * (turns << bits) + place;
    return {first, static_cast<int>(std::min<Index>(turns, ((extent - first - 1) >> bits) + 1))};
  }
};

struct Bricks {
  unsigned count;
  std::array<BrickAxis, kMaxRank> points;  ///< At most one has several turns, and at most 32.
  PointStep turn;

  BrickAxis batch;  ///< The batch's fastest axis.
  Indexer<2>::Offsets batch_turn;
};

/// Where neighbouring points lie far apart in an input that outgrows the cache, nearly every tap
/// would miss. The grid then goes over all the bricks once for each slab of the input's memory, and
/// takes only the points in that slab.
struct Slabs {
  int count = 1;
  Index first_offset = 0;
  Index bytes = 0;
  Index probe_offset = 0;  ///< In the table, of a warp's worth of neighbouring points.
  Index probe_step = 0;

  /// Whether a third of those points are half a slab or more from the next. Every warp finds the
  /// same answer, so no block has to wait for it.
  template <int Rank>
  [[nodiscard]] BATTEN_DEVICE bool are_needed(const Gather& job, const Interior& interior) const {
    if (count == 1) return false;
    const Index point = probe_offset + thread_index() % kWarpSize * probe_step;
    const auto x = job.positions.table.read<double, Rank>(
        [&](int r) { return point + r * job.positions.table_step; });
    double offset = 0;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) offset += x[r] * interior.strides[r];
    const bool far = 2 * std::fabs(offset - shuffle_xor(offset, 1)) > static_cast<double>(bytes);
    return 3 * count_in_warp(far) > kWarpSize;
  }
};

/// Which of a brick's points to take.
struct Selection {
  Index begin = std::numeric_limits<Index>::min();  ///< The interior ones with these offsets,
  Index end = std::numeric_limits<Index>::max();
  bool others = true;  ///< and the others or not.
};

/// A thread's part of one brick: a few points, in a few arrays of the batch.
template <int Order, int Rank, class Real>
class GatherThread {
 public:
  BATTEN_DEVICE GatherThread(const Gather& job, const Bricks& bricks, unsigned brick)
      : job_(job), bricks_(bricks), first_(job, share_points(brick)) {
    const BrickAxis::Share batch = bricks.batch.share(brick, job.batch.inner_extent());
    arrays_ = batch.turns;
    if (arrays_ <= 0) turns_ = 0;
    first_array_ = job.batch(brick * job.batch.inner_extent() + batch.first);
  }

  /// Edges come last, in a loop of their own, so that what they need does not crowd the registers
  /// of the common case.
  BATTEN_DEVICE void run(const Interior& interior, const Selection& selection) const {
    unsigned edges = 0;
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < turns_; turn += kAtOnce) {
      if constexpr (Rank == kAnyRank) {
        edges |= 1U << turn;
      } else {
        prefetch_positions(turn + kAtOnce);
        edges |= take_interior(interior, selection, turn) << turn;
      }
    }
    if (!selection.others) return;
    BATTEN_NO_UNROLL
    for (int turn = 0; edges != 0; ++turn, edges /= 2) {
      if (edges % 2 != 0) take_edge(turn);
    }
  }

 private:
  static constexpr int kAtOnce = tuning::gather::kPointsAtOnce<Order, Rank>;
  using Inner = InteriorStencil<Order, Rank, Real>;

  /// Takes the points' digits out of `brick`.
  BATTEN_DEVICE typename Point<Rank>::Indices share_points(unsigned& brick) {
    constexpr int kFirstAxis = Point<Rank>::kFirstAxis;
    typename Point<Rank>::Indices indices;
    BATTEN_UNROLL
    for (int a = kMaxRank - 1; a >= kFirstAxis; --a) {
      const BrickAxis::Share share = bricks_.points[a].share(brick, job_.to[a].extent);
      indices[a - kFirstAxis] = share.first;
      turns_ *= std::max(share.turns, 0);
    }
    return indices;
  }

  /// Without this, each turn would wait for memory twice: for its position, and then for its taps.
  BATTEN_DEVICE void prefetch_positions(int turn) const {
    const Positions& positions = job_.positions;
    if (positions.kind != Positions::Kind::table || turn + kAtOnce > turns_) return;
    BATTEN_UNROLL
    for (int i = 0; i < kAtOnce * Rank; ++i) {
      const Index point = first_.moved(bricks_.turn, turn + i / Rank).table_offset();
      prefetch(positions.table.data + point + i % Rank * positions.table_step);
    }
  }

  /// Takes kAtOnce turns from `turn` on, and returns a bit for each that it left as an edge.
  [[nodiscard]] BATTEN_DEVICE unsigned take_interior(const Interior& interior,
                                                     const Selection& selection, int turn) const {
    const auto x = first_.template positions<kAtOnce>(
        job_, bricks_.turn, [&](int i) { return i == 0 ? turn : std::min(turn + i, turns_ - 1); });
    std::array<Inner, kAtOnce> stencils;
    std::array<bool, kAtOnce> inner;
    std::array<bool, kAtOnce> wanted;
    bool any_inner = false;
    unsigned edges = 0;
    BATTEN_UNROLL
    for (int i = 0; i < kAtOnce; ++i) {
      const Region region = stencils[i].place(job_, interior, x[i]);
      const bool real = i == 0 || turn + i < turns_;
      inner[i] = region == Region::interior && stencils[i].offset() >= selection.begin &&
                 stencils[i].offset() < selection.end;
      wanted[i] = real && (inner[i] || (region == Region::outside && selection.others));
      any_inner = any_inner || inner[i];
      edges |= real && region == Region::edge ? 1U << i : 0U;
    }
    for_each_array(turn, [&](Index from, Index to) {
      std::array<Real, kAtOnce> values{};
      if (any_inner) values = Inner::values(job_, from, stencils);
      BATTEN_UNROLL
      for (int i = 0; i < kAtOnce; ++i)
        values[i] = inner[i] ? values[i] : static_cast<Real>(job_.how.cval);
      job_.output.write(
          values, [&](int i) { return to + i * bricks_.turn.output; },
          [&](int i) { return wanted[i]; });
    });
    return edges;
  }

  BATTEN_DEVICE void take_edge(int turn) const {
    Stencil<Order, Rank, Real> stencil;
    const bool inside = stencil.place(
        job_, first_.template positions<1>(job_, bricks_.turn, [&](int) { return turn; })[0]);
    for_each_array(turn, [&](Index from, Index to) {
      job_.output.write(inside ? stencil.value(job_, from) : static_cast<Real>(job_.how.cval), to);
    });
  }

  /// Calls f with each array's offset in the input, and the offset of its output at `turn`.
  template <class F>
  BATTEN_DEVICE void for_each_array(int turn, F f) const {
    Index from = first_array_[0];
    Index to = first_array_[1] + first_.moved(bricks_.turn, turn).output_offset();
    BATTEN_NO_UNROLL
    for (int left = arrays_; left > 0; --left) {
      f(from, to);
      from += bricks_.batch_turn[0];
      to += bricks_.batch_turn[1];
    }
  }

  const Gather& job_;
  const Bricks& bricks_;
  int turns_ = 1;
  Point<Rank> first_;
  int arrays_;
  Indexer<2>::Offsets first_array_;
};

template <int Order, int Rank, class Real>
BATTEN_KERNEL(1 << tuning::gather::kThreadBits, (tuning::gather::blocks<Order, Rank, Real>()))
gather_kernel(const Gather job, const Interior interior, const Bricks bricks, const Slabs slabs) {
  unsigned begin = block_index();
  unsigned end = begin + 1;
  Selection selection;
  if constexpr (Rank > 1) {
    if (slabs.are_needed<Rank>(job, interior)) {
      // Blocks start roughly in order, so the grid works on one slab at a time.
      const auto blocks_per_slab = ceil_div<unsigned>(bricks.count, slabs.count);
      const unsigned slab = block_index() / blocks_per_slab;
      begin = block_index() % blocks_per_slab * slabs.count;
      end = begin + slabs.count;
      selection = {slabs.first_offset + slab * slabs.bytes,
                   slabs.first_offset + (slab + 1) * slabs.bytes, slab == 0};
    }
  }
  BATTEN_NO_UNROLL
  for (unsigned brick = begin; brick < std::min(end, bricks.count); ++brick) {
    GatherThread<Order, Rank, Real>(job, bricks, brick).run(interior, selection);
  }
}

}  // namespace batten::detail::gpu
