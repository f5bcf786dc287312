// Cuts jobs into tiles, and shares those out among threads.
#include "src/image/cpu_resize.hpp"

#include <algorithm>
#include <vector>

#include <batten/image/detail/cpu_tile.hpp>

namespace batten::detail::image {
namespace {

/// The most samples that a tile takes from a row or gives to one, which keeps its lanes in cache.
constexpr double kTileSamples = 2048;

/// A bound on the samples in a tile's ring of rows.
constexpr double kRingSamples = 1 << 17;

/// The samples read and written that are worth waking a thread for.
constexpr double kWorkPerThread = 1 << 17;

/// Enough to even out the load.
constexpr double kTilesPerThread = 4;

double work_of(const ResizeJob& job) {
  const double reads = std::min<double>(job.rows.scale, job.rows.taps) * job.columns.scale;
  return (1 + reads) * job.output.height * job.output.width * job.channels;
}

struct Tiling {
  const ResizeJob* job;
  Index first_tile;
  int across;
  int down;

  [[nodiscard]] Index count() const { return job->count * across * down; }

  [[nodiscard]] ImageTile tile(Index i) const {
    const auto part = [](Index place, int parts, Index length) {
      return OutputRange{static_cast<int>(length * place / parts),
                         static_cast<int>(length * (place + 1) / parts)};
    };
    return {i / across / down, part(i / across % down, down, job->output.height),
            part(i % across, across, job->output.width)};
  }
};

/// Cuts an image into strips that suit the cache, and then into bands until no tile has more than
/// `most_work`. Neighbouring bands repeat the rows that they share, so none is very thin.
Tiling tiling_of(const ResizeJob& job, Index first_tile, double most_work) {
  const double samples = std::min(kTileSamples / std::max(1.0, job.columns.scale),
                                  kRingSamples / (job.rows.taps + kLanes));
  const double shared_columns = job.columns.taps / std::max(1.0, job.columns.scale);
  const double width = std::min(std::max(samples / job.channels, 4 * shared_columns),
                                kRingSamples / (job.rows.taps + kLanes) / job.channels);
  const int across = ceil_div(job.output.width, std::max(1, static_cast<int>(width)));
  const double thickest = job.output.height * job.rows.scale / (2.0 * (job.rows.taps + kLanes));
  const double bands = std::min(std::ceil(work_of(job) / across / most_work), thickest);
  return {&job, first_tile, across, std::clamp(static_cast<int>(bands), 1, job.output.height)};
}

}  // namespace

void resize_on_cpu(int threads, Scheme scheme, ElementType type, std::span<const ResizeJob> jobs) {
  double work = 0;
  for (const ResizeJob& job : jobs) work += work_of(job) * static_cast<double>(job.count);
  threads = static_cast<int>(std::clamp<double>(work / kWorkPerThread, 1, threads));
  const double most_work = threads == 1 ? work : work / (threads * kTilesPerThread);
  std::vector<Tiling> tilings;
  tilings.reserve(jobs.size());
  Index tiles = 0;
  for (const ResizeJob& job : jobs)
    tiles += tilings.emplace_back(tiling_of(job, tiles, most_work)).count();

  void (*run)(const ResizeJob&, const ImageTile&) = nullptr;
  visit_kind(scheme, type, [&]<class Kind>(Kind /*kind*/) { run = resize_tile<Kind>; });
  parallel_for(threads, tiles, 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Tiling& tiling = *(std::ranges::upper_bound(tilings, i, {}, &Tiling::first_tile) - 1);
      run(*tiling.job, tiling.tile(i - tiling.first_tile));
    }
  });
}

}  // namespace batten::detail::image
