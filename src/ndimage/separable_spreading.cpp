// Spreads values one axis at a time. All lines along an axis share one small banded matrix, whose
// transpose the host tabulates. Each coefficient then gathers its own terms, and no sums meet.
#include <algorithm>
#include <cmath>

#include "src/ndimage/line_operation.hpp"
#include "src/ndimage/separable.hpp"
#include "src/ndimage/spreading.hpp"

namespace batten::detail::ndimage {
namespace {

/// With fewer lines, an axis's matrix would cost more time and memory than the lines themselves.
constexpr Index kFewestLines = 32;

/// A row is summed in order by one thread, so its length bounds both the time and the rounding.
constexpr double kLongestRow = 4096;

/// Positions that fold back from farther outside than this would make the band wide.
constexpr double kOvershoot = 8;

/// Whether the transpose has a narrow band.
bool is_banded(const LineRule& rule) {
  const double scale = std::fabs(rule.map.scale);
  if (!(scale * kLongestRow >= rule.order + 1)) return false;
  const auto length = static_cast<double>(rule.inputs - 2 * Index{rule.pad});
  const auto [low, high] = std::minmax({rule.map(0), rule.map(rule.outputs - 1)});
  const bool folds = rule.mode != Mode::constant && rule.mode != Mode::grid_constant;
  const double overshoot = folds ? kOvershoot : 0x1p30;
  const bool wraps = rule.mode == Mode::wrap || rule.mode == Mode::grid_wrap;
  return low >= -overshoot && high <= length + overshoot && scale < 0x1p30 &&
         (!wraps || high - low >= length - 2 * kOvershoot);
}

}  // namespace

void spread_separably(const Executor& executor, const AnyView& values,
                      const PerAxis<AxisChange>& changes, const AnyView& coefficients,
                      const Settings& settings) {
  const Index longest = std::max(values.size(), coefficients.size()) / kFewestLines;
  PerAxis<AxisRule> rules;
  for (const AxisChange& change : changes) {
    rules.push_back({change.axis,
                     {.inputs = coefficients.shape[change.axis],
                      .outputs = values.shape[change.axis],
                      .sampling = Sampling::spline,
                      .map = change.map,
                      .order = settings.order,
                      .mode = settings.mode,
                      .keys = settings.keys,
                      .pad = settings.pad()}});
  }
  const auto has_table = [&](const AxisRule& own) {
    return std::max(own.rule.inputs, own.rule.outputs) <= longest && is_banded(own.rule);
  };
  if (!settings.has_itk_edges && std::ranges::all_of(rules, has_table))
    return transpose_lines(executor, rules, values, coefficients, settings);
  const OutputLayout layout(values.rank(), settings.axes, changes.size());
  scatter(executor, values, axis_map_positions(changes), layout, coefficients, settings);
}

}  // namespace batten::detail::ndimage
