// A gather on the CPU, in runs of points whose stencils all channels share.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <type_traits>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/ndimage/detail/cpu_interior.hpp>
#include <batten/ndimage/detail/cpu_prefetcher.hpp>

namespace batten::detail::ndimage::host {

/// A piece of a gather: some channels of one item, at a tile of its points. The tile's columns lie
/// along `run_axis`, and its rows are numbered in row-major order over the other axes.
struct GatherPiece {
  struct Range {
    Index begin;
    Index end;

    [[nodiscard]] Index size() const { return end - begin; }
  };

  Index item;
  Range channels;
  Range rows;
  Range columns;
  int run_axis;
};

/// Takes the runs of one item, one after another.
template <class V>
class GatherRun {  // NOLINT(*.Padding): a thread has only one.
  using Real = typename V::Real;
  static constexpr bool kHasInterior = V::kRank != kAnyRank;

 public:
  GatherRun(const Gather& job, const GatherPiece& piece)
      : job_(job),
        item_(piece.item),
        map_(job.positions.map_of(job.space.rank, piece.item)),
        prefetcher_(job, map_, piece.run_axis),
        interior_(job) {}

  void place(const RunPoints<V::kAxes>& points) {
    output_offset_ = points.first.output_offset;
    output_stride_ = job_.to[points.axis].stride;
    count_ = points.count;
    edge_count_ = 0;
    outside_count_ = 0;
    RunPositions<V::kAxes> x;
    find_positions<V::kAxes>(job_, map_, points, x);
    if constexpr (kHasInterior) {
      const bool has_zones = interior_.place(x, count_, zones_);
      span_ = interior_.span();
      if (has_zones) sort_out_zones(x);
    } else {
      zones_.fill(Zone::edge);
      sort_out_zones(x);
    }
  }

  /// Writes that many adjacent channels, from `first` on.
  void write(const Gather::Channel& first, int channels) {
    const Gather::Channel& next = job_.channels.inner_strides();
    const Index from = item_ * job_.items.input + first[Gather::kInput];
    const Index to = output_offset_ + first[Gather::kOutput];
    const bool is_direct = channels == 1 && job_.values.data != nullptr &&
                           job_.values.type == element_type_of<Real>() &&
                           output_stride_ == sizeof(Real);
    sums_.values = is_direct ? reinterpret_cast<Real*>(job_.values.data + to) : values_.data();
    if constexpr (kHasInterior) {
      prefetcher_.prefetch(from, interior_.offsets(), to, count_);
      interior_.sum(from, channels, sums_);
    }
    for (RunOf<Real>& slopes : sums_.slopes) fill_outside(slopes.data(), 1, 0);
    for (int c = 0; c < channels; ++c) {
      const auto cval = static_cast<int>(first[Gather::kCval] + c * next[Gather::kCval]);
      fill_outside(sums_.values + c, channels, static_cast<Real>(job_.cvals[cval]));
      for (int e = 0; e < edge_count_; ++e) {
        sums_.set(edge_points_[e] * channels + c,
                  sum_edge(edges_[e], from + c * next[Gather::kInput], cval));
      }
    }
    if (!is_direct && job_.values.data != nullptr) store_values(to, channels);
    if constexpr (V::kWithSlopes) store_slopes(to);
  }

 private:
  struct NoInterior {
    explicit NoInterior(const Gather& /*job*/) {}
  };

  /// Places the stencils at the edge, and lists the points of the span that are outside.
  void sort_out_zones(const RunPositions<V::kAxes>& x) {
    for (int i = 0; i < count_; ++i) {
      if (zones_[i] == Zone::interior) continue;
      if (zones_[i] == Zone::edge && place_edge(x, i)) {
        edge_points_[edge_count_++] = i;
      } else if (i > span_.begin && i < span_.end) {
        outside_points_[outside_count_++] = i;
      }
    }
  }

  bool place_edge(const RunPositions<V::kAxes>& x, int i) {
    typename V::Position position{};
    for (int r = 0; r < rank_of<V>(job_); ++r) position[r] = x[r][i];
    return edges_[edge_count_].place(job_.space, position);
  }

  /// At a high rank every point counts as at the edge, but most rows of taps are still one vector.
  [[nodiscard]] Sums<V> sum_edge(const FoldedStencil<V>& stencil, Index channel, int cval) const {
    if constexpr (!kHasInterior && V::kOrder >= 2 && !V::kWithSlopes) {
      if (has_dense_rows(stencil)) {
        const auto* const samples = reinterpret_cast<const Real*>(job_.samples.data + channel);
        Sums<V> sums;
        vectorized([&] { sums = sum_even_rows(stencil, samples + stencil.first(), DensePitch{}); });
        return sums;
      }
    }
    return sum_channel(job_, stencil, channel, cval);
  }

