// The kernel for a Gather. A block takes a compact brick of points, because near points mostly read
// near samples, and those then come from the cache.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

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

template <class F>
BATTEN_DEVICE void for_each_bit(unsigned bits, F f) {
  BATTEN_NO_UNROLL
  for (; bits != 0; bits &= bits - 1) f(lowest_bit(bits));
}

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
  BATTEN_DEVICE void take_all(const Interior& interior) const {
    unsigned edges = 0;
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < turns_; turn += kAtOnce) {
      if constexpr (Rank == kAnyRank) {
        edges |= 1U << turn;
      } else {
        if constexpr (Order <= 1) prefetch_positions(turn + kAtOnce);
        edges |= take_interior<kAtOnce>(interior, turn) << turn;
      }
    }
    for_each_bit(edges, [&](int turn) { take_edge(turn); });
  }

  /// Takes the interior points in one slab, and with slab 0 all the others. Threads first find
  /// their own turns and then take them together, so that fewer sit idle.
  BATTEN_DEVICE void take_slab(const Interior& interior, const Slabs& slabs, int slab) const {
    constexpr int kScanned = tuning::gather::kScannedAtOnce;
    const Index begin = slabs.first_offset + slab * slabs.bytes;
    unsigned own = 0;
    unsigned others = 0;
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < turns_; turn += kScanned) {
      const auto x = positions<kScanned>(turn);
      BATTEN_UNROLL
      for (int i = 0; i < kScanned; ++i) {
        const unsigned bit = turn + i < turns_ ? 1U << (turn + i) : 0U;
        Inner stencil;
        if (stencil.place(job_, interior, x[i]) != Region::interior) {
          others |= bit;
        } else if (stencil.offset() >= begin && stencil.offset() < begin + slabs.bytes) {
          own |= bit;
        }
      }
    }
    for_each_bit(own, [&](int turn) { take_interior<1>(interior, turn); });
    if (slab == 0) for_each_bit(others, [&](int turn) { take_edge(turn); });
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

  /// Of N turns from `turn` on. Those past the last repeat it.
  template <int N>
  [[nodiscard]] BATTEN_DEVICE std::array<typename Point<Rank>::Position, N> positions(
      int turn) const {
    return first_.template positions<N>(
        job_, bricks_.turn, [&](int i) { return i == 0 ? turn : std::min(turn + i, turns_ - 1); });
  }

  /// Takes N turns from `turn` on, and returns a bit for each that it left as an edge.
  template <int N>
  BATTEN_DEVICE unsigned take_interior(const Interior& interior, int turn) const {
    const auto x = positions<N>(turn);
    std::array<Inner, N> stencils;
    std::array<bool, N> inner;
    std::array<bool, N> wanted;
    bool any_inner = false;
    unsigned edges = 0;
    BATTEN_UNROLL
    for (int i = 0; i < N; ++i) {
      const Region region = stencils[i].place(job_, interior, x[i]);
      const bool exists = i == 0 || turn + i < turns_;
      inner[i] = region == Region::interior;
      wanted[i] = exists && region != Region::edge;
      any_inner = any_inner || inner[i];
      edges |= exists && region == Region::edge ? 1U << i : 0U;
    }
    for_each_array(turn, [&](Index from, Index to) {
      std::array<Real, N> values{};
      if (any_inner) values = Inner::values(job_, from, stencils);
      BATTEN_UNROLL
      for (int i = 0; i < N; ++i)
        values[i] = inner[i] ? values[i] : static_cast<Real>(job_.how.cval);
      job_.output.write(
          values, [&](int i) { return to + i * bricks_.turn.output; },
          [&](int i) { return wanted[i]; });
    });
    return edges;
  }

  BATTEN_DEVICE void take_edge(int turn) const {
    Stencil<Order, Rank, Real> stencil;
    const bool inside = stencil.place(job_, positions<1>(turn)[0]);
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
  using Thread = GatherThread<Order, Rank, Real>;
  if constexpr (Rank > 1 && Order > 0) {
    if (slabs.are_needed<Rank>(job, interior)) {
      // Blocks start roughly in order, so the grid works on one slab at a time.
      const auto blocks_per_slab = ceil_div<unsigned>(bricks.count, slabs.count);
      const auto slab = static_cast<int>(block_index() / blocks_per_slab);
      const unsigned first = block_index() % blocks_per_slab * slabs.count;
      BATTEN_NO_UNROLL
      for (unsigned brick = first; brick < std::min(first + slabs.count, bricks.count); ++brick) {
        Thread(job, bricks, brick).take_slab(interior, slabs, slab);
      }
      return;
    }
  }
  if (block_index() < bricks.count) Thread(job, bricks, block_index()).take_all(interior);
}

}  // namespace batten::detail::gpu
