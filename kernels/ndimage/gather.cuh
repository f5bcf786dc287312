// The kernel for a Gather. A block takes a compact brick of points, because near points mostly read
// near samples, and those then come from the cache.
#pragma once

#include <algorithm>
#include <array>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::gpu {

/// How one axis is shared among blocks, threads and a thread's turns.
struct BrickAxis {
  Divisor bricks;
  int extent = 1;  ///< Of a brick.
  int shift = 0;   ///< A thread's place in the brick is these bits of its number.
  int mask = 0;
  int step = 0;  ///< From one turn to the next.

  /// Takes this axis's digit out of `block`.
  BATTEN_DEVICE Index first_index(Index& block) const {
    return bricks.divide(block) * extent + ((thread_index() >> shift) & mask);
  }
};

struct Bricks {
  std::array<BrickAxis, kMaxRank> points;
  BrickAxis batch;
  int turns = 1;  ///< Points a thread takes.
};

template <int Order, int Rank, class Real>
BATTEN_DEVICE void gather_point(const Gather& job, const typename Points<Rank>::Point& point,
                                Index batch_begin, Index batch_end, int batch_step) {
  Stencil<Order, Rank, Real> stencil;
  const bool inside = stencil.place(job, Points<Rank>::position(job, point));
  const Target target{job.output.data + Points<Rank>::output_offset(job, point), job.output.type};
  BATTEN_NO_UNROLL
  for (Index b = batch_begin; b < batch_end; b += batch_step) {
    const auto offsets = job.batch(b);
    const Real value = inside ? stencil.value(job, offsets[0]) : static_cast<Real>(job.how.cval);
    target.write(std::array{value}, [&](int) { return offsets[1]; }, [](int) { return true; });
  }
}

template <int Order, int Rank, class Real>
BATTEN_KERNEL(1 << tuning::gather::kThreadBits, (tuning::gather::kBlocks<Order, Rank, Real>))
gather_kernel(const Gather job, const Bricks bricks) {
  constexpr int kAxes = Points<Rank>::kAxes;
  constexpr int kFirstAxis = Points<Rank>::kFirstAxis;
  Index block = block_index();
  typename Points<Rank>::Point point;
  BATTEN_UNROLL
  for (int a = kAxes - 1; a >= 0; --a) point[a] = bricks.points[kFirstAxis + a].first_index(block);
  const Index batch_end = std::min((block + 1) * bricks.batch.extent, job.batch.count());
  const Index batch_begin = bricks.batch.first_index(block);

  BATTEN_NO_UNROLL
  for (int turn = 0; turn < bricks.turns; ++turn) {
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      if (point[a] >= job.to[kFirstAxis + a].extent) return;
    }
    gather_point<Order, Rank, Real>(job, point, batch_begin, batch_end, bricks.batch.step);
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) point[a] += bricks.points[kFirstAxis + a].step;
  }
}

}  // namespace batten::detail::gpu
