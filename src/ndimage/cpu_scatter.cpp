// A Scatter on the CPU. Each thread owns the cells that it adds to: whole slices if there are
// enough, and else bands of them along the first interpolated axis.
#include <algorithm>
#include <limits>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/cpu_points.hpp>

#include "src/ndimage/spreading.hpp"

namespace batten::detail::ndimage::host {
namespace {

constexpr Index kValuesPerThread = 8192;
constexpr Index kGroupChannels = 16;  // They share their stencils.
constexpr Index kChunkPoints = 256;

/// Offsets of cells within a slice.
struct CellRange {
  Index begin = std::numeric_limits<Index>::max();
  Index end = 0;

  [[nodiscard]] bool holds(Index cell) const { return cell >= begin && cell < end; }
  [[nodiscard]] bool meets(const CellRange& other) const {
    return begin < other.end && other.begin < end;
  }

  void include(const CellRange& other) {
    *this = {std::min(begin, other.begin), std::max(end, other.end)};
  }
};

/// Where a position's taps lie along the first axis.
template <int Order>
CellRange reach_of(const SampleSpace& space, double x) {
  CellRange reach;
  LineStencil<Order> stencil;
  if (!stencil.place(space, {x})) return reach;
  spread(stencil, stencil.first(), 0.0,
         [&](Index cell, double) { reach.include({cell, cell + 1}); });
  return reach;
}

template <class V>
class BandedScatter {
 public:
  BandedScatter(const Executor& executor, const Scatter& job)
      : job_(job),
        gather_(job.gather),
        points_(point_count(gather_)),
        chunks_(ceil_div(points_, kChunkPoints)),
        threads_(
            useful_threads(executor.threads(), points_ * channels() * items(), kValuesPerThread)),
        group_(std::clamp<Index>(channels() * items() / threads_, 1, kGroupChannels)),
        groups_(ceil_div(channels(), group_)),
        bands_(
            std::min(ceil_div(Index{threads_}, items() * groups_), gather_.space.axes[0].length)),
        // A thread count must not decide whether there is room.
        reaches_(executor, chunks_ > 1 ? items() * chunks_ : 0) {}

  void run() const {
    const bool skips_chunks = bands_ > 1 && chunks_ > 1;
    if (skips_chunks) for_each_task(items() * chunks_, [&](Index i) { find_reach(i); });
    for_each_task(items() * groups_ * bands_, [&](Index i) {
      add_band(i / bands_ / groups_, i / bands_ % groups_ * group_, band(i % bands_), skips_chunks);
    });
  }

 private:
  [[nodiscard]] Index channels() const { return gather_.channels.count(); }
  [[nodiscard]] Index items() const { return gather_.items.count; }

  template <class F>
  void for_each_task(Index count, F f) const {
    parallel_for(threads_, count, 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) f(i);
    });
  }

  [[nodiscard]] CellRange band(Index number) const {
    const Index length = gather_.space.axes[0].length;
    const Index plane = job_.slice_cells / length;
    return {length * number / bands_ * plane, length * (number + 1) / bands_ * plane};
  }

  /// Calls f(position, offset of the point's values) for each point of a chunk.
  template <class F>
  void visit_chunk(Index item, const PointMap& map, Index chunk, F f) const {
    const Index end = std::min(points_, (chunk + 1) * kChunkPoints);
    for_each_point<V>(gather_, chunk * kChunkPoints, end, [&](const PointIndices<V>& indices) {
      const auto point = point_in_item<V>(gather_, item, indices);
      f(position_of<V>(gather_, &map, point), point.output_offset);
    });
  }

  /// Near points mostly have near taps, so a band can skip most chunks whole.
  void find_reach(Index number) const {
    const Index item = number / chunks_;
    CellRange reach;
    visit_chunk(item, gather_.positions.map_of(gather_.space.rank, item), number % chunks_,
                [&](const typename V::Position& x, Index /*offset*/) {
                  reach.include(reach_of<V::kOrder>(gather_.space, x[0]));
                });
    reaches_.data()[number] = reach;
  }

  void add_band(Index item, Index first_channel, const CellRange& band, bool skips_chunks) const {
    const PointMap map = gather_.positions.map_of(gather_.space.rank, item);
    const Index end_channel = std::min(channels(), first_channel + group_);
    for (Index chunk = 0; chunk < chunks_; ++chunk) {
      const CellRange reach = skips_chunks ? reaches_.data()[item * chunks_ + chunk] : band;
      if (!reach.meets(band)) continue;
      const bool is_within = reach.begin >= band.begin && reach.end <= band.end;
      visit_chunk(item, map, chunk, [&](const typename V::Position& x, Index offset) {
        if (!is_within && !reach_of<V::kOrder>(gather_.space, x[0]).meets(band)) return;
        FoldedStencil<V> stencil;
        if (!stencil.place(gather_.space, x)) return;
        for (Index c = first_channel; c < end_channel; ++c)
          add_value(stencil, job_.slice(item, c), offset, band);
      });
    }
  }

  void add_value(const FoldedStencil<V>& stencil, const Scatter::Slice& slice, Index offset,
                 const CellRange band) const {
    const FixedSums sums = job_.sums;  // The compiler can see that no store changes a local.
    const double value = job_.value(slice, offset);
    const bool is_finite = FixedSums::is_finite(value);
    const Index first_cell = slice.first_cell;
    spread(stencil, stencil.first(), sums.scaled(value, slice.number),
           [&](Index cell, double term) {
             if (!band.holds(cell)) return;
             is_finite ? sums.add_alone(first_cell + cell, term) : sums.spoil(first_cell + cell);
           });
  }

  const Scatter& job_;
  const Gather& gather_;
  Index points_;
  Index chunks_;
  int threads_;
  Index group_;
  Index groups_;
  Index bands_;
  Buffer<CellRange> reaches_;  // For each chunk of each item.
};

}  // namespace

void run(const Executor& executor, const Scatter& job) {
  visit_variant<false>(job.gather,
                       [&]<class V>(V) { BandedScatter<InFloat64<V>>(executor, job).run(); });
}

}  // namespace batten::detail::ndimage::host
