// A gather on the CPU, in short runs of points that share their stencils among the batch.
#pragma once

#include <algorithm>
#include <array>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/stencil.hpp>

namespace batten::detail::ndimage::host {

inline constexpr int kRunPoints = 32;

/// A piece of a gather: the points [begin, end) in row-major order, for part of the batch.
struct GatherPiece {
  Index begin;
  Index end;
  Index batch_begin;
  Index batch_end;
};

template <int Rank>
using RunPositions = std::array<typename GatherPoint<Rank>::Position, kRunPoints>;

template <int Rank>
void find_positions(const Gather& job, const GatherPoint<Rank>& first, int count,
                    RunPositions<Rank>& positions) {
  vectorized([&] {
    const PointStep step = PointStep::along(job, kMaxRank - 1, 1);
    for (int i = 0; i < count; ++i) positions[i] = first.moved(step, i).position(job);
  });
}

/// The stencils of up to kRunPoints points along the last axis.
template <int Order, int Rank, class Real>
class GatherRun {
 public:
  GatherRun(const Gather& job, const Interior& interior, const GatherPoint<Rank>& first, int count)
      : job_(job), count_(count) {
    RunPositions<Rank> positions;
    find_positions<Rank>(job, first, count, positions);
    zones_.fill(Zone::edge);
    if constexpr (Rank != kAnyRank) {
      vectorized([&] {
        for (int i = 0; i < count; ++i) zones_[i] = inner_[i].place(job, interior, positions[i]);
      });
    }
    for (int i = 0; i < count; ++i) {
      if (zones_[i] == Zone::edge && !edge_[i].place(job, positions[i])) zones_[i] = Zone::outside;
    }
  }

  /// The values for the array that starts `array` bytes into the input.
  [[nodiscard]] std::array<double, kRunPoints> values(Index array) const {
    std::array<double, kRunPoints> values;
    values.fill(job_.how.cval);
    if constexpr (Rank != kAnyRank) {
      vectorized([&] {
        for (int i = 0; i < count_; ++i) {
          if (zones_[i] == Zone::interior) values[i] = inner_[i].value(job_, array);
        }
      });
    }
    for (int i = 0; i < count_; ++i) {
      if (zones_[i] == Zone::edge) values[i] = edge_[i].value(job_, array);
    }
    return values;
  }

 private:
  const Gather& job_;
  int count_;
  std::array<Zone, kRunPoints> zones_;
  std::array<InteriorStencil<Order, Rank, Real>, kRunPoints> inner_;
  std::array<Stencil<Order, Rank, Real>, kRunPoints> edge_;
};

template <int Order, int Rank, class Real>
void gather_piece(const Gather& job, const GatherPiece& piece) {
  const Interior interior(job);
  for (Index next = piece.begin; next < piece.end;) {
    typename GatherPoint<Rank>::Indices point;
    Index rest = next;
    for (int a = GatherPoint<Rank>::kAxes - 1; a >= 0; --a) {
      const Index extent = job.to[GatherPoint<Rank>::kFirstAxis + a].extent;
      point[a] = rest % extent;
      rest /= extent;
    }
    const Index count =
        std::min({Index{kRunPoints}, piece.end - next, job.to.back().extent - point.back()});
    const GatherPoint<Rank> first(job, point);
    const GatherRun<Order, Rank, Real> run(job, interior, first, static_cast<int>(count));
    for (Index b = piece.batch_begin; b < piece.batch_end; ++b) {
      const auto [from, to] = job.batch(b);
      write_row(job.output, first.output_offset() + to, job.to.back().stride, count,
                run.values(from).data());
    }
    next += count;
  }
}

}  // namespace batten::detail::ndimage::host
