#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/cpu_axis_pass.hpp>

#include "src/ndimage/backends.hpp"

namespace batten::detail::ndimage::host {

void run(const Executor& executor, const AxisPass& pass) {
  constexpr Index kGrain = 8;
  visit_precision(pass.how.float32, [&](auto real) {
    using Tile = LineTile<decltype(real)>;
    const Windows windows = plan_windows(pass, Tile::prefilter_of(pass).reach, Tile::kMaxCells);
    const Index groups = ceil_div(pass.lines.count(), Index{Tile::kLines});
    parallel_for(executor.threads(), groups * windows.count, kGrain, [&](Index begin, Index end) {
      Tile tile(pass, windows);
      for (Index i = begin; i < end; ++i)
        tile.run(i / windows.count * Tile::kLines, i % windows.count);
    });
  });
}

}  // namespace batten::detail::ndimage::host
