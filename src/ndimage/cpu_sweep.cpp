#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/cpu_sweep.hpp>

#include "src/ndimage/backends.hpp"

namespace batten::detail::ndimage::host {

void run(const Executor& executor, const Sweep& sweep) {
  constexpr Index kRows = 256;  // Enough to repay setting up a strip's columns.
  const Index rows = sweep.to[0].extent;
  const Index strips = ceil_div(sweep.columns.count(), Index{kStripColumns});
  visit_sweep(sweep, [&](auto order, auto cross_rank, auto real) {
    using Strip = SweepStrip<order, cross_rank, decltype(real)>;
    parallel_for(executor.threads(), strips * ceil_div(rows, kRows), 2,
                 [&](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i) {
                     const Index first_row = i / strips * kRows;
                     Strip(sweep, i % strips * kStripColumns)
                         .walk(first_row, std::min(first_row + kRows, rows));
                   }
                 });
  });
}

}  // namespace batten::detail::ndimage::host
