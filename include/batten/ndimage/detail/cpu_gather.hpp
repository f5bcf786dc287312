// A gather on the CPU, in short runs of points that share their stencils among the batch.
#pragma once

#include <algorithm>
#include <array>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/gather.hpp>

namespace batten::detail::host {

inline constexpr int kRunPoints = 32;

/// A piece of a gather: the points [begin, end) in row-major order, for part of the batch.
struct GatherPiece {
  Index begin;
  Index end;
  Index batch_begin;
  Index batch_end;
};

template <int Rank>
using RunPositions = std::array<typename Points<Rank>::Position, kRunPoints>;

template <int Rank>
void find_positions(const Gather& job, typename Points<Rank>::Point point, int count,
                    RunPositions<Rank>& positions) {
  vectorized([&] {
    for (int i = 0; i < count; ++i, ++point.back())
      positions[i] = Points<Rank>::position(job, point);
  });
}

/// Samples `count` <= kRunPoints points along the last axis, from `point` on.
template <int Order, int Rank, class Real>
void gather_run(const Gather& job, const GatherPiece& piece,
                const typename Points<Rank>::Point& point, int count) {
  RunPositions<Rank> positions;
  find_positions<Rank>(job, point, count, positions);
  std::array<Stencil<Order, Rank, Real>, kRunPoints> stencils;
  std::array<bool, kRunPoints> inside;
  vectorized([&] {
    for (int i = 0; i < count; ++i) inside[i] = stencils[i].place(job, positions[i]);
  });
  const Index first_output = Points<Rank>::output_offset(job, point);
  for (Index b = piece.batch_begin; b < piece.batch_end; ++b) {
    const auto offsets = job.batch(b);
    std::array<double, kRunPoints> values;
    vectorized([&] {
      for (int i = 0; i < count; ++i)
        values[i] = inside[i] ? stencils[i].value(job, offsets[0]) : job.how.cval;
    });
    write_row(job.output, first_output + offsets[1], job.to.back().stride, count, values.data());
  }
}

template <int Order, int Rank, class Real>
void gather_piece(const Gather& job, const GatherPiece& piece) {
  for (Index next = piece.begin; next < piece.end;) {
    typename Points<Rank>::Point point;
    Index rest = next;
    for (int a = Points<Rank>::kAxes - 1; a >= 0; --a) {
      const Index extent = job.to[Points<Rank>::kFirstAxis + a].extent;
      point[a] = rest % extent;
      rest /= extent;
    }
    const Index count =
        std::min({Index{kRunPoints}, piece.end - next, job.to.back().extent - point.back()});
    gather_run<Order, Rank, Real>(job, piece, point, static_cast<int>(count));
    next += count;
  }
}

}  // namespace batten::detail::host
