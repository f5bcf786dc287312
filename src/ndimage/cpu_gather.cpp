#include <algorithm>
#include <cmath>

#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/cpu_gather.hpp>

#include "src/core/heartbeat.hpp"
#include "src/ndimage/backends.hpp"

namespace batten::detail::ndimage::host {
namespace {

/// The last axis of the points, unless it is so short that a longer one fills vectors better.
int run_axis_of(const Gather& job) {
  constexpr Index kShort = 16;
  int axis = kMaxRank - 1;
  for (int a = axis - 1; a >= 0 && job.to[axis].extent < kShort; --a) {
    if (job.to[a].extent > job.to[axis].extent) axis = a;
  }
  return axis;
}

/// Cuts a gather into pieces, and numbers them.
class GatherPieces {
 public:
  explicit GatherPieces(const Gather& job)
      : run_axis_(run_axis_of(job)),
        channels_{job.channels.count(), std::min(job.channels.count(), kMostChannels)},
        columns_{job.to[run_axis_].extent, 1},
        rows_{point_count(job) / columns_.extent, 1},
        items_(job.items.count) {
    // Values with very many taps come in smaller pieces, so that a heartbeat is not kept waiting.
    const double taps = std::pow(job.space.order + 1, job.space.rank);
    const auto values = static_cast<Index>(std::min<double>(kMostValues, kMostTaps / taps));
    const Index points = ceil_div(values, channels_.piece);
    const bool follows_table = reads_table(job.kind()) && run_axis_ == kMaxRank - 1;
    const Index widest = follows_table ? points : std::min(points, kTileColumns);
    columns_.piece = std::min(columns_.extent, widest);
    rows_.piece = points / columns_.piece;
  }

  [[nodiscard]] Index count() const {
    return columns_.count() * rows_.count() * channels_.count() * items_;
  }

  [[nodiscard]] GatherPiece operator[](Index number) const {
    const GatherPiece::Range columns = columns_.take(number);
    const GatherPiece::Range rows = rows_.take(number);
    const GatherPiece::Range channels = channels_.take(number);
    return {number, channels, rows, columns, run_axis_};
  }

 private:
  static constexpr Index kMostChannels = 64;
  static_assert(kMostChannels <= kRunValues, "a run has at least one point");
  static constexpr Index kMostValues = 1 << 14;
  static constexpr double kMostTaps = 1 << 22;

  /// Under an oblique matrix, neighbouring rows read the same lines of the cache, which last only
  /// if the rows are short. A table is instead read in the order of its memory.
  static constexpr Index kTileColumns = kRunPoints;

  struct Cut {
    Index extent;
    Index piece;

    [[nodiscard]] Index count() const { return ceil_div(extent, piece); }

    /// Takes this axis's digit out of a piece's number.
    GatherPiece::Range take(Index& number) const {
      const Index begin = number % count() * piece;
      number /= count();
      return {begin, std::min(begin + piece, extent)};
    }
  };

  int run_axis_;
  Cut channels_;
  Cut columns_;
  Cut rows_;
  Index items_;
};

PieceGatherer gatherer_for(const Gather& job) {
  if (job.gradient != nullptr) return gradient_gatherer(job);
  return job.space.order <= 1 ? low_order_gatherer(job) : high_order_gatherer(job);
}

}  // namespace

void run(const Executor& executor, const Gather& job) {
  const PieceGatherer gather = gatherer_for(job);
  const GatherPieces pieces(job);
  Heartbeat* const heartbeat = Heartbeat::current();
  parallel_for(executor.threads(), pieces.count(), 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const GatherPiece piece = pieces[i];
      gather(job, piece);
      if (heartbeat != nullptr)
        heartbeat->add_finished(piece.channels.size() * piece.rows.size() * piece.columns.size());
    }
  });
}

}  // namespace batten::detail::ndimage::host
