// Under a matrix, a run reads across many rows of the input, and its tile is only a part of each
// row of the output. A CPU predicts neither, so each run prefetches for the runs that follow.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include <batten/ndimage/detail/gather.hpp>

namespace batten::detail::ndimage::host {

class RunPrefetcher {
 public:
  /// It does nothing unless the map is a matrix, and runs lie along the last axis of the points.
  RunPrefetcher(const Gather& job, const PointMap& map, int run_axis) : job_(job) {
    if (job.kind() != PositionKind::matrix || run_axis != kMaxRank - 1) return;
    double bytes = 0;
    for (int r = 0; r < job.space.rank; ++r) {
      const double samples = std::round(kInputRowsAhead * map.rows[r].factors[kRowAxis]);
      bytes += samples * static_cast<double>(job.space.axes[r].stride);
    }
    if (std::fabs(bytes) < kFarthest) input_ahead_ = static_cast<Index>(bytes);
  }

  /// A run's first taps are `offsets` elements past the byte `from` of the input. Its `count`
  /// results start at the byte `to` of the output.
  void prefetch(Index from, std::span<const Index> offsets, Index to, Index count) const {
    if (input_ahead_ == 0) return;
    const Index size = size_of(job_.samples.type);
    for (std::size_t i = 0; i < offsets.size(); i += kPointsPerLine)
      prefetch_at(job_.samples.data, from + input_ahead_ + offsets[i] * size);
    const Index stride = job_.to.back().stride;
    for (Index byte = 0; stride <= kLineBytes && byte < count * stride; byte += kLineBytes)
      prefetch_at(job_.values.data, to + job_.to[kRowAxis].stride + byte);
  }

 private:
  static constexpr int kRowAxis = kMaxRank - 2;
  static constexpr int kInputRowsAhead = 8;
  static constexpr int kPointsPerLine = 8;
  static constexpr Index kLineBytes = 64;
  static constexpr double kFarthest = 0x1p40;

  /// The address may lie outside the array, where a pointer may not point.
  static void prefetch_at(const std::byte* data, Index offset) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(data) + offset;
    __builtin_prefetch(reinterpret_cast<void*>(address));  // NOLINT(performance-no-int-to-ptr)
    asm volatile("");  // g++ drops the calls to a function that only prefetches.
  }

  const Gather& job_;
  Index input_ahead_ = 0;  // In bytes.
};

}  // namespace batten::detail::ndimage::host