  static bool has_dense_rows(const FoldedStencil<V>& stencil) {
    for (int k = 1; k < V::kTaps; ++k) {
      if (stencil.offset(V::kAxes - 1, k) != k) return false;
    }
    return !stencil.has_filled_taps();
  }

  /// Also fills the edges before and after the span, which are set afterwards.
  void fill_outside(Real* values, Index pitch, Real value) const {
    const auto fill = [=](Index begin, Index end) {
      if (pitch == 1) return std::fill(values + begin, values + end, value);
      for (Index i = begin; i < end; ++i) values[i * pitch] = value;
    };
    fill(0, span_.begin);
    fill(span_.end, count_);
    for (int o = 0; o < outside_count_; ++o) values[outside_points_[o] * pitch] = value;
  }

  void store_values(Index offset, Index channels) {
    for (Index i = 0; job_.truncates && i < count_ * channels; ++i)
      values_[i] = truncated(values_[i]);
    if (channels == 1)
      return write_row(job_.values, offset, output_stride_, count_, values_.data());
    const Index size = size_of(job_.values.type);
    const Index points = output_stride_ == channels * size ? count_ : 1;
    for (Index i = 0; i < count_; i += points)
      write_row(job_.values, offset + i * output_stride_, size, points * channels,
                &values_[i * channels]);
  }

  void store_slopes(Index offset) const {
    const int rank = rank_of<V>(job_);
    for (int r = 0; r < rank; ++r) {
      write_row({job_.gradient, job_.values.type}, offset + r * job_.gradient_stride,
                output_stride_, count_, sums_.slopes[V::kAxes - rank + r].data());
    }
  }

  const Gather& job_;
  Index item_;
  PointMap map_;
  RunPrefetcher prefetcher_;
  Index output_offset_ = 0;
  Index output_stride_ = 0;
  int count_ = 0;
  int edge_count_ = 0;
  int outside_count_ = 0;
  RunSpan span_;  // From the first point in the interior to the last.
  RunOf<Zone> zones_;
  RunOf<int> edge_points_;
  RunOf<int> outside_points_;
  RunSums<V> sums_;
  alignas(64) std::array<Real, kRunValues + ChannelVector<Real>::kLanes> values_;
  std::conditional_t<kHasInterior, InteriorRun<V>, NoInterior> interior_;
  std::array<FoldedStencil<V>, kRunPoints> edges_;
};

/// How many channels lie next to each other in both the input and the output.
inline Index adjacent_channels(const Gather& job) {
  const Gather::Channel& next = job.channels.inner_strides();
  const bool are_adjacent = next[Gather::kInput] == size_of(job.samples.type) &&
                            next[Gather::kOutput] == size_of(job.values.type);
  return are_adjacent ? job.channels.inner_extent() : 1;
}

/// The indices of the first point in a row of a piece, apart from its column.
template <class Point>
std::array<Index, Point::kAxes> row_indices(const Gather& job, const GatherPiece& piece,
                                            Index row) {
  std::array<Index, Point::kAxes> indices{};
  for (int axis = kMaxRank - 1; row > 0; --axis) {
    if (axis == piece.run_axis) continue;
    indices[axis - Point::kFirstAxis] = row % job.to[axis].extent;
    row /= job.to[axis].extent;
  }
  return indices;
}

template <class V>
void gather_piece(const Gather& job, const GatherPiece& piece) {
  using Point = GatherPoint<V::kAxes>;
  const Index adjacent = kJoinsChannels<V> ? adjacent_channels(job) : 1;
  const Index run_points =
      std::min<Index>(kRunPoints, kRunValues / std::min(adjacent, piece.channels.size()));
  // A run is too large for the stack of a thread that the caller may have made.
  const auto run = std::make_unique<GatherRun<V>>(job, piece);
  for (Index row = piece.rows.begin; row < piece.rows.end; ++row) {
    auto indices = row_indices<Point>(job, piece, row);
    for (Index column = piece.columns.begin; column < piece.columns.end; column += run_points) {
      indices[piece.run_axis - Point::kFirstAxis] = column;
      const auto count = static_cast<int>(std::min(run_points, piece.columns.end - column));
      RunPoints<V::kAxes> points{Point::at(job, indices), piece.run_axis, count};
      points.first.table_offset += piece.item * job.positions.table_item_stride;
      points.first.output_offset += piece.item * job.items.output;
      run->place(points);
      for (Index c = piece.channels.begin; c < piece.channels.end;) {
        const Index channels = std::min(piece.channels.end - c, adjacent - c % adjacent);
        run->write(job.channels(c), static_cast<int>(channels));
        c += channels;
      }
    }
  }
}

using PieceGatherer = void (*)(const Gather&, const GatherPiece&);

/// The gather_piece that takes a job. Each of these is a source file, so that they compile side by
/// side.
PieceGatherer low_order_gatherer(const Gather& job);
PieceGatherer high_order_gatherer(const Gather& job);
PieceGatherer gradient_gatherer(const Gather& job);

}  // namespace batten::detail::ndimage::host
