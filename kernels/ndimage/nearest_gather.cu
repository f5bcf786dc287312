// A Gather at order 0 from a table. Its points share no taps, so they are taken in the order of
// memory. A point is so little work that a thread needs several in flight to hide the waits.
#include <array>
#include <optional>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/point_line.hpp"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::nearest_gather;

template <class V>
constexpr int kPoints = tuned::points_at_once(V::kAxes);

/// A thread's points, which lie tuned::kThreads apart along the line.
template <class V>
class NearestPoints {
 public:
  BATTEN_DEVICE NearestPoints(const Gather& job, const PointLine& line, Index item, Index first)
      : job_(job), line_(line), item_(item), first_(first) {}

  /// Reads all coordinates at once, and finds the samples.
  BATTEN_DEVICE void place() {
    const Index start = item_ * job_.positions.table_item_stride + first_ * line_.table_stride;
    const Source table{job_.table().data + start, job_.table().type};
    const auto read = table.read<double, kPoints<V> * V::kAxes>([&](int j) {
      const int i = j % kPoints<V>;
      const int r = j / kPoints<V> < rank_of<V>(job_) ? j / kPoints<V> : 0;
      return (exists(i) ? later(i) * line_.table_stride : 0) + r * job_.positions.coordinate_stride;
    });
    BATTEN_UNROLL
    for (int i = 0; i < kPoints<V>; ++i) {
      typename V::Position x;
      BATTEN_UNROLL
      for (int r = 0; r < V::kAxes; ++r) x[r] = read[r * kPoints<V> + i];
      FoldedStencil<V> stencil;
      gives_cval_[i] = !stencil.place(job_.space, x) || stencil.has_filled_taps();
      samples_[i] = gives_cval_[i] ? 0 : stencil.first();
    }
  }

  BATTEN_DEVICE void write(const Gather::Channel& channel) const {
    const Index from = item_ * job_.items.input + channel[Gather::kInput];
    auto values = job_.input().read<double, kPoints<V>>([&](int) { return from; },
                                                        [&](int i) { return samples_[i]; });
    BATTEN_UNROLL
    for (int i = 0; i < kPoints<V>; ++i)  // SciPy's sum turns -0 into +0.
      values[i] = gives_cval_[i] ? job_.cvals[channel[Gather::kCval]] : 0 + values[i];
    const Index to =
        item_ * job_.items.output + channel[Gather::kOutput] + first_ * line_.output_stride;
    job_.output().write(
        values, [&](int i) { return to + later(i) * line_.output_stride; },
        [&](int i) { return exists(i); });
  }

 private:
  BATTEN_DEVICE static Index later(int i) { return Index{i} * tuned::kThreads; }
  [[nodiscard]] BATTEN_DEVICE bool exists(int i) const { return first_ + later(i) < line_.count; }

  const Gather& job_;
  const PointLine& line_;
  Index item_;
  Index first_;
  std::array<Index, kPoints<V>> samples_;  // Offsets in elements.
  std::array<bool, kPoints<V>> gives_cval_;
};

template <class V>
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks)
nearest_gather_kernel(const Gather job, const PointLine line, const Divisor blocks_per_item) {
  unsigned item = block_index();
  const Index first =
      Index{blocks_per_item.divide(item)} * kPoints<V> * tuned::kThreads + thread_index();
  if (first >= line.count) return;
  NearestPoints<V> points(job, line, item, first);
  points.place();
  const Gather::Channel& strides = job.channels.inner_strides();
  BATTEN_NO_UNROLL
  for (int c = 0; c < job.channels.inner_extent(); ++c)
    points.write({c * strides[0], c * strides[1], c * strides[2]});
}

}  // namespace

bool try_nearest_gather(const Executor& executor, const Gather& job) {
  if (job.space.order != 0 || job.kind() != PositionKind::table) return false;
  const std::optional<PointLine> line = points_as_line(job);
  const Index channels = job.channels.count();
  if (!line || channels != job.channels.inner_extent() || channels > tuned::kMostChannels)
    return false;
  const bool is_fixed = job.space.rank <= tuned::kMostAxes && has_narrow_stencils(job.space);
  visit_constant<kAnyRank, tuned::kMostAxes>(is_fixed ? job.space.rank : kAnyRank, [&](auto rank) {
    using V = Variant<0, decltype(rank)::value, double>;
    const Index blocks = ceil_div(line->count, Index{tuned::kThreads} * kPoints<V>);
    launch(executor, nearest_gather_kernel<V>, {blocks * job.items.count, tuned::kThreads}, job,
           *line, Divisor(blocks));
  });
  return true;
}

}  // namespace batten::detail::ndimage::gpu
