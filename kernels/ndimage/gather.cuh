// The kernel for a Gather. A block takes a compact brick of points, because near points mostly read
// near samples, and those then come from the cache.
#pragma once

#include <algorithm>
#include <array>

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
  std::array<BrickAxis, kMaxRank> points;  ///< At most one has several turns, and at most 32.
  PointStep turn;
  bool pf;
  BrickAxis batch;  ///< The batch's fastest axis.
  Indexer<2>::Offsets batch_turn;
};

/// A thread's part of the batch.
struct Arrays {
  Indexer<2>::Offsets first;
  int count;

  /// Writes value_of(input offset) for each array, at the point whose output offset is `to`.
  template <class ValueOf>
  BATTEN_DEVICE void write(const Gather& job, const Bricks& bricks, Index to,
                           ValueOf value_of) const {
    Index from = first[0];
    to += first[1];
    BATTEN_NO_UNROLL
    for (int left = count; left > 0; --left) {
      job.output.write(value_of(from), to);
      from += bricks.batch_turn[0];
      to += bricks.batch_turn[1];
    }
  }
};

/// Without this, each turn would wait for memory twice: for its position, and then for its samples.
template <int Rank>
BATTEN_DEVICE void prefetch_position(const Positions& positions, Index offset) {
  if (positions.kind != Positions::Kind::table) return;
  BATTEN_UNROLL
  for (int r = 0; r < Rank; ++r) prefetch(positions.table.data + offset + r * positions.table_step);
}

/// Takes a thread's turns, and returns a bit for each that it left for a Stencil, the last lowest.
template <int Order, int Rank, class Real>
BATTEN_DEVICE unsigned gather_interior(const Gather& job, const Interior& interior,
                                       const Bricks& bricks, const Arrays& arrays, int turns,
                                       Point<Rank>& point) {
  unsigned left = 0;
  BATTEN_NO_UNROLL
  for (; turns > 0; --turns, point.move(bricks.turn)) {
    left = 2 * left + 1;
    if constexpr (Rank != kAnyRank) {
      if (bricks.pf && turns > 1)
        prefetch_position<Rank>(job.positions, point.table_offset() + bricks.turn.table);
      InteriorStencil<Order, Rank, Real> stencil;
      const Region region = stencil.place(job, interior, point.position(job));
      if (region == Region::edge) continue;
      left -= 1;
      arrays.write(job, bricks, point.output_offset(), [&](Index array) {
        return region == Region::interior ? stencil.value(job, array)
                                          : static_cast<Real>(job.how.cval);
      });
    }
  }
  return left;
}

/// Edges come last, in a loop of their own, so that what they need does not crowd the registers of
/// the common case.
template <int Order, int Rank, class Real>
BATTEN_DEVICE void gather_edges(const Gather& job, const Bricks& bricks, const Arrays& arrays,
                                unsigned left, Point<Rank>& point) {
  BATTEN_NO_UNROLL
  for (; left != 0; left /= 2) {
    point.template move<-1>(bricks.turn);
    if (left % 2 == 0) continue;
    Stencil<Order, Rank, Real> stencil;
    const bool inside = stencil.place(job, point.position(job));
    arrays.write(job, bricks, point.output_offset(), [&](Index array) {
      return inside ? stencil.value(job, array) : static_cast<Real>(job.how.cval);
    });
  }
}

template <int Order, int Rank, class Real>
BATTEN_KERNEL(1 << tuning::gather::kThreadBits, (tuning::gather::kBlocks<Order, Rank, Real>))
gather_kernel(const Gather job, const Interior interior, const Bricks bricks) {
  constexpr int kFirstAxis = Point<Rank>::kFirstAxis;
  unsigned block = block_index();
  typename Point<Rank>::Indices indices;
  int turns = 1;
  BATTEN_UNROLL
  for (int a = kMaxRank - 1; a >= kFirstAxis; --a) {
    const BrickAxis::Share share = bricks.points[a].share(block, job.to[a].extent);
    indices[a - kFirstAxis] = share.first;
    turns *= std::max(share.turns, 0);
  }
  const BrickAxis::Share batch = bricks.batch.share(block, job.batch.inner_extent());
  if (turns == 0 || batch.turns <= 0) return;

  const Arrays arrays{job.batch(block * job.batch.inner_extent() + batch.first), batch.turns};
  Point<Rank> point(job, indices);
  const unsigned left =
      gather_interior<Order, Rank, Real>(job, interior, bricks, arrays, turns, point);
  gather_edges<Order, Rank, Real>(job, bricks, arrays, left, point);
}

}  // namespace batten::detail::gpu
