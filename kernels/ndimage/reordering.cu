#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>

#include "kernels/ndimage/point_line.hpp"
#include "kernels/ndimage/reordering.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::reordering;

Remedy remedy_for(const Gather& job) {
  const bool is_plain = job.kind() == PositionKind::table && job.channels.count() == 1 &&
                        job.items.count == 1 && has_narrow_stencils(job.space) &&
                        job.positions.point_rank <= kMaxFixedRank;
  return is_plain ? gpu::remedy_for(job.space.order, job.space.rank) : Remedy::none;
}

Index bytes_along(const InputAxis& axis) { return axis.length * std::abs(axis.stride); }

}  // namespace

// A remedy pays where the points read each part of the input several times.
Reordering plan_reordering(const Gather& job, int cache_bytes) {
  constexpr Index kSectorBytes = 32;
  constexpr Index kFewestReads = 4;
  constexpr Index kMostPoints = Index{1} << 30;
  const Remedy remedy = remedy_for(job);
  if (remedy == Remedy::none) return {};

  const auto axes = std::span(job.space.axes.items).first(job.space.rank);
  const auto slowest = std::ranges::max_element(axes, {}, bytes_along);
  const Index bytes = bytes_along(*slowest);
  const Index partitions =
      std::min(ceil_div<Index>(bytes, cache_bytes / tuned::kPartitionsPerCache), slowest->length);
  if (partitions < tuned::kPartitionsPerCache) return {};

  Index rows = 1;  // Of taps, each of which is a miss.
  for (int r = 1; r < job.space.rank; ++r) rows *= job.space.order + 1;
  if (remedy == Remedy::partitions && partitions > tuned::kPartitionsPerRow * rows) return {};
  const std::optional<PointLine> line = points_as_line(job);
  const Index fewest = std::max<Index>(kWarpSize, kFewestReads * bytes / (kSectorBytes * rows));
  if (!line || line->count < fewest || line->count > kMostPoints) return {};

  return {
      .remedy = remedy,
      .partitions = static_cast<int>(partitions),
      .partitions_per_sample = static_cast<float>(partitions) / static_cast<float>(slowest->length),
      .coordinate = (slowest - axes.begin()) * job.positions.coordinate_stride,
      .points = static_cast<int>(line->count),
      .table_stride = line->table_stride,
      .output_stride = line->output_stride};
}

}  // namespace batten::detail::ndimage::gpu
